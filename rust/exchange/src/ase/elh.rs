//! ELH-ASE (§9). A key is (g, h, u) and eⱼ = rⱼ·g for a 0 bit or rⱼ·h for a 1 bit, with signatures on g, h, u and
//! each u + eⱼ. The sender publishes s·g and t·h. The element of 0 is s·eⱼ and that of 1 is t·eⱼ, and rⱼ gives one.

use core::cell::OnceCell;
use core::marker::PhantomData;
use std::rc::Rc;

use abke_curves::{Curve, Group, Scalar};
use abke_wire::{Code, Digest, Reader, Result, Rng, SchemeId, Writer, in_slices};
use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use super::{Ase, Bits, Encapsulation, Key, MasterKey, PublicKey, Shared, ShownKey};
use crate::batch::{self, Bases, Origin};

/// The places of g, h and u among a key's elements, and the numbers of their signing keys. Bit j has key 3 + j.
const G: usize = 0;
const H: usize = 1;
const U: usize = 2;
const FIRST_BIT: usize = 3;

/// The scheme whose holders need no pairing to log in.
pub struct Elh<C>(PhantomData<C>);

/// The logarithms rⱼ.
pub struct ElhSecret<C: Curve> {
    pub(crate) logs: Zeroizing<Vec<C::Scalar>>,
    /// The key's g and h are `scale` times the ancestor's.
    scale: Zeroizing<C::Scalar>,
    ancestor: Rc<Ancestor<C>>,
}

/// The g and h of a stored key. Its tables serve every key that is projected or unlinked from it.
struct Ancestor<C: Curve> {
    points: [C::G1; 2],
    bits: usize,
    bases: OnceCell<Bases<C::G1>>,
}

impl<C: Curve> ElhSecret<C> {
    /// The secret of a key whose elements start with g and h.
    pub(crate) fn new(elements: &[C::G1], logs: Zeroizing<Vec<C::Scalar>>) -> Self {
        let ancestor = Ancestor { points: [elements[G], elements[H]], bits: logs.len(), bases: OnceCell::new() };
        Self { logs, scale: Zeroizing::new(C::Scalar::ONE), ancestor: Rc::new(ancestor) }
    }

    /// Draws a fresh logarithm rⱼ for each bit.
    pub(crate) fn random(elements: &[C::G1], bits: usize, rng: &mut Rng) -> Self {
        Self::new(elements, Zeroizing::new((0..bits).map(|_| C::Scalar::random(rng)).collect()))
    }

    /// factor·kⱼ·g for each 0 bit, and factor·kⱼ·h for each 1 bit.
    pub(crate) async fn times_base(&self, bits: &[Choice], scalars: &[C::Scalar], factor: &C::Scalar) -> Vec<C::G1> {
        let Ancestor { points, bits: count, bases } = &*self.ancestor;
        let factor = Zeroizing::new(*factor * *self.scale);
        let scalars = Zeroizing::new(scalars.iter().map(|&scalar| scalar * *factor).collect::<Vec<_>>());
        // A login multiplies each bit's base twice, and a credential serves many.
        bases.get_or_init(|| Bases::new(*points, 3 * count)).mul(bits, &scalars).await
    }

    /// factor·eⱼ for each j.
    pub(crate) async fn bit_elements(&self, bits: &[Choice], factor: &C::Scalar) -> Vec<C::G1> {
        self.times_base(bits, &self.logs, factor).await
    }
}

impl<C: Curve> Elh<C> {
    /// (g, h, u), as hashes of `seed`, so that nobody knows a relation among them.
    pub(crate) fn bases(seed: &Digest, link: Option<&Digest>) -> Vec<C::G1> {
        let domains: [&[u8]; 3] = [b"abke v1 base g", b"abke v1 base h", b"abke v1 base u"];
        let mut bases: Vec<_> = domains.iter().flat_map(|domain| C::G1::hash(&[seed], domain)).collect();
        bases[U] = link.and_then(Self::element_of_link).unwrap_or(bases[U]);
        bases
    }

