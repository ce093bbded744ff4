//! A holder's key.

use std::rc::Rc;

use abke_curves::Curve;
use abke_policy::{Selection, Values, tree};
use abke_wire::{Code, Data, Kind, Reader, Result, Rng};

use crate::context::Context;
use crate::header::{FileKey, Header};
use crate::holder::Holder;
use crate::points::Points;
use crate::public_key::{NEEDLESS_VERSION, PublicKey};
use crate::schemes::K_PRIME;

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
        if holder.key.product(&header, &factors).await? != public.a.element {
            return Err(
                Code::Malformed.error("The SecretKey is damaged: its authority did not issue it for its values")
            );
        }
        Ok(key)
    }

    /// Reads what [`Self::to_bytes`] wrote or [`Self::from_bytes`] accepted. It checks each point, but no pairing.
    pub async fn from_checked_bytes(context: &Context<C>, stored: &[u8]) -> Result<Rc<Self>> {
        let read = async |public: &PublicKey<C>, version, reader: Reader<'_>| {
            let holder = Holder::read(&public.realm, version, reader.clone()).await?;
            let is_oldest = holder.version(public.amendment.is_some()) == version;
            if is_oldest { Ok(holder) } else { Err(reader.malformed(NEEDLESS_VERSION)) }
        };
        let (public, holder) = PublicKey::with_secret_part(context, stored, Kind::SecretKey, read).await?;
        Ok(Rc::new(Self { public, holder }))
    }

    /// The stored form.
    pub async fn to_bytes(&self) -> Vec<u8> {
        let version = self.holder.version(self.public.amendment.is_some());
        let holder = self.holder.encode(version).await;
        self.public.store_with(Kind::SecretKey, version, |writer| _ = writer.raw(&holder))
    }

    /// The public key of the authority that issued it.
    pub fn public_key(&self) -> &PublicKey<C> {
        &self.public
    }

    /// What it holds.
    pub fn values(&self) -> &Values {
        &self.holder.values
    }

    /// The values of its sets that delegation withheld.
    pub fn withheld(&self) -> &Values {
        &self.holder.withheld
    }

    /// Refuses what [`Self::open`] would refuse without looking at a point.
    pub fn check(&self, context: &Context<C>, header: &Header<'_>) -> Result<()> {
        self.holder.check(&self.public.realm.admit(context, header)?.access)
    }

    /// The file key.
    pub async fn open(&self, context: &Context<C>, header: &Header<'_>) -> Result<FileKey> {
        let own = self.public.realm.admit(context, header)?;
        self.public.open_header(&own, &self.holder.key, &self.holder.factors(&own.access).await?).await
    }

    /// A key with only these fields, and only the members that `only` lists of some sets, distributed just as a newly
    /// issued one is. It also keeps what the clause of this key's revision reads.
    pub async fn delegate(&self, fields: &[&str], only: &Data, rng: &mut Rng) -> Result<Self> {
        let realm = &self.public.realm;
        let selection = Selection { fields, only, clause: self.public.clause() };
        let (values, withheld) = self.values().narrowed(self.withheld(), realm.schema.as_ref(), &selection)?;
        let attributes = tree::attributes_withholding(realm.schema.as_ref(), &values, &withheld)?;
        let kept: Option<Vec<_>> = attributes.iter().map(|attribute| self.holder.position(attribute)).collect();
        let kept = kept.ok_or_else(|| Code::Internal.error("Delegation would add an attribute"))?;

        let blank = realm.scheme.blank_key(&self.public.bases, &attributes, rng).await?;
        let mut columns = Vec::new();
        for (index, (own, blank)) in self.holder.key.points.0.iter().zip(&blank.0).enumerate() {
            // K and K′ are one point each. Every later column has a point for each attribute.
            columns.push(own.select_and_add(if index <= K_PRIME { &[0] } else { &kept }, blank).await?);
        }
        let holder = Holder { withheld, ..Holder::new(realm, values, attributes, Points(columns)) };
        Ok(Self { public: self.public.clone(), holder: holder.into() })
    }
}
