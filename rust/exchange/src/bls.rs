//! BLS* signatures (§7.1): BLS with no hash, so that σ = x·m, and k·σ signs k·m.
//!
//! Messages and signatures are in G1. Verification keys are in G2 alone, since a copy in G1 would sign the generator.
//! Keys come in numbered sets, one for each place in a credential.

use core::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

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
    pub(crate) async fn prepared(&self, keys: &[usize]) -> Result<Vec<Rc<C::Prepared>>> {
        let prepare = |keys: &[usize]| {
            let encodings = keys.iter().map(|&key| self.encoded.chunks(C::G2::BYTES).nth(key).ok_or_else(no_such_key));
            Ok(C::prepare(&self.origin.get().decode(&encodings.collect::<Result<Vec<_>>>()?.concat())?))
        };
        self.prepared.get(keys, &prepare).await
    }
}

/// Signatures under one set of keys.
pub type Claim<'a, C> = (&'a VerifyingKeys<C>, &'a [Signed<C>]);

/// Whether every signature is valid: see [`all_hold`].
pub async fn verify<C: Curve>(claims: &[Claim<'_, C>], rng: &mut Rng) -> Result<bool> {
    let all = || claims.iter().flat_map(|&(keys, signed)| signed.iter().map(move |signed| (keys, signed)));
    let messages: Vec<_> = all().map(|(_, signed)| [(signed.key, signed.message)]).collect();
    let equations =
        all().zip(&messages).map(|((keys, signed), messages)| Equation { keys, messages, signature: signed.signature });
    all_hold(&equations.collect::<Vec<_>>(), rng).await
}

/// e(σ, G2) = ∏ₖ e(mₖ, vkₖ), with no mₖ the identity. All points must be known to be in G1.
///
/// With several messages, σ is the sum of their signatures. That proves as much as each signature would only if what
/// one key has signed spans nothing that another has, which is why an issuer refuses two equal elements.
pub(crate) struct Equation<'a, C: Curve> {
    pub(crate) keys: &'a VerifyingKeys<C>,
    /// Each has the number of its key.
    pub(crate) messages: &'a [(usize, C::G1)],
    pub(crate) signature: C::G1,
}

impl<C: Curve> Equation<'_, C> {
    /// Checks this one alone, which needs no coefficient.
    pub(crate) async fn holds(&self) -> Result<bool> {
        let (numbers, messages): (Vec<_>, Vec<_>) = self.messages.iter().copied().unzip();
        let prepared = self.keys.prepared(&numbers).await?;
        Ok(!self.signs_the_identity() && is_balanced(self.keys, self.signature, messages, &prepared).await?)
    }

    fn signs_the_identity(&self) -> bool {
        self.messages.iter().any(|(_, message)| message.is_identity())
    }
}

/// Whether every equation holds, wrong with probability 2⁻¹²⁸.
///
/// With a fresh secret cᵢ for each, it checks e(Σ cᵢ·σᵢ, G2) = ∏ₖ e(Σ cᵢ·mᵢ, vkₖ), where the inner sum is over the
/// messages under key k. So a key costs one pair, however many equations use it.
pub(crate) async fn all_hold<C: Curve>(equations: &[Equation<'_, C>], rng: &mut Rng) -> Result<bool> {
    let Some(first) = equations.first() else { return Ok(true) };
    if equations.iter().any(Equation::signs_the_identity) {
        return Ok(false);
    }
    let coefficients = Zeroizing::new(equations.iter().map(|_| Coefficient::random(rng)).collect::<Vec<_>>());
    let signatures: Vec<_> = equations.iter().map(|equation| equation.signature).collect();
    let partial_sums = in_slices(signatures.len(), 2 * C::G1::SLICE, |range| {
        vec![C::G1::combine_short(&signatures[range.clone()], &coefficients[range])]
    });
    let signature = C::G1::sum(&partial_sums.await);

    let mut sets: Vec<(&VerifyingKeys<C>, BTreeMap<usize, Vec<_>>)> = Vec::new();
    for (equation, &coefficient) in equations.iter().zip(coefficients.iter()) {
        let set = sets.iter().position(|(known, _)| core::ptr::eq(*known, equation.keys)).unwrap_or(sets.len());
        if set == sets.len() {
            sets.push((equation.keys, BTreeMap::new()));
        }
        for &(key, message) in equation.messages {
            sets[set].1.entry(key).or_default().push((message, coefficient));
        }
    }
    let (mut sums, mut prepared) = (Vec::new(), Vec::new());
    for (keys, terms_by_key) in sets {
        let (numbers, rows): (Vec<_>, Vec<_>) = terms_by_key.into_iter().unzip();
        prepared.extend(keys.prepared(&numbers).await?);
        sums.extend(in_slices(rows.len(), C::G1::SLICE, |range| C::G1::combine_rows(&rows[range])).await);
    }
    is_balanced(first.keys, signature, sums, &prepared).await
}

/// Whether e(σ, G2) = ∏ e(mᵢ, keyᵢ). Any set of keys can lend its prepared generator.
async fn is_balanced<C: Curve>(
    lender: &VerifyingKeys<C>,
    signature: C::G1,
    messages: Vec<C::G1>,
    keys: &[Rc<C::Prepared>],
) -> Result<bool> {
    let generator = lender.generator.get(&[0], &|_| Ok(C::prepare(&[C::G2::generator()]))).await?;
    let in_g2 = generator.iter().chain(keys).map(|key| &**key);
    let pairs: Vec<_> = [-signature].into_iter().chain(messages).zip(in_g2).collect();
    let factors = in_slices(pairs.len(), PAIRS_IN_A_SLICE, |range| vec![C::pairing_product(&pairs[range])]).await;
    Ok(factors.into_iter().fold(C::Gt::one(), |product, factor| product * factor) == C::Gt::one())
}