    /// One s for every 0-label and an independent t for every 1-label, with the header s·g ‖ t·h.
    fn ephemerals(public: &PublicKey<C>, coins: &mut Rng) -> (Zeroizing<[C::Scalar; 2]>, Vec<u8>) {
        let scalars = Zeroizing::new([(); 2].map(|()| C::Scalar::random(coins)));
        let header = C::G1::encode(&C::G1::mul_each(&public.elements[G..=H], &*scalars));
        (scalars, header)
    }

    /// `combs` are those of the key's eⱼ.
    async fn encapsulate_combs(public: &PublicKey<C>, combs: &[C::Combs], coins: &mut Rng) -> Encapsulation {
        let (scalars, header) = Self::ephemerals(public, coins);
        let points = in_slices(combs.len(), 1, |slice| C::mul_combs(&combs[slice.start], &scalars));
        let mut encoded = Self::shared(Zeroizing::new(points.await).as_flattened());
        let shared = core::iter::from_fn(|| Some([encoded.next()?, encoded.next()?])).collect();
        Encapsulation { header, shared }
    }

    fn shared(points: &[C::G1]) -> impl Iterator<Item = Shared> + use<C> {
        let encoded = Zeroizing::new(C::G1::encode(points));
        (0..points.len()).map(move |at| Zeroizing::new(encoded[at * C::G1::BYTES..][..C::G1::BYTES].to_vec()))
    }
}

impl<C: Curve> Ase for Elh<C> {
    type Curve = C;
    type Secret = ElhSecret<C>;

    const ID: SchemeId = SchemeId::Elh;
    const HAS_SERIAL: bool = false;
    const HAS_PSEUDONYMS: bool = true;
    const HEADER_BYTES: usize = 2 * C::G1::BYTES;

    fn elements(bits: usize) -> usize {
        FIRST_BIT + bits
    }

    fn messages(indices: &[usize], elements: &[C::G1]) -> Vec<(usize, C::G1)> {
        let (bases, bit_elements) = elements.split_at(FIRST_BIT);
        let bits = indices.iter().zip(bit_elements).map(|(index, &e)| (FIRST_BIT + index, bases[U] + e));
        bases.iter().copied().enumerate().chain(bits).collect()
    }

    fn link_element(public: &PublicKey<C>) -> Option<C::G1> {
        Some(public.elements[U])
    }

    fn element_of_link(link: &Digest) -> Option<C::G1> {
        C::G1::hash(&[link], b"abke v1 linked u").pop()
    }

    async fn generate(
        _: &MasterKey<C>,
        bits: &Bits,
        link: Option<&Digest>,
        rng: &mut Rng,
    ) -> Result<(Vec<C::G1>, Self::Secret)> {
        let mut elements = Self::bases(&rng.bytes(), link);
        let secret = ElhSecret::random(&elements, bits.values().len(), rng);
        elements.extend(secret.bit_elements(bits.values(), &C::Scalar::ONE).await);
        Ok((elements, secret))
    }

    fn embed_ratio(elements: &mut [C::G1], secret: &mut Self::Secret, place: usize, k: &C::Scalar) {
        secret.logs[place] = *k * secret.logs[0];
        elements[FIRST_BIT + place] = elements[FIRST_BIT] * *k;
    }

    fn ratio(secret: &Self::Secret, place: usize) -> Option<Zeroizing<C::Scalar>> {
        Some(Zeroizing::new(secret.logs[place] * secret.logs[0].invert()))
    }

    async fn secret_matches(key: &Key<Self>, _: &MasterKey<C>, _: &mut Rng) -> Result<bool> {
        let expected = key.secret.bit_elements(&key.bits, &C::Scalar::ONE).await;
        Ok(batch::all_equal(&expected, &key.public.elements[FIRST_BIT..]))
    }

