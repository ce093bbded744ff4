//! A holder's certified attributes, and delegation.

use std::rc::Rc;

use abke_curves::Scalar;
use abke_wire::{Code, Kind, Result, Rng, Writer};

use crate::ase::{Ase, Key};
use crate::batch::Origin;
use crate::{IssuerKey, Keyring, Statement};

/// An ASE key for the bits of a statement, with the public key of its issuer.
pub struct Credential<A: Ase> {
    pub(crate) issuer: Rc<IssuerKey<A::Curve>>,
    /// For each field of the schema, whether the key has its bits.
    pub(crate) fields: Vec<bool>,
    pub(crate) statement: Statement,
    pub(crate) key: Key<A>,
}

impl<A: Ase> Credential<A> {
    /// Reads a stored form from anywhere, and verifies all of it.
    pub async fn import(stored: &[u8], keyring: &Keyring<A::Curve>, rng: &mut Rng) -> Result<Self> {
        let credential = Self::read(stored, keyring, Origin::Untrusted).await?;
        credential.issuer.master().check().await?;
        credential.verify(rng).await.map(|()| credential)
    }

    /// Reads a stored form that has come from [`Self::import`] or from issuance.
    pub async fn reload(stored: &[u8], keyring: &Keyring<A::Curve>) -> Result<Self> {
        Self::read(stored, keyring, Origin::Checked).await
    }

    async fn read(stored: &[u8], keyring: &Keyring<A::Curve>, origin: Origin) -> Result<Self> {
        let (issuer, mut reader) = keyring.open::<A>(stored, Kind::Credential)?;
        let fields = issuer.schema().fields().iter().map(|_| reader.bool()).collect::<Result<Vec<_>>>()?;
        let statement = Statement::read(&mut reader, &issuer, &fields)?;
        let key = Key::read(&mut reader, &statement.bits(&issuer, &fields)?, origin).await?;
        reader.finish().map(|()| Self { issuer, fields, statement, key })
    }

    /// The stored form.
    pub async fn to_stored(&self) -> Vec<u8> {
        let mut key = Writer::new();
        self.key.write(&mut key).await;
        self.issuer.seal(Kind::Credential, |writer| {
            self.fields.iter().for_each(|&held| _ = writer.bool(held));
            self.statement.write(writer, &self.issuer);
            writer.raw(&key.finish());
        })
    }

    /// Checks each signature, each secret, and that the key carries the statement's link.
    pub(crate) async fn verify(&self, rng: &mut Rng) -> Result<()> {
        let carries_link = |link| A::element_of_link(link) == A::link_element(self.key.public());
        if self.statement.link.as_ref().is_none_or(carries_link) && self.key.verify(self.issuer.master(), rng).await? {
            return Ok(());
        }
        Err(Code::Malformed.error("The Credential is damaged: its keys do not prove its values. Get a new one"))
    }

    /// The key that it is certified under.
    pub fn issuer(&self) -> &Rc<IssuerKey<A::Curve>> {
        &self.issuer
    }

    /// What it certifies.
    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    /// The names of the fields that it holds.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        let fields = self.issuer.schema().fields().iter().zip(&self.fields);
        fields.filter(|(_, held)| **held).map(|(field, _)| field.name.as_str())
    }

    /// A credential with only these fields, the same expiry and revocation id, and no link or pseudonym.
    pub async fn delegate(&self, names: &[&str], rng: &mut Rng) -> Result<Self> {
        let mut delegate = self.project(names)?;
        // Without this, two delegates would share g, h and u, and could pool their fields.
        delegate.key = delegate.key.unlink(&Scalar::random(rng)).await;
        Ok(delegate)
    }

    pub(crate) fn project(&self, names: &[&str]) -> Result<Self> {
        let mut fields = vec![false; self.fields.len()];
        for name in names {
            let index = self.issuer.schema().index_of(name)?;
            if !self.fields[index] {
                return Err(Code::InvalidArgument.error(format!("This credential was delegated without \"{name}\"")));
            }
            fields[index] = true;
        }
        let statement = self.statement.keep(names);
        let key = self.key.project(statement.bits(&self.issuer, &fields)?.indices());
        let key = key.ok_or_else(|| Code::Internal.error("A credential lacks a bit of one of its fields"))?;
        Ok(Self { issuer: self.issuer.clone(), fields, statement, key })
    }

    /// The bit at `index`, or false if it was not delegated.
    pub(crate) fn bit(&self, index: usize) -> bool {
        self.key.public().indices().binary_search(&index).is_ok_and(|place| self.key.bits()[place].into())
    }

    /// Whether it has each of the fields at these places in the schema.
    pub(crate) fn holds(&self, fields: &[usize]) -> bool {
        fields.iter().fold(true, |all, &field| all & self.fields[field])
    }
}
