//! The keys of both schemes, and the paper's operations on them.

use abke_curves::{Curve, Group};
use abke_wire::{Code, Digest, Hash, Reader, Result, Rng, Suite, Writer};
use subtle::Choice;

use super::ibe::Identities;
use super::{Ase, G1, ScalarOf};
use crate::batch::{self, Origin};
use crate::bls::{self, Signed, SigningKeys, VerifyingKeys};

/// Secret values for some of a master key's bits.
#[derive(Clone)]
pub struct Bits {
    indices: Vec<usize>,
    values: Vec<Choice>,
}

impl Bits {
    /// The bits of `all` whose indices pass `keep`.
    pub fn select(all: &[bool], keep: impl Fn(usize) -> bool) -> Self {
        let indices: Vec<_> = (0..all.len()).filter(|&index| keep(index)).collect();
        Self { values: indices.iter().map(|&index| Choice::from(u8::from(all[index]))).collect(), indices }
    }

    /// Which bits these are, in ascending order.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// The value of each.
    pub fn values(&self) -> &[Choice] {
        &self.values
    }
}

/// The signing keys that certify holders' keys, which the paper calls mSK.
pub struct MasterSecret<C: Curve>(pub(crate) SigningKeys<C>);

impl<C: Curve> MasterSecret<C> {
    /// The secret for keys of `bits` bits. `label` says whose it is, and what the bits mean.
    pub fn derive<A: Ase<Curve = C>>(seed: &[u8; 32], label: &[u8], bits: usize) -> Self {
        Self(SigningKeys::derive(seed, &[&A::SUITE.to_bytes(), label].concat(), A::elements(bits)))
    }
}

/// What checks a holder's key: the paper's mVK and its public parameters.
pub struct MasterKey<C: Curve> {
    suite: Suite,
    id: Digest,
    bits: usize,
    pub(crate) keys: VerifyingKeys<C>,
    pub(super) identities: Identities<C>,
}

impl<C: Curve> MasterKey<C> {
    fn new(suite: Suite, label: &[u8], bits: usize, keys: VerifyingKeys<C>) -> Self {
        let id = Hash::new("abke v1 key id").part(&suite.to_bytes()).part(label).part(keys.as_bytes()).finish();
        Self { suite, id, bits, keys, identities: Identities::new(id) }
    }

    /// Setup: the public half of [`MasterSecret::derive`].
    pub async fn derive<A: Ase<Curve = C>>(seed: &[u8; 32], label: &[u8], bits: usize) -> Self {
        Self::new(A::SUITE, label, bits, MasterSecret::derive::<A>(seed, label, bits).0.verifying_keys().await)
    }

    /// Reads [`Self::as_bytes`]. Each point is checked when it is first used, or by [`Self::check`].
    pub fn read<A: Ase<Curve = C>>(reader: &mut Reader, label: &[u8], bits: usize) -> Result<Self> {
        Ok(Self::new(A::SUITE, label, bits, VerifyingKeys::read(reader, A::elements(bits))?))
    }

    /// Checks every point now.
    pub async fn check(&self) -> Result<()> {
        self.keys.check().await
    }

    /// The verification keys.
    pub fn as_bytes(&self) -> &[u8] {
        self.keys.as_bytes()
    }

    /// The curve and the scheme.
    pub fn suite(&self) -> Suite {
        self.suite
    }

    /// A hash of the suite, the label and the keys.
    pub fn id(&self) -> &Digest {
        &self.id
    }

    /// How many bits it can certify.
    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The most memory that this will take, once everything is prepared.
    pub fn weight(&self) -> usize {
        let uses_identities = self.suite.scheme == abke_wire::SchemeId::Ibe;
        self.keys.weight() + if uses_identities { Identities::<C>::weight(self.bits) } else { 0 }
    }

    /// Prepares what verifying a key of these bits will need.
    pub async fn warm<A: Ase<Curve = C>>(&self, indices: &[usize]) -> Result<()> {
        let placeholders = vec![C::G1::identity(); A::elements(indices.len())];
        let keys: Vec<_> = A::messages(indices, &placeholders).into_iter().map(|(key, _)| key).collect();
        self.keys.prepared(&keys).await.map(drop)
    }
}

/// Signed elements of G1, none of them the identity: (g, h, u, e₀, e₁, …) in ELH, the master public key in IBE.
#[derive(Clone)]
pub struct PublicKey<C: Curve> {
    pub(crate) indices: Vec<usize>,
    pub(crate) elements: Vec<C::G1>,
    pub(crate) signatures: Vec<C::G1>,
}

impl<C: Curve> PublicKey<C> {
    /// The elements, then their signatures. The indices are not written, since the verifier fixes them.
    pub fn write(&self, writer: &mut Writer) {
        writer.raw(&C::G1::encode(&[&self.elements[..], &self.signatures].concat()));
    }

    /// Reads a key of the bits at `indices`.
    pub async fn read<A: Ase<Curve = C>>(reader: &mut Reader<'_>, indices: &[usize], origin: Origin) -> Result<Self> {
        let count = A::elements(indices.len());
        let mut elements = batch::read_points(reader, 2 * count, origin).await?;
        Ok(Self { indices: indices.to_vec(), signatures: elements.split_off(count), elements })
    }

