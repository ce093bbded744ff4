//! An issuer's secret key, and simple issuance.

use std::rc::Rc;

use abke_policy::Schema;
use abke_wire::{Code, Kind, Result, Rng};
use ed25519_dalek::SigningKey;
use zeroize::Zeroizing;

use crate::ase::{Ase, Key, MasterKey, MasterSecret, ScalarOf};
use crate::issuer_key::list_signing_key;
use crate::pseudonym::HolderSecret;
use crate::{Credential, Features, IssuerKey, Keyring, Statement, batch};

/// A seed that every signing key derives from, with the public key.
pub struct Issuer<A: Ase> {
    pub(crate) seed: Zeroizing<[u8; 32]>,
    key: Rc<IssuerKey<A::Curve>>,
}

impl<A: Ase> Issuer<A> {
    /// A new key with no features.
    pub async fn create(name: &str, schema: Schema, rng: &mut Rng) -> Result<Self> {
        Self::create_with(name, schema, Features::default(), rng).await
    }

    /// A new key.
    pub async fn create_with(name: &str, schema: Schema, features: Features, rng: &mut Rng) -> Result<Self> {
        let seed = Zeroizing::new(rng.bytes());
        Ok(Self { key: Rc::new(IssuerKey::derive::<A>(name, schema, features, &seed).await?), seed })
    }

    /// Reads [`Self::to_stored`]. Bytes from outside must then pass [`Self::check`].
    pub fn from_stored(stored: &[u8], keyring: &Keyring<A::Curve>) -> Result<Self> {
        let (key, mut reader) = keyring.open::<A>(stored, Kind::Issuer)?;
        let seed = Zeroizing::new(reader.array()?);
        reader.finish().map(|()| Self { seed, key })
    }

    /// Refuses a secret that does not match the public key, which would issue credentials that no server takes.
    pub async fn check(&self) -> Result<()> {
        let derived = MasterKey::derive::<A>(&self.seed, self.key.label(), self.key.master().bits()).await;
        if derived.id() != self.key.id()
            || self.key.list_key().is_some_and(|key| *key != self.list_key().verifying_key())
        {
            return Err(Code::Malformed.error("The Issuer is damaged: its secret does not match its public key"));
        }
        Ok(())
    }

    /// The stored form.
    pub fn to_stored(&self) -> Vec<u8> {
        self.key.seal(Kind::Issuer, |writer| _ = writer.raw(&*self.seed))
    }

    /// The public key.
    pub fn key(&self) -> &Rc<IssuerKey<A::Curve>> {
        &self.key
    }

    pub(crate) fn master_secret(&self) -> MasterSecret<A::Curve> {
        MasterSecret::derive::<A>(&self.seed, self.key.label(), self.key.master().bits())
    }

    pub(crate) fn list_key(&self) -> SigningKey {
        list_signing_key(&self.seed)
    }

    /// [`Self::issue_to`], for a key that has no pseudonyms.
    pub async fn issue(&self, statement: Statement, rng: &mut Rng) -> Result<Credential<A>> {
        self.issue_to(None, statement, rng).await
    }

    /// Makes a whole credential, and verifies it. With a link, the caller must claim [`IssuerKey::link_claim`] before
    /// the credential leaves: two under one u would let their holder mix their bits. With a revocation id, it must
    /// claim [`IssuerKey::revocation_claim`].
    pub async fn issue_to(
        &self,
        holder: Option<&HolderSecret>,
        statement: Statement,
        rng: &mut Rng,
    ) -> Result<Credential<A>> {
        self.certify(HolderSecret::k_for(holder, &self.key)?.as_deref(), statement, rng).await
    }

    pub(crate) async fn certify(
        &self,
        k: Option<&ScalarOf<A>>,
        statement: Statement,
        rng: &mut Rng,
    ) -> Result<Credential<A>> {
        let fields = self.key.all_fields();
        let bits = statement.bits(&self.key, &fields)?;
        let (mut elements, mut secret) = A::generate(self.key.master(), &bits, statement.link.as_ref(), rng).await?;
        if let Some((place, k)) = self.key.pseudonym_place(bits.indices()).zip(k) {
            A::embed_ratio(&mut elements, &mut secret, place, k);
            if !batch::are_distinct(&elements) {
                return Err(Code::InvalidArgument.error("This holder's secret gives two bits one key. Make another"));
            }
        }
        let key = Key::signed(&self.master_secret(), &bits, elements, secret).await?;
        let credential = Credential { issuer: self.key.clone(), fields, statement, key };
        credential.verify(rng).await.map(|()| credential)
    }
}
