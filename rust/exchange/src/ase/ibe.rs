//! IBE-ASE (§8) over Boneh-Franklin. Each holder has an IBE system of its own: a signed master key Z = z·G1, and
//! the identity key z·Q(j, b) of each bit. The sender publishes r·G1, and the element of (j, b) is e(r·Z, Q(j, b)).

use core::marker::PhantomData;
use std::rc::Rc;

use abke_curves::{Coefficient, Curve, Group, Scalar, Target};
use abke_wire::{Code, Digest, Reader, Result, Rng, SchemeId, Writer, in_slices, pause};
use subtle::ConditionallySelectable;
use zeroize::Zeroizing;

use super::{Ase, Bits, Encapsulation, Key, MasterKey, PublicKey, Shared};
use crate::batch::{self, Origin};
use crate::memo::{self, Memo};

const PAIRINGS_IN_A_SLICE: usize = 12;

/// The scheme in which an issuer that keeps everything still cannot recognise a login.
pub struct Ibe<C>(PhantomData<C>);

/// The identity keys.
pub struct IbeSecret<C: Curve> {
    pub(crate) keys: Zeroizing<Vec<C::G2>>,
    /// The true keys are `scale` times these. As e(U, ρ·k) = e(ρ·U, k), a login need not multiply in G2.
    scale: Zeroizing<C::Scalar>,
}

/// Q(j, b), a hash to G2 of the issuer's key id, j and b. It is numbered 2j + b.
pub(super) struct Identities<C: Curve> {
    key_id: Digest,
    points: Memo<C::G2>,
    prepared: Memo<C::Prepared>,
}

impl<C: Curve> Identities<C> {
    pub(super) fn new(key_id: Digest) -> Self {
        Self { key_id, points: Memo::new(), prepared: Memo::new() }
    }

    pub(super) fn weight(bits: usize) -> usize {
        (2 * bits).min(memo::CAPACITY) * memo::PREPARED_BYTES
    }

    fn numbers(indices: &[usize]) -> Vec<usize> {
        indices.iter().flat_map(|index| [2 * index, 2 * index + 1]).collect()
    }

    fn hash(&self, numbers: &[usize]) -> Vec<C::G2> {
        let identity = |number: &usize| [&self.key_id[..], &(*number as u32).to_be_bytes()].concat();
        let identities: Vec<_> = numbers.iter().map(identity).collect();
        C::G2::hash(&identities.iter().map(Vec::as_slice).collect::<Vec<_>>(), b"abke v1 identity")
    }

    /// Q(j, bⱼ) for each j. Hashing takes a time that depends on its input, so both are hashed.
    async fn of(&self, indices: &[usize], bits: &[subtle::Choice]) -> Result<Vec<C::G2>> {
        let both = self.points.get(&Self::numbers(indices), &|numbers| Ok(self.hash(numbers))).await?;
        Ok(both.chunks(2).zip(bits).map(|(pair, &bit)| C::G2::conditional_select(&pair[0], &pair[1], bit)).collect())
    }

    /// Q(j, 0) and Q(j, 1) for each j, ready for pairing.
    async fn prepared(&self, indices: &[usize]) -> Result<Vec<Rc<C::Prepared>>> {
        self.prepared.get(&Self::numbers(indices), &|numbers| Ok(C::prepare(&self.hash(numbers)))).await
    }
}

impl<C: Curve> Ibe<C> {
    /// e(p, qᵢ) for each i.
    fn shared<'a>(p: C::G1, prepared: impl Iterator<Item = &'a C::Prepared>) -> Vec<Shared> {
        let pairs: Vec<_> = prepared.map(|q| (p, q)).collect();
        C::pairings(&pairs).iter().map(|element| Zeroizing::new(element.encode())).collect()
    }
}

impl<C: Curve> Ase for Ibe<C> {
    type Curve = C;
    type Secret = IbeSecret<C>;

    const ID: SchemeId = SchemeId::Ibe;
    const HAS_SERIAL: bool = true;
    const HEADER_BYTES: usize = C::G1::BYTES;

    fn elements(_: usize) -> usize {
        1
    }

    fn messages(_: &[usize], elements: &[C::G1]) -> Vec<(usize, C::G1)> {
        vec![(0, elements[0])]
    }

    fn link_element(_: &PublicKey<C>) -> Option<C::G1> {
        None
    }

