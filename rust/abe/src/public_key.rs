//! An authority's public key.

use std::rc::Rc;

use abke_curves::{Curve, Group, Target};
use abke_policy::Schema;
use abke_policy::tree::{self, Attribute};
use abke_wire::{Code, Kind, Reader, Result, Rng, SchemeId, Suite, Writer, open_stored, seal_stored};
use zeroize::Zeroizing;

use crate::access::attributes_weight;
use crate::bases::{Bases, StandardBases};
use crate::context::Cached;
use crate::points::{Points, Side, read_points, write_points};
use crate::realm::{Realm, read_schema, undamaged};
use crate::schemes::PublicLayout;
use crate::{Context, FileKey, Fingerprint, Header};

/// The largest table of a fixed base, which is that of G2 on BLS12-381.
const TABLE_BYTES: usize = 140 << 10;

/// What encrypts to an authority's policies.
pub struct PublicKey<C: Curve> {
    pub(crate) realm: Rc<Realm<C>>,
    /// The stored form without its envelope.
    pub(crate) body: Vec<u8>,
    /// A = e(g, h)^α.
    pub(crate) a: C::Gt,
    pub(crate) g1: Bases<C::G1>,
    pub(crate) g2: Bases<C::G2>,
    /// Every attribute, in order, or none if the universe is large.
    pub(crate) universe: Vec<Attribute>,
}

/// The size of a policy under one public key.
pub struct Cost {
    /// The rows, after numbers are expanded.
    pub rows: usize,
    /// The length of a header.
    pub header_bytes: usize,
}

impl<C: Curve> PublicKey<C> {
    /// Reads a stored form, and checks every point.
    pub async fn from_bytes(context: &Context<C>, stored: &[u8]) -> Result<Rc<Self>> {
        let (suite, reader) = open_stored(stored, Kind::AuthorityPublicKey)?;
        Self::from_body(context, suite, reader.rest()).await
    }

    pub(crate) async fn from_body(context: &Context<C>, suite: Suite, body: &[u8]) -> Result<Rc<Self>> {
        let fingerprint = Fingerprint::of_public_key(suite, body);
        if let Some(known) = context.recall(&fingerprint.digest) {
            return Ok(known);
        }
        let scheme = context.scheme(suite)?;
        let layout = scheme.public_layout();
        let mut reader = Reader::new(body, "public key");
        let schema = read_schema(&mut reader)?;
        let universe = undamaged(&reader, universe(suite.scheme, &layout, schema.as_ref()))?;
        let a = read_target(&mut reader)?;
        let g1 = read_bases(&mut reader, &context.g1, layout.counts(Side::G1, universe.len())).await?;
        let g2 = read_bases(&mut reader, &context.g2, layout.counts(Side::G2, universe.len())).await?;
        reader.finish()?;
        let realm = Realm::new(fingerprint, schema, scheme);
        Ok(context.remember(fingerprint.digest, Self { realm, body: body.to_vec(), a, g1, g2, universe }))
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        seal_stored(Kind::AuthorityPublicKey, self.fingerprint().suite, |writer| _ = writer.raw(&self.body))
    }

    /// The suite and the id.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.realm.fingerprint
    }

    /// The fields that policies may name.
    pub fn schema(&self) -> Option<&Schema> {
        self.realm.schema.as_ref()
    }

    /// Checks a policy as [`Self::seal`] would, and measures it.
    pub fn cost(&self, context: &Context<C>, policy: &str, now: i64) -> Result<Cost> {
        let access = self.realm.compile(context, policy, now)?;
        let points = Points::<C>::encoded_len(&self.realm.scheme.header_shape(&access));
        Ok(Cost { rows: access.rows.len(), header_bytes: Header::encoded_len(access.policy.text(), points) })
    }

    /// A new file key, and a header that opens to it for the keys that meet `policy`.
    pub async fn seal(
        &self,
        context: &Context<C>,
        policy: &str,
        now: i64,
        rng: &mut Rng,
    ) -> Result<(FileKey, Vec<u8>)> {
        let file_key = Zeroizing::new(rng.bytes());
        let header = self.wrap(context, policy, now, &file_key).await?;
        Ok((file_key, header))
    }

    /// A header around a file key that [`Self::seal`] made before. `now` is in seconds since 1970.
    pub async fn wrap(&self, context: &Context<C>, policy: &str, now: i64, file_key: &FileKey) -> Result<Vec<u8>> {
        Header::build(self, &*self.realm.compile(context, policy, now)?, file_key).await
    }

    /// Where each attribute is in a small universe.
    pub(crate) fn positions(&self, attributes: &[Attribute]) -> Result<Vec<usize>> {
        let unlisted = |_| Code::Internal.error("An attribute is missing from the public key");
        attributes.iter().map(|attribute| self.universe.binary_search(attribute).map_err(unlisted)).collect()
    }
}

impl<C: Curve> Cached for PublicKey<C> {
    fn weight(&self) -> usize {
        let tables = self.g1.common.len() + self.g2.common.len();
        self.realm.weight + self.body.len() + tables * TABLE_BYTES + attributes_weight(&self.universe)
    }
}

/// The attributes that a scheme lists in its public key, in order. Refuses a schema that the scheme cannot serve.
pub fn universe(scheme: SchemeId, layout: &PublicLayout, schema: Option<&Schema>) -> Result<Vec<Attribute>> {
    if let Some(schema) = schema {
        tree::check_schema(schema)?;
    }
    if layout.listed_in.is_none() {
        return Ok(Vec::new());
    }
    let Some(schema) = schema else {
        let cause = "lists every attribute in its public key, so it needs a schema";
        return Err(
            Code::InvalidArgument.error(format!("The scheme {} {cause}. Give one, or use ac17-lu", scheme.name()))
        );
    };
    tree::universe(schema)
}

/// Reads an element of GT other than 1, with every check.
pub fn read_target<T: Target>(reader: &mut Reader) -> Result<T> {
    T::decode(reader.raw(T::BYTES)?).map_err(|_| reader.malformed("it holds an invalid element of the target group"))
}

async fn read_bases<G: Group>(
    reader: &mut Reader<'_>,
    standard: &Rc<StandardBases<G>>,
    [common, listed]: [usize; 2],
) -> Result<Bases<G>> {
    let mut points = read_points(reader, common + listed, G::decode).await?;
    let listed = points.split_off(common);
    Ok(Bases::new(standard, points, listed))
}

pub async fn write_bases<G: Group>(writer: &mut Writer, bases: &Bases<G>) {
    write_points(writer, &[&bases.common_points()[..], &bases.listed].concat()).await;
}
