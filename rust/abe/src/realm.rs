//! Which authority a key belongs to, and how that authority's policies are read.

use std::rc::Rc;

use abke_curves::Curve;
use abke_policy::{Policy, Schema};
use abke_wire::{Code, Digest, Hash, Reader, Result, Suite, Writer};

use crate::access::Access;
use crate::points::Points;
use crate::schemes::Scheme;
use crate::{Context, Header};

/// How a header names its authority: the start of H(public key).
pub type AuthorityId = [u8; 16];

/// All that binds a header to an authority.
#[derive(Clone, Copy)]
pub struct Fingerprint {
    /// The authority's curve, scheme and placement.
    pub suite: Suite,
    pub(crate) digest: Digest,
}

impl Fingerprint {
    pub(crate) fn of_public_key(suite: Suite, body: &[u8]) -> Self {
        Self { suite, digest: Hash::new("abke v1 authority").part(&suite.to_bytes()).part(body).finish() }
    }

    /// The authority's id.
    pub fn id(&self) -> AuthorityId {
        core::array::from_fn(|index| self.digest[index])
    }

    /// ctx, which every hash in a header under this policy takes.
    pub(crate) fn bind(&self, policy: &str) -> Digest {
        let mut hash = Hash::new("abke v1 header context");
        hash.part(&self.suite.to_bytes()).part(&self.digest).part(policy.as_bytes()).finish()
    }

    /// Refuses a header that names another authority, or this one under another suite.
    pub(crate) fn recognise(&self, suite: Suite, authority: &AuthorityId) -> Result<()> {
        if *authority != self.id() {
            let message = "The file was encrypted for another authority. Use a key from the one that `inspect` names";
            return Err(Code::WrongAuthority.error(message));
        }
        if suite != self.suite {
            return Err(Code::Malformed.error("The header is damaged: its curve or scheme is not its authority's"));
        }
        Ok(())
    }
}

/// What even a transform key knows of its authority.
pub struct Realm<C: Curve> {
    pub fingerprint: Fingerprint,
    pub schema: Option<Schema>,
    pub scheme: &'static dyn Scheme<C>,
    schema_digest: Digest,
    /// About how much memory the schema takes.
    pub weight: usize,
}

impl<C: Curve> Realm<C> {
    pub fn new(fingerprint: Fingerprint, schema: Option<Schema>, scheme: &'static dyn Scheme<C>) -> Rc<Self> {
        let stored = Writer::collect(|writer| write_schema(writer, schema.as_ref()));
        let schema_digest = Hash::new("abke v1 cached schema").part(&stored).finish();
        Rc::new(Self { fingerprint, schema, scheme, schema_digest, weight: 16 * stored.len() })
    }

    /// Compiles a caller's policy from a fresh parse of its canonical text, just as a reader of the header will.
    pub fn compile(&self, context: &Context<C>, text: &str, now: i64) -> Result<Rc<Access>> {
        self.compile_canonical(context, Policy::parse(text, self.schema.as_ref())?.resolve(now)?.text())
    }

    fn compile_canonical(&self, context: &Context<C>, text: &str) -> Result<Rc<Access>> {
        // Not by authority: a transform key may claim any authority beside a schema of its own making.
        let name = Hash::new("abke v1 cached policy").part(&self.schema_digest).part(text.as_bytes()).finish();
        match context.recall(&name) {
            Some(access) => Ok(access),
            None => Ok(context.remember(name, Access::compile(text, self.schema.as_ref(), self.weight)?)),
        }
    }

    /// The policy of a header that is this authority's, and has as many points as that policy needs.
    pub fn admit(&self, context: &Context<C>, header: &Header) -> Result<Rc<Access>> {
        self.fingerprint.recognise(header.suite, &header.authority)?;
        let access = self.compile_canonical(context, header.policy).map_err(Header::damaged_policy)?;
        if header.points.len() != Points::<C>::encoded_len(&self.scheme.header_shape(&access)) {
            return Err(header.point_reader().malformed("its length does not fit its policy"));
        }
        Ok(access)
    }
}

pub fn write_schema(writer: &mut Writer, schema: Option<&Schema>) {
    writer.option(schema, |writer, schema| schema.write(writer));
}

pub fn read_schema(reader: &mut Reader) -> Result<Option<Schema>> {
    let schema = reader.option(Schema::read);
    undamaged(reader, schema)
}

/// A failure in a stored object is damage, whatever it would be called in a caller's argument.
pub fn undamaged<T>(reader: &Reader, result: Result<T>) -> Result<T> {
    result.map_err(|error| if error.code == Code::Malformed { error } else { reader.malformed(&error.message) })
}