    fn element_of_link(_: &Digest) -> Option<C::G1> {
        None
    }

    async fn generate(
        master: &MasterKey<C>,
        bits: &Bits,
        _: Option<&Digest>,
        rng: &mut Rng,
    ) -> Result<(Vec<C::G1>, Self::Secret)> {
        // Whoever knew z could open both labels of every wire, so it is wiped on return.
        let z = Zeroizing::new(C::Scalar::random(rng));
        let keys = batch::mul_all(&master.identities.of(bits.indices(), bits.values()).await?, &*z).await;
        let secret = IbeSecret { keys: Zeroizing::new(keys), scale: Zeroizing::new(C::Scalar::ONE) };
        Ok((vec![C::G1::generator() * *z], secret))
    }

    /// e(G1, Σ cⱼ·kⱼ) = e(Z, Σ cⱼ·Q(j, bⱼ)), with random cⱼ.
    async fn secret_matches(key: &Key<Self>, master: &MasterKey<C>, rng: &mut Rng) -> Result<bool> {
        let identities = master.identities.of(&key.public.indices, &key.bits).await?;
        let coefficients: Vec<_> = identities.iter().map(|_| Coefficient::random(rng)).collect();
        let mut sums = Vec::new();
        for points in [&key.secret.keys[..], &identities] {
            let partial_sums = in_slices(points.len(), C::G2::SLICE, |range| {
                vec![C::G2::combine_short(&points[range.clone()], &coefficients[range])]
            });
            sums.push(C::G2::sum(&partial_sums.await));
        }
        let in_g1 = [C::G1::generator() * *key.secret.scale, -key.public.elements[0]];
        Ok(C::pairing_product(&in_g1.into_iter().zip(&C::prepare(&sums)).collect::<Vec<_>>()) == C::Gt::one())
    }

    fn project(secret: &Self::Secret, places: &[usize]) -> (Vec<usize>, Self::Secret) {
        let keys = Zeroizing::new(places.iter().map(|&place| secret.keys[place]).collect());
        (vec![0], IbeSecret { keys, scale: secret.scale.clone() })
    }

    async fn randomise(key: &Key<Self>, randomiser: &C::Scalar) -> (Vec<C::G1>, Self::Secret) {
        let scale = Zeroizing::new(*key.secret.scale * *randomiser);
        (vec![key.public.elements[0] * *randomiser], IbeSecret { keys: key.secret.keys.clone(), scale })
    }

    async fn encapsulate(master: &MasterKey<C>, public: &PublicKey<C>, coins: &mut Rng) -> Result<Encapsulation> {
        let r = Zeroizing::new(C::Scalar::random(coins));
        let multiples = Zeroizing::new(C::G1::mul_all(&[C::G1::generator(), public.elements[0]], &r));
        let mut shared = Vec::new();
        for indices in public.indices.chunks(PAIRINGS_IN_A_SLICE / 2) {
            let identities = master.identities.prepared(indices).await?;
            let elements = Self::shared(multiples[1], identities.iter().map(|identity| &**identity));
            shared.extend_from_slice(elements.as_chunks().0);
            pause().await;
        }
        Ok(Encapsulation { header: C::G1::encode(&multiples[..1]), shared })
    }

    async fn decapsulate(key: &Key<Self>, header: &[u8]) -> Result<Vec<Shared>> {
        let [ephemeral] = C::G1::decode(header)?[..] else {
            return Err(Code::Malformed.error("An IBE header has one point"));
        };
        let IbeSecret { keys, scale } = &key.secret;
        let scaled = ephemeral * **scale;
        Ok(in_slices(keys.len(), PAIRINGS_IN_A_SLICE, |range| Self::shared(scaled, C::prepare(&keys[range]).iter()))
            .await)
    }

    async fn write_secret(secret: &Self::Secret, writer: &mut Writer) {
        writer.raw(&C::G2::encode(&Zeroizing::new(batch::mul_all(&secret.keys, &*secret.scale).await)));
    }

    async fn read_secret(reader: &mut Reader<'_>, public: &PublicKey<C>, origin: Origin) -> Result<Self::Secret> {
        let keys = Zeroizing::new(batch::read_points(reader, public.indices.len(), origin).await?);
        Ok(IbeSecret { keys, scale: Zeroizing::new(C::Scalar::ONE) })
    }
}
