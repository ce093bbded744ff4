//! BLS* signatures (§7.1): BLS with no hash, so that σ = x·m, and k·σ signs k·m.
//!
//! Messages and signatures are in G1. Verification keys are in G2 alone, since a copy in G1 would sign the generator.
//! Keys come in numbered sets, one for each place in a credential.

use core::cell::Cell;
use std::collections::BTreeMap;

use abke_curves::{Coefficient, Curve, Group, Scalar, Target};
use abke_wire::{Code, Hash, Reader, Result, Rng, in_slices};
use zeroize::Zeroizing;

use crate::batch::{self, Origin};
use crate::memo::{self, Memo};

/// Each slice costs a final exponentiation, as much as ten more pairs.
const PAIRS_IN_A_SLICE: usize = 256;

/// A message with its signature under one key of a set.
#[derive(Clone, Copy)]
pub struct Signed<C: Curve> {
    /// The number of the key.
    pub key: usize,
    /// Never the identity, whose signature anyone knows.
    pub message: C::G1,
    /// x·message.
    pub signature: C::G1,
}

/// Signing keys x₀, x₁, …, all from one seed.
pub struct SigningKeys<C: Curve>(Zeroizing<Vec<C::Scalar>>);

impl<C: Curve> SigningKeys<C> {
    /// Another `context` gives unrelated keys.
    pub fn derive(seed: &[u8; 32], context: &[u8], count: usize) -> Self {
        let mut stream = Hash::new("abke v1 signing keys").part(seed).part(context).stream();
        Self(Zeroizing::new((0..count).map(|_| C::Scalar::random(&mut stream)).collect()))
    }

    /// xₖ·G2 for each k.
    pub async fn verifying_keys(&self) -> VerifyingKeys<C> {
        let table = C::G2::generator().table();
        let keys = in_slices(self.0.len(), C::G2::SLICE, |range| C::G2::mul_table(&table, &self.0[range])).await;
        VerifyingKeys::new(C::G2::encode(&keys), Origin::Checked)
    }

    /// Signs each message under the key of that number.
    pub async fn sign(&self, messages: &[(usize, C::G1)]) -> Result<Vec<C::G1>> {
        let keys = messages.iter().map(|&(key, _)| self.0.get(key).copied().ok_or_else(no_such_key));
        let keys = Zeroizing::new(keys.collect::<Result<Vec<_>>>()?);
        Ok(batch::mul_each(&messages.iter().map(|&(_, message)| message).collect::<Vec<_>>(), &keys).await)
    }
}

fn no_such_key() -> abke_wire::Error {
    Code::InvalidArgument.error("A signature's key number is past the last key")
}

/// Verification keys. Each is decoded and prepared for pairing when it is first used.
pub struct VerifyingKeys<C: Curve> {
    encoded: Vec<u8>,
    origin: Cell<Origin>,
    prepared: Memo<C::Prepared>,
    generator: Memo<C::Prepared>,
}

impl<C: Curve> VerifyingKeys<C> {
    fn new(encoded: Vec<u8>, origin: Origin) -> Self {
        Self { encoded, origin: Cell::new(origin), prepared: Memo::new(), generator: Memo::new() }
    }

    /// Takes `count` compressed points, without looking at them yet: see [`Self::check`].
    pub fn read(reader: &mut Reader, count: usize) -> Result<Self> {
        Ok(Self::new(reader.items(count, C::G2::BYTES)?.to_vec(), Origin::Untrusted))
    }

    /// The compressed points, joined.
    pub fn as_bytes(&self) -> &[u8] {
        &self.encoded
    }

    /// How many keys there are.
    pub fn count(&self) -> usize {
        self.encoded.len() / C::G2::BYTES
    }

    /// The most memory that this will take.
    pub fn weight(&self) -> usize {
        self.encoded.len() + (1 + self.count().min(memo::CAPACITY)) * memo::PREPARED_BYTES
    }

