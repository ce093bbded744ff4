//! A holder's key.

use std::rc::Rc;

use abke_curves::Curve;
use abke_policy::{Values, shown};
use abke_wire::{Code, Kind, Reader, Result, Rng, seal_stored};

use crate::context::Context;
use crate::header::Header;
use crate::holder::{Holder, attributes_of};
use crate::points::Points;
use crate::public_key::PublicKey;
use crate::schemes::K_PRIME;
use crate::wrapping::FileKey;

/// What opens the headers whose policy its values meet.
pub struct SecretKey<C: Curve> {
    pub(crate) public: Rc<PublicKey<C>>,
    pub(crate) holder: Rc<Holder<C>>,
}

impl<C: Curve> SecretKey<C> {
    /// Reads a stored form, and checks its points against its values and its public key.
    pub async fn from_bytes(context: &Context<C>, stored: &[u8], rng: &mut Rng) -> Result<Rc<Self>> {
        let key = Self::from_checked_bytes(context, stored).await?;
        let Self { public, holder } = &*key;
        let (header, factors) = public.realm.scheme.probe(&public.bases, &holder.attributes, rng).await?;
        if holder.key.product(&header, &factors).await? != public.a {
            return Err(
                Code::Malformed.error("The SecretKey is damaged: its authority did not issue it for its values")
            );
        }
        Ok(key)
    }

    /// Reads what [`Self::to_bytes`] wrote or [`Self::from_bytes`] accepted. It checks each point, but no pairing.
    pub async fn from_checked_bytes(context: &Context<C>, stored: &[u8]) -> Result<Rc<Self>> {
        let read = async |public: &PublicKey<C>, reader: Reader<'_>| Holder::read(&public.realm, reader).await;
        let (public, holder) = PublicKey::with_secret_part(context, stored, Kind::SecretKey, read).await?;
        Ok(Rc::new(Self { public, holder }))
    }

    /// The stored form.
    pub async fn to_bytes(&self) -> Vec<u8> {
        let holder = self.holder.encode().await;
        let suite = self.public.fingerprint().suite;
        seal_stored(Kind::SecretKey, suite, |writer| _ = writer.bytes(&self.public.body).raw(&holder))
    }

    /// The public key of the authority that issued it.
    pub fn public_key(&self) -> &PublicKey<C> {
        &self.public
    }

    /// What it holds.
    pub fn values(&self) -> &Values {
        &self.holder.values
    }

    /// Refuses what [`Self::open`] would refuse without looking at a point.
    pub fn check(&self, context: &Context<C>, header: &Header<'_>) -> Result<()> {
        self.holder.check(&*self.public.realm.admit(context, header)?)
    }

    /// The file key.
    pub async fn open(&self, context: &Context<C>, header: &Header<'_>) -> Result<FileKey> {
        let access = self.public.realm.admit(context, header)?;
        self.public.open_header(header, &access, &self.holder.key, &self.holder.factors(&access).await?).await
    }

    /// A key with only these fields, distributed just as a newly issued one is.
    pub async fn delegate(&self, fields: &[&str], rng: &mut Rng) -> Result<Self> {
        let realm = &self.public.realm;
        let values = self.holder.values.keep(fields);
        if let Some(lacked) = fields.iter().find(|field| values.place_of(field).is_none()) {
            // A misspelt name gets the schema's error, which suggests the right one.
            realm.schema.as_ref().map(|schema| schema.index_of(lacked)).transpose()?;
            let message =
                format!("The key has no field {} to delegate. `key.values` shows those it has", shown(lacked));
            return Err(Code::InvalidArgument.error(message));
        }
        let attributes = attributes_of(realm, &values)?;
        let kept: Option<Vec<_>> = attributes.iter().map(|attribute| self.holder.position(attribute)).collect();
        let kept = kept.ok_or_else(|| Code::Internal.error("Delegation would add an attribute"))?;

        let blank = realm.scheme.blank_key(&self.public.bases, &attributes, rng).await?;
        let mut columns = Vec::new();
        for (index, (own, blank)) in self.holder.key.points.0.iter().zip(&blank.0).enumerate() {
            // K and K′ are one point each. Every later column has a point for each attribute.
            columns.push(own.select_and_add(if index <= K_PRIME { &[0] } else { &kept }, blank).await?);
        }
        Ok(Self { public: self.public.clone(), holder: Holder::new(realm, values, attributes, Points(columns)).into() })
    }
}
