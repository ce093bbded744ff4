//! An authority's public key.

use std::rc::Rc;

use abke_curves::{Curve, Group, Target};
use abke_policy::tree::{self, Attribute};
use abke_policy::{Policy, Schema};
use abke_wire::{Code, Digest, Hash, Kind, Preamble, Reader, Result, SchemeId, Suite, Writer, seal_stored};

use crate::amendment::Amendment;
use crate::bases::{Bases, FixedTarget, PublicBases, StandardBases};
use crate::cache::{Cached, attributes_weight, name_of_stored};
use crate::context::Context;
use crate::fingerprint::Fingerprint;
use crate::points::{Side, read_points, read_target, write_points};
use crate::realm::{Realm, read_schema, undamaged};
use crate::schemes::PublicLayout;

/// Why a key in a newer format than it needs is refused: each key has one stored form.
pub const NEEDLESS_VERSION: &str = "it has format version 2, but is neither amended nor narrowed";

/// What encrypts to an authority's policies.
pub struct PublicKey<C: Curve> {
    pub(crate) realm: Rc<Realm<C>>,
    /// The stored form of the authority's first key, without its envelope.
    pub(crate) body: Rc<[u8]>,
    /// A = e(g, h)^α.
    pub(crate) a: Rc<FixedTarget<C::Gt>>,
    pub(crate) bases: Rc<PublicBases<C>>,
    pub(crate) amendment: Option<Amendment>,
}

impl<C: Curve> PublicKey<C> {
    /// Reads a stored form, and checks every point, and the signature of an amendment.
    pub async fn from_bytes(context: &Context<C>, stored: &[u8]) -> Result<Rc<Self>> {
        let (Preamble { version, suite, .. }, mut reader) = Preamble::open(stored, Kind::AuthorityPublicKey)?;
        if version == 1 {
            return Self::from_parts(context, suite, reader.rest(), &[]).await;
        }
        let (body, amendment) = (reader.bytes()?, reader.bytes()?);
        if amendment.is_empty() {
            return Err(reader.malformed(NEEDLESS_VERSION));
        }
        reader.finish()?;
        Self::from_parts(context, suite, body, amendment).await
    }

    /// The revision of a first key that this amendment makes. With no bytes, that is the first key itself.
    pub(crate) async fn from_parts(
        context: &Context<C>,
        suite: Suite,
        body: &[u8],
        amendment: &[u8],
    ) -> Result<Rc<Self>> {
        let fingerprint = Fingerprint::of_public_key(suite, body);
        let name = cache_name(&fingerprint, amendment);
        if let Some(known) = context.public_keys.recall(&name) {
            return Ok(known);
        }
        let first = Self::first(context, fingerprint, body).await?;
        if amendment.is_empty() {
            return Ok(first);
        }
        let (realm, amendment) = Amendment::read(&first.realm, &first.a.element, amendment)?;
        let (body, a, bases) = (first.body.clone(), first.a.clone(), first.bases.clone());
        Ok(context.public_keys.remember(name, Self { realm, body, a, bases, amendment: Some(amendment) }))
    }

    async fn first(context: &Context<C>, fingerprint: Fingerprint, body: &[u8]) -> Result<Rc<Self>> {
        let suite = fingerprint.suite;
        if let Some(known) = context.public_keys.recall(&fingerprint.digest) {
            return Ok(known);
        }
        let scheme = context.scheme(suite)?;
        let layout = scheme.public_layout();
        let mut reader = Reader::new(body, "public key");
        let schema = read_schema(&mut reader)?;
        let universe = undamaged(&reader, universe(suite.scheme, &layout, schema.as_ref()))?;
        let a = FixedTarget::new(read_target(&mut reader)?).into();
        let g1 = read_bases(&mut reader, &context.g1, layout.counts(Side::G1, universe.len())).await?;
        let g2 = read_bases(&mut reader, &context.g2, layout.counts(Side::G2, universe.len())).await?;
        reader.finish()?;
        let realm = Realm::new(fingerprint, schema, scheme);
        let bases = PublicBases { g1, g2, universe }.into();
        Ok(context
            .public_keys
            .remember(fingerprint.digest, Self { realm, body: body.into(), a, bases, amendment: None }))
    }