    fn project(secret: &Self::Secret, places: &[usize]) -> (Vec<usize>, Self::Secret) {
        let kept = (0..FIRST_BIT).chain(places.iter().map(|place| FIRST_BIT + place)).collect();
        let logs = Zeroizing::new(places.iter().map(|&place| secret.logs[place]).collect());
        (kept, ElhSecret { logs, scale: secret.scale.clone(), ancestor: secret.ancestor.clone() })
    }

    /// The rⱼ stay as they are, since ρ·eⱼ = rⱼ·(ρ·g). The paper multiplies them too, which is a slip.
    async fn randomise(key: &Key<Self>, randomiser: &C::Scalar) -> (Vec<C::G1>, Self::Secret) {
        let ElhSecret { logs, scale, ancestor } = &key.secret;
        let mut elements = C::G1::mul_all(&key.public.elements[..FIRST_BIT], randomiser);
        elements.extend(key.secret.bit_elements(&key.bits, randomiser).await);
        let scale = Zeroizing::new(**scale * *randomiser);
        (elements, ElhSecret { logs: logs.clone(), scale, ancestor: ancestor.clone() })
    }

    async fn encapsulate(_: &MasterKey<C>, public: &PublicKey<C>, coins: &mut Rng) -> Result<Encapsulation> {
        Ok(Self::encapsulate_combs(public, &batch::combs::<C>(&public.elements[FIRST_BIT..]).await?, coins).await)
    }

    async fn encapsulate_shown(_: &MasterKey<C>, key: &ShownKey<C>, coins: &mut Rng) -> Result<Encapsulation> {
        Ok(Self::encapsulate_combs(&key.public, &key.combs, coins).await)
    }

    /// Under the honest header, `selected` is already sⱼ·eⱼ for the ephemeral sⱼ that bit j selects. That leaves the
    /// other ephemeral's product. Under any other header, the challenge differs in the header itself.
    async fn encapsulate_again(
        _: &MasterKey<C>,
        key: &Key<Self>,
        selected: &[Shared],
        coins: &mut Rng,
    ) -> Result<Encapsulation> {
        let (scalars, header) = Self::ephemerals(&key.public, coins);
        let other = |(log, &bit): (&C::Scalar, _)| *log * C::Scalar::conditional_select(&scalars[1], &scalars[0], bit);
        let factors = Zeroizing::new(key.secret.logs.iter().zip(key.bits.iter()).map(other).collect::<Vec<_>>());
        let others = Zeroizing::new(key.secret.times_base(&key.bits, &factors, &C::Scalar::ONE).await);
        let in_order = |((selected, mut one), &bit): ((&Shared, Shared), _)| {
            let mut zero = selected.clone();
            zero.iter_mut().zip(one.iter_mut()).for_each(|(zero, one)| u8::conditional_swap(zero, one, bit));
            [zero, one]
        };
        let shared = selected.iter().zip(Self::shared(&others)).zip(key.bits.iter()).map(in_order).collect();
        Ok(Encapsulation { header, shared })
    }

    async fn decapsulate(key: &Key<Self>, header: &[u8]) -> Result<Vec<Shared>> {
        // Both points are checked, whichever the bits select, or a failure would show a bit.
        let [for_zero, for_one] = C::G1::decode(header)?[..] else {
            return Err(Code::Malformed.error("An ELH header has two points"));
        };
        let bases = Bases::new([for_zero, for_one], key.bits.len());
        Ok(Self::shared(&bases.mul(&key.bits, &key.secret.logs).await).collect())
    }

    async fn write_secret(secret: &Self::Secret, writer: &mut Writer) {
        for log in secret.logs.iter() {
            writer.raw(&log.to_bytes());
        }
    }

    async fn read_secret(reader: &mut Reader<'_>, public: &PublicKey<C>, _: Origin) -> Result<Self::Secret> {
        let logs = public.indices.iter().map(|_| C::Scalar::read(reader));
        Ok(ElhSecret::new(&public.elements, Zeroizing::new(logs.collect::<Result<_>>()?)))
    }
}
