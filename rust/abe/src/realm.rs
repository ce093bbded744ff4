//! Which authority a key belongs to, and how that authority's policies are read.

use std::rc::Rc;

use abke_curves::Curve;
use abke_policy::{Policy, Schema};
use abke_wire::{Code, Digest, Hash, Reader, Result, Writer};

use crate::access::Access;
use crate::context::Context;
use crate::fingerprint::Fingerprint;
use crate::header::Header;
use crate::points::Points;
use crate::schemes::AbeScheme;

/// The memory that a field, or a value of an enum or a set, takes beside the text of its name.
const BYTES_BESIDE_A_NAME: usize = 128;

/// What every kind of key but a retrieval key knows of its authority: enough to read its policies, and no points.
pub struct Realm<C: Curve> {
    pub fingerprint: Fingerprint,
    pub schema: Option<Schema>,
    pub scheme: &'static dyn AbeScheme<C>,
    schema_digest: Digest,
    /// About how much memory the schema takes.
    pub weight: usize,
}

impl<C: Curve> Realm<C> {
    pub fn new(fingerprint: Fingerprint, schema: Option<Schema>, scheme: &'static dyn AbeScheme<C>) -> Rc<Self> {
        let stored = Writer::collect(|writer| write_schema(writer, schema.as_ref()));
        let schema_digest = Hash::new("abke v1 cached schema").part(&stored).finish();
        let fields = schema.as_ref().map_or(&[][..], Schema::fields);
        let names = fields.iter().map(|field| 1 + field.kind.choices().map_or(0, |choices| choices.names().len()));
        let weight = stored.len() + BYTES_BESIDE_A_NAME * names.sum::<usize>();
        Rc::new(Self { fingerprint, schema, scheme, schema_digest, weight })
    }

    /// Compiles a caller's policy from a fresh parse of its canonical text, just as a reader of the header will.
    pub fn compile(&self, context: &Context<C>, text: &str, now: i64) -> Result<Rc<Access>> {
        self.compile_canonical(context, Policy::parse(text, self.schema.as_ref())?.resolve(now)?.text())
    }

    fn compile_canonical(&self, context: &Context<C>, text: &str) -> Result<Rc<Access>> {
        // The name covers the schema, and not the authority's id. A stranger's transform key can claim any id beside a
        // false schema, and the policy that it compiles must not be served to that authority's real keys.
        let name = Hash::new("abke v1 cached policy").part(&self.schema_digest).part(text.as_bytes()).finish();
        match context.cache.recall(&name) {
            Some(access) => Ok(access),
            None => Ok(context.cache.remember(name, Access::compile(text, self.schema.as_ref(), self.weight)?)),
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

/// Turns any error into `MALFORMED`: what is a bad argument from a caller is damage when it is found in a stored key.
pub fn undamaged<T>(reader: &Reader, result: Result<T>) -> Result<T> {
    result.map_err(|error| if error.code == Code::Malformed { error } else { reader.malformed(&error.message) })
}
