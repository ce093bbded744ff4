//! Attribute-selective encryption (§5): a sender encrypts two labels for each bit, and the holder of a certified key
//! can decrypt just the one that its bit selects, while the sender learns no bit.
//!
//! Both schemes are key encapsulations here. They yield a shared element for each bit and value, and [`Pads`] hashes
//! it into a pad for the label.

pub mod bare;
mod elh;
mod ibe;
mod keys;
mod shown;

use abke_curves::Curve;
use abke_garble::Label;
use abke_wire::{Digest, Hash, Placement, Reader, Result, Rng, SchemeId, Suite, Writer};
use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

pub use self::elh::Elh;
pub(crate) use self::elh::ElhSecret;
pub use self::ibe::Ibe;
pub use self::keys::{Bits, Key, MasterKey, MasterSecret, PublicKey};
pub(crate) use self::shown::Form;
pub use self::shown::ShownKey;
use crate::batch::Origin;

/// G1 of a scheme's curve.
pub type G1<A> = <<A as Ase>::Curve as Curve>::G1;
/// A scalar of a scheme's curve.
pub type ScalarOf<A> = <<A as Ase>::Curve as Curve>::Scalar;
/// An encoded group element that sender and holder both can compute.
pub type Shared = Zeroizing<Vec<u8>>;

/// What the sender has after encapsulating to a public key.
pub struct Encapsulation {
    /// What is sent to the holder, who computes one element of each pair from it.
    pub header: Vec<u8>,
    /// For each of the key's bits, the elements of 0 and of 1.
    pub shared: Vec<[Shared; 2]>,
}

/// What differs between the schemes. [`Key`] and [`PublicKey`] have the operations built on it.
#[expect(async_fn_in_trait, reason = "nothing here crosses threads")]
pub trait Ase: Sized + 'static {
    /// The curve.
    type Curve: Curve;
    /// The secret part of a [`Key`].
    type Secret;

    /// The scheme's name in stored forms.
    const ID: SchemeId;
    /// The curve and the scheme.
    const SUITE: Suite = Suite { curve: Self::Curve::ID, scheme: Self::ID, placement: Placement::Only };
    /// Whether credentials are linked by serial bits, which the circuit compares. If not, it is by a common element
    /// of their public keys, which all of a login's keys must then be unlinked alike to keep.
    const HAS_SERIAL: bool;
    /// Whether a key can carry its holder's k, as the ratio of a bit's element to the first bit's.
    const HAS_PSEUDONYMS: bool = false;
    /// The length of [`Encapsulation::header`].
    const HEADER_BYTES: usize;

    /// How many signed elements a public key of so many bits has.
    fn elements(bits: usize) -> usize;

    /// The message that each element's signature is on, with the number of its key.
    fn messages(indices: &[usize], elements: &[G1<Self>]) -> Vec<(usize, G1<Self>)>;

    /// The element that linked keys have in common, if the scheme links that way.
    fn link_element(public: &PublicKey<Self::Curve>) -> Option<G1<Self>>;

    /// What [`Self::link_element`] is in a key that was issued with this link.
    fn element_of_link(link: &Digest) -> Option<G1<Self>>;

    /// The elements and the secret of a fresh key, not yet signed.
    async fn generate(
        master: &MasterKey<Self::Curve>,
        bits: &Bits,
        link: Option<&Digest>,
        rng: &mut Rng,
    ) -> Result<(Vec<G1<Self>>, Self::Secret)>;

    /// Makes the element of the bit at `place` k times that of the first. Both bits are 1. See [`Self::HAS_PSEUDONYMS`].
    fn embed_ratio(_elements: &mut [G1<Self>], _secret: &mut Self::Secret, _place: usize, _k: &ScalarOf<Self>) {}

    /// The k that [`Self::embed_ratio`] was given.
    fn ratio(_secret: &Self::Secret, _place: usize) -> Option<Zeroizing<ScalarOf<Self>>> {
        None
    }

    /// Whether each secret belongs to its public part and its bit.
    async fn secret_matches(key: &Key<Self>, master: &MasterKey<Self::Curve>, rng: &mut Rng) -> Result<bool>;

    /// The places of the elements that stay, and the secret, when only the bits at `places` are kept.
    fn project(secret: &Self::Secret, places: &[usize]) -> (Vec<usize>, Self::Secret);

    /// The elements times `randomiser`, and their secret.
    async fn randomise(key: &Key<Self>, randomiser: &ScalarOf<Self>) -> (Vec<G1<Self>>, Self::Secret);

    /// Encapsulates to a verified key, as a function of `coins` alone.
    async fn encapsulate(
        master: &MasterKey<Self::Curve>,
        public: &PublicKey<Self::Curve>,
        coins: &mut Rng,
    ) -> Result<Encapsulation>;

    /// Gives what [`Self::encapsulate`] gives, sooner where the key's subgroup checks have done part of the work.
    async fn encapsulate_shown(
        master: &MasterKey<Self::Curve>,
        key: &ShownKey<Self::Curve>,
        coins: &mut Rng,
    ) -> Result<Encapsulation> {
        Self::encapsulate(master, &key.public, coins).await
    }

    /// Gives what [`Self::encapsulate`] gives, sooner where the secret helps. `selected` is from
    /// [`Self::decapsulate`], and the result is right only if that was given the same header.
    async fn encapsulate_again(
        master: &MasterKey<Self::Curve>,
        key: &Key<Self>,
        _selected: &[Shared],
        coins: &mut Rng,
    ) -> Result<Encapsulation> {
        Self::encapsulate(master, key.public(), coins).await
    }

    /// The element that each bit selects. Whether it fails depends on the header alone.
    async fn decapsulate(key: &Key<Self>, header: &[u8]) -> Result<Vec<Shared>>;

    /// Writes a secret.
    async fn write_secret(secret: &Self::Secret, writer: &mut Writer);

    /// Reads the secret that goes with `public`.
    async fn read_secret(
        reader: &mut Reader<'_>,
        public: &PublicKey<Self::Curve>,
        origin: Origin,
    ) -> Result<Self::Secret>;
}