    /// Which bits it has, in ascending order.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// What must verify, for [`bls::verify`].
    pub fn signed<A: Ase<Curve = C>>(&self) -> Vec<Signed<C>> {
        let messages = A::messages(&self.indices, &self.elements).into_iter();
        messages.zip(&self.signatures).map(|((key, message), &signature)| Signed { key, message, signature }).collect()
    }

    /// Vrfy: whether `master` has certified this key, or one that it was unlinked or projected from.
    pub async fn verify<A: Ase<Curve = C>>(&self, master: &MasterKey<C>, rng: &mut Rng) -> Result<bool> {
        bls::verify(&[(&master.keys, &self.signed::<A>())], rng).await
    }
}

/// A holder's key. It is not `Clone`, so that an unlinked one is shown once.
pub struct Key<A: Ase> {
    pub(crate) public: PublicKey<A::Curve>,
    pub(crate) bits: Vec<Choice>,
    pub(crate) secret: A::Secret,
}

impl<A: Ase> Key<A> {
    /// GenCert. Keys made with one `link` share [`Ase::link_element`].
    pub async fn certify(
        secret: &MasterSecret<A::Curve>,
        master: &MasterKey<A::Curve>,
        bits: &Bits,
        link: Option<&Digest>,
        rng: &mut Rng,
    ) -> Result<Self> {
        if bits.indices.last().is_some_and(|&last| last >= master.bits) {
            return Err(Code::InvalidArgument.error(format!("This master key certifies only {} bits", master.bits)));
        }
        let (elements, holder_secret) = A::generate(master, bits, link, rng).await?;
        Self::signed(secret, bits, elements, holder_secret).await
    }

    /// The key of what [`Ase::generate`] gave.
    pub(crate) async fn signed(
        secret: &MasterSecret<A::Curve>,
        bits: &Bits,
        elements: Vec<G1<A>>,
        holder_secret: A::Secret,
    ) -> Result<Self> {
        let signatures = secret.0.sign(&A::messages(&bits.indices, &elements)).await?;
        let public = PublicKey { indices: bits.indices.clone(), elements, signatures };
        Ok(Self { public, bits: bits.values.clone(), secret: holder_secret })
    }

    /// The part that a verifier sees.
    pub fn public(&self) -> &PublicKey<A::Curve> {
        &self.public
    }

    /// The value of each bit in [`PublicKey::indices`].
    pub fn bits(&self) -> &[Choice] {
        &self.bits
    }

    /// Whether every signature holds and every secret works. An issuer that could spoil one unseen would later learn
    /// from whose logins fail.
    pub async fn verify(&self, master: &MasterKey<A::Curve>, rng: &mut Rng) -> Result<bool> {
        Ok(self.public.verify::<A>(master, rng).await? & A::secret_matches(self, master, rng).await?)
    }

    /// Project: the key of just these bits, in ascending order, unless it lacks one.
    pub fn project(&self, indices: &[usize]) -> Option<Self> {
        let place = |index| self.public.indices.binary_search(index).ok();
        let places: Vec<_> = indices.iter().map(place).collect::<Option<_>>()?;
        let (kept, secret) = A::project(&self.secret, &places);
        let keep = |points: &[_]| kept.iter().map(|&place| points[place]).collect();
        let (elements, signatures) = (keep(&self.public.elements), keep(&self.public.signatures));
        let bits = places.iter().map(|&place| self.bits[place]).collect();
        Some(Self { public: PublicKey { indices: indices.to_vec(), elements, signatures }, bits, secret })
    }

    /// Unlink: the same bits under a public key that looks unrelated. `randomiser` is fresh, secret and nonzero.
    pub async fn unlink(&self, randomiser: &ScalarOf<A>) -> Self {
        let mut key = self.unlink_elements(randomiser).await;
        key.public.signatures = batch::mul_all(&self.public.signatures, randomiser).await;
        key
    }

    /// [`Self::unlink`], but the signatures stay as they are, for [`super::Form::write`] to multiply.
    pub(crate) async fn unlink_elements(&self, randomiser: &ScalarOf<A>) -> Self {
        let (elements, secret) = A::randomise(self, randomiser).await;
        let public =
            PublicKey { indices: self.public.indices.clone(), elements, signatures: self.public.signatures.clone() };
        Self { public, bits: self.bits.clone(), secret }
    }

    /// The public key, then the secret. The bits are not written.
    pub async fn write(&self, writer: &mut Writer) {
        self.public.write(writer);
        A::write_secret(&self.secret, writer).await;
    }

    /// Reads a key of these bits. It has yet to pass [`Self::verify`].
    pub async fn read(reader: &mut Reader<'_>, bits: &Bits, origin: Origin) -> Result<Self> {
        let public = PublicKey::read::<A>(reader, &bits.indices, origin).await?;
        let secret = A::read_secret(reader, &public, origin).await?;
        Ok(Self { public, bits: bits.values.clone(), secret })
    }
}
