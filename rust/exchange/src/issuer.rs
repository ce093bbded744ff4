//! An issuer's secret key, and simple issuance.

use std::rc::Rc;

use abke_policy::Schema;
use abke_wire::{Code, Kind, Result, Rng, seal_stored};
use zeroize::Zeroizing;

use crate::ase::{Ase, Key, MasterKey, MasterSecret};
use crate::{Credential, IssuerKey, Keyring, Statement};

/// A seed that every signing key derives from, with the public key.
pub struct Issuer<A: Ase> {
    pub(crate) seed: Zeroizing<[u8; 32]>,
    key: Rc<IssuerKey<A::Curve>>,
}

impl<A: Ase> Issuer<A> {
    /// A new key.
    pub async fn create(name: &str, schema: Schema, rng: &mut Rng) -> Result<Self> {
        let seed = Zeroizing::new(rng.bytes());
        Ok(Self { key: Rc::new(IssuerKey::derive::<A>(name, schema, &seed).await?), seed })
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
        if derived.id() != self.key.id() {
            return Err(Code::Malformed.error("The Issuer is damaged: its secret does not match its public key"));
        }
        Ok(())
    }

    /// The stored form.
    pub fn to_stored(&self) -> Vec<u8> {
        seal_stored(Kind::Issuer, A::SUITE, |writer| _ = self.key.write(writer).raw(&*self.seed))
    }

    /// The public key.
    pub fn key(&self) -> &Rc<IssuerKey<A::Curve>> {
        &self.key
    }

    pub(crate) fn master_secret(&self) -> MasterSecret<A::Curve> {
        MasterSecret::derive::<A>(&self.seed, self.key.label(), self.key.master().bits())
    }

    /// Makes a whole credential, and verifies it. With a link, the caller must claim [`IssuerKey::link_claim`] before
    /// the credential leaves: two under one u would let their holder mix their bits.
    pub async fn issue(&self, statement: Statement, rng: &mut Rng) -> Result<Credential<A>> {
        let fields = self.key.all_fields();
        let bits = statement.bits(&self.key, &fields)?;
        let key = Key::certify(&self.master_secret(), self.key.master(), &bits, statement.link.as_ref(), rng).await?;
        let credential = Credential { issuer: self.key.clone(), fields, statement, key };
        credential.verify(rng).await.map(|()| credential)
    }
}