    /// Reads a stored authority or secret key, which is a public key and then a secret part. `read` gets the format version.
    ///
    /// The two are cached apart, so that a public key is counted once, however many keys there are under it.
    pub(crate) async fn with_secret_part<T: Cached>(
        context: &Context<C>,
        stored: &[u8],
        kind: Kind,
        read: impl AsyncFnOnce(&Self, u8, Reader<'_>) -> Result<T>,
    ) -> Result<(Rc<Self>, Rc<T>)> {
        let name = name_of_stored(stored);
        if let Some(known) = context.cache.recall::<SecretPart<T>>(&name)
            && let Some(public) = context.public_keys.recall(&known.public_key)
        {
            return Ok((public, known.secret.clone()));
        }
        let (Preamble { version, suite, .. }, mut reader) = Preamble::open(stored, kind)?;
        let (body, amendment) = (reader.bytes()?, if version > 1 { reader.bytes()? } else { &[] });
        let public = Self::from_parts(context, suite, body, amendment).await?;
        let secret = Rc::new(read(&public, version, reader).await?);
        context.cache.remember(
            name,
            SecretPart { public_key: cache_name(public.fingerprint(), amendment), secret: secret.clone() },
        );
        Ok((public, secret))
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self.version() {
            1 => seal_stored(Kind::AuthorityPublicKey, self.fingerprint().suite, |writer| _ = writer.raw(&self.body)),
            version => self.store_with(Kind::AuthorityPublicKey, version, |_| {}),
        }
    }

    /// The oldest format that can hold it.
    pub(crate) fn version(&self) -> u8 {
        if self.amendment.is_some() { 2 } else { 1 }
    }

    /// A stored form that starts with this key, as [`Self::with_secret_part`] reads it.
    pub(crate) fn store_with(&self, kind: Kind, version: u8, write_rest: impl FnOnce(&mut Writer)) -> Vec<u8> {
        Preamble { version, kind, suite: self.fingerprint().suite }.seal(|writer| {
            writer.bytes(&self.body);
            if version > 1 {
                writer.bytes(self.amendment.as_ref().map_or(&[], |amendment| &amendment.stored));
            }
            write_rest(writer);
        })
    }

    /// The suite and the id.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.realm.fingerprint
    }

    /// The fields that policies may name.
    pub fn schema(&self) -> Option<&Schema> {
        self.realm.schema.as_ref()
    }

    /// 0 for an authority's first key, and higher with each amendment.
    pub fn revision(&self) -> u32 {
        self.amendment.as_ref().map_or(0, |amendment| amendment.revision)
    }

    /// The clause that is ANDed into every policy, with `today` and `now` unresolved.
    pub fn clause(&self) -> Option<&Policy> {
        self.amendment.as_ref()?.clause.as_ref()
    }
}

/// Revisions share a digest, so it cannot name them: loading an old secret key would then drop a newer key's clause.
fn cache_name(fingerprint: &Fingerprint, amendment: &[u8]) -> Digest {
    match amendment {
        [] => fingerprint.digest,
        _ => Hash::new("abke v2 cached public key").part(&fingerprint.digest).part(amendment).finish(),
    }
}

impl<C: Curve> Cached for PublicKey<C> {
    fn weight(&self) -> usize {
        let PublicBases { g1, g2, universe } = &*self.bases;
        let tables = g1.common.len() * C::G1::TABLE_BYTES + g2.common.len() * C::G2::TABLE_BYTES + C::Gt::COMB_BYTES;
        let amendment = self.amendment.as_ref().map_or(0, Amendment::weight);
        self.realm.weight + self.body.len() + amendment + tables + attributes_weight(universe)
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
