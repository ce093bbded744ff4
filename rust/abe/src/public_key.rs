//! An authority's public key.

use std::rc::Rc;

use abke_curves::{Curve, Group};
use abke_policy::Schema;
use abke_policy::tree::{self, Attribute};
use abke_wire::{Code, Digest, Kind, Reader, Result, SchemeId, Suite, Writer, open_stored, seal_stored};

use crate::bases::{Bases, PublicBases, StandardBases};
use crate::cache::{Cached, attributes_weight, name_of_stored};
use crate::context::Context;
use crate::fingerprint::Fingerprint;
use crate::header::Header;
use crate::points::{Points, Side, read_points, read_target, write_points};
use crate::realm::{Realm, read_schema, undamaged};
use crate::schemes::PublicLayout;

/// The largest table of a fixed base, which is that of G2 on BLS12-381.
const TABLE_BYTES: usize = 140 << 10;

/// What encrypts to an authority's policies.
pub struct PublicKey<C: Curve> {
    pub(crate) realm: Rc<Realm<C>>,
    /// The stored form without its envelope.
    pub(crate) body: Vec<u8>,
    /// A = e(g, h)^α.
    pub(crate) a: C::Gt,
    pub(crate) bases: PublicBases<C>,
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

    async fn from_body(context: &Context<C>, suite: Suite, body: &[u8]) -> Result<Rc<Self>> {
        let fingerprint = Fingerprint::of_public_key(suite, body);
        if let Some(known) = context.public_keys.recall(&fingerprint.digest) {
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
        let bases = PublicBases { g1, g2, universe };
        Ok(context.public_keys.remember(fingerprint.digest, Self { realm, body: body.to_vec(), a, bases }))
    }

    /// Reads a stored authority or secret key, which is a public key and then a secret part.
    ///
    /// The two are cached apart, so that a public key is counted once, however many keys there are under it.
    pub(crate) async fn with_secret_part<T: Cached>(
        context: &Context<C>,
        stored: &[u8],
        kind: Kind,
        read: impl AsyncFnOnce(&Self, Reader<'_>) -> Result<T>,
    ) -> Result<(Rc<Self>, Rc<T>)> {
        let name = name_of_stored(stored);
        if let Some(known) = context.cache.recall::<SecretPart<T>>(&name)
            && let Some(public) = context.public_keys.recall(&known.public_key)
        {
            return Ok((public, known.secret.clone()));
        }
        let (suite, mut reader) = open_stored(stored, kind)?;
        let public = Self::from_body(context, suite, reader.bytes()?).await?;
        let secret = Rc::new(read(&public, reader).await?);
        context.cache.remember(name, SecretPart { public_key: public.fingerprint().digest, secret: secret.clone() });
        Ok((public, secret))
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
}

impl<C: Curve> Cached for PublicKey<C> {
    fn weight(&self) -> usize {
        let PublicBases { g1, g2, universe } = &self.bases;
        let tables = g1.common.len() + g2.common.len();
        self.realm.weight + self.body.len() + tables * TABLE_BYTES + attributes_weight(universe)
    }
}

/// What the cache holds of an authority or a secret key. It names the public key, and does not keep it alive.
struct SecretPart<T> {
    public_key: Digest,
    secret: Rc<T>,
}

impl<T: Cached> Cached for SecretPart<T> {
    fn weight(&self) -> usize {
        self.secret.weight()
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