    /// Refuses the set unless each key is in G2 and is not the identity.
    pub async fn check(&self) -> Result<()> {
        if self.origin.get() == Origin::Untrusted {
            let mut reader = Reader::new(&self.encoded, "key");
            batch::read_points::<C::G2>(&mut reader, self.count(), Origin::Untrusted).await?;
            self.origin.set(Origin::Checked);
        }
        Ok(())
    }

    /// These keys, ready for pairing.
    pub(crate) async fn prepared(&self, keys: &[usize]) -> Result<Vec<std::rc::Rc<C::Prepared>>> {
        let prepare = |keys: &[usize]| {
            let encodings = keys.iter().map(|&key| self.encoded.chunks(C::G2::BYTES).nth(key).ok_or_else(no_such_key));
            Ok(C::prepare(&self.origin.get().decode(&encodings.collect::<Result<Vec<_>>>()?.concat())?))
        };
        self.prepared.get(keys, &prepare).await
    }
}

/// Signatures under one set of keys.
pub type Claim<'a, C> = (&'a VerifyingKeys<C>, &'a [Signed<C>]);

/// Whether every signature is valid, wrong with probability 2⁻¹²⁸. All points must be known to be in G1.
///
/// With a fresh secret cᵢ for each signature, it checks e(Σ cᵢ·σᵢ, G2) = ∏ₖ e(Σ cᵢ·mᵢ, vkₖ), where the inner sum is
/// over the messages under key k. So a key costs one pair, however many claims use it.
pub async fn verify<C: Curve>(claims: &[Claim<'_, C>], rng: &mut Rng) -> Result<bool> {
    let Some((first_keys, _)) = claims.first() else { return Ok(true) };
    let all = || claims.iter().flat_map(|(_, signed)| *signed);
    let (messages, signatures): (Vec<_>, Vec<_>) = all().map(|signed| (signed.message, signed.signature)).unzip();
    if messages.iter().any(Group::is_identity) {
        return Ok(false);
    }
    let coefficients = Zeroizing::new(all().map(|_| Coefficient::random(rng)).collect::<Vec<_>>());

    let slice = 2 * C::G1::SLICE;
    let partial_sums = in_slices(signatures.len(), slice, |range| {
        vec![C::G1::combine_short(&signatures[range.clone()], &coefficients[range])]
    });
    let mut sums = vec![-C::G1::sum(&partial_sums.await)];
    let mut prepared = first_keys.generator.get(&[0], &|_| Ok(C::prepare(&[C::G2::generator()]))).await?;

    let mut sets: Vec<(&VerifyingKeys<C>, BTreeMap<usize, Vec<_>>)> = Vec::new();
    let mut terms = messages.into_iter().zip(coefficients.iter().copied());
    for &(keys, signed) in claims {
        let set = sets.iter().position(|(known, _)| core::ptr::eq(*known, keys)).unwrap_or(sets.len());
        if set == sets.len() {
            sets.push((keys, BTreeMap::new()));
        }
        for (signed, term) in signed.iter().zip(&mut terms) {
            sets[set].1.entry(signed.key).or_default().push(term);
        }
    }
    for (keys, terms_by_key) in sets {
        let (numbers, rows): (Vec<_>, Vec<_>) = terms_by_key.into_iter().unzip();
        prepared.extend(keys.prepared(&numbers).await?);
        sums.extend(in_slices(rows.len(), C::G1::SLICE, |range| C::G1::combine_rows(&rows[range])).await);
    }

    let pairs: Vec<_> = sums.into_iter().zip(prepared.iter().map(|key| &**key)).collect();
    let factors = in_slices(pairs.len(), PAIRS_IN_A_SLICE, |range| vec![C::pairing_product(&pairs[range])]).await;
    Ok(factors.into_iter().fold(C::Gt::one(), |product, factor| product * factor) == C::Gt::one())
}