/// The two encrypted labels of one wire.
pub type SealedLabels = [u8; 2 * Label::BYTES];

/// Hashed ElGamal for the labels that one key opens in one garbling.
pub struct Pads(Hash);

impl Pads {
    /// `place` is the key's among those of the login. One element serves every garbling that reads its bit, so
    /// without `group` two ciphertexts would XOR to the difference of two labels.
    pub fn new(transcript: &[u8], place: usize, group: usize) -> Self {
        let mut hash = Hash::new("abke v1 label pad");
        hash.part(transcript).number(place as u64).number(group as u64);
        Self(hash)
    }

    fn pad(&self, index: usize, bit: Choice, shared: &[u8]) -> Label {
        Label::from_bytes(self.0.clone().number(index as u64).number(bit.unwrap_u8().into()).part(shared).finish())
    }

    /// Encrypts the labels of 0 and of 1 for the bit with this index.
    pub fn seal(&self, index: usize, shared: &[Shared; 2], labels: &[Label; 2]) -> SealedLabels {
        let mut sealed = [0; _];
        for (bit, half) in sealed.chunks_mut(Label::BYTES).enumerate() {
            half.copy_from_slice(&(labels[bit] ^ self.pad(index, Choice::from(bit as u8), &shared[bit])).to_bytes());
        }
        sealed
    }

    /// Decrypts the label of `bit`.
    pub fn open(&self, index: usize, bit: Choice, shared: &Shared, sealed: &SealedLabels) -> Label {
        let chosen = core::array::from_fn(|at| u8::conditional_select(&sealed[at], &sealed[Label::BYTES + at], bit));
        Label::from_bytes(chosen) ^ self.pad(index, bit, shared)
    }
}
