//! Which authority a key belongs to, and how that authority's policies are read.

use std::rc::Rc;

use abke_curves::Curve;
use abke_policy::tree::{self, AccessTree};
use abke_policy::{Field, Policy, Schema};
use abke_wire::{Code, Digest, Hash, Reader, Result, Writer};

use crate::access::{Access, stored_additions};
use crate::context::Context;
use crate::fingerprint::Fingerprint;
use crate::header::{Header, Stanza, damaged_policy};
use crate::points::Points;
use crate::schemes::AbeScheme;

/// The memory that a field, or a value of an enum or a set, takes beside the text of its name.
const BYTES_BESIDE_A_NAME: usize = 128;

/// What every kind of key but a retrieval key knows of its authority: enough to read its policies, and no points.
pub struct Realm<C: Curve> {
    pub fingerprint: Fingerprint,
    /// The schema that the authority began with, which all its revisions share.
    pub first_schema: Option<Schema>,
    /// That schema, with the additions of this key's revision.
    pub schema: Option<Schema>,
    pub scheme: &'static dyn AbeScheme<C>,
    first_schema_digest: Digest,
    /// About how much memory the schemas take.
    pub weight: usize,
}

impl<C: Curve> Realm<C> {
    pub fn new(fingerprint: Fingerprint, schema: Option<Schema>, scheme: &'static dyn AbeScheme<C>) -> Rc<Self> {
        let stored = Writer::collect(|writer| write_schema(writer, schema.as_ref()));
        let first_schema_digest = Hash::new("abke v1 cached schema").part(&stored).finish();
        let weight = schema_weight(schema.as_ref());
        Rc::new(Self { fingerprint, first_schema: schema.clone(), schema, scheme, first_schema_digest, weight })
    }

    /// Another revision of this authority, given the stored form of all its additions.
    pub fn with_additions(&self, additions: &[u8]) -> Result<Rc<Self>> {
        let (first_schema, schema) = (self.first_schema.clone(), self.first_schema_with(additions)?);
        let weight = schema_weight(first_schema.as_ref()) + schema_weight(schema.as_ref());
        Ok(Rc::new(Self { first_schema, schema, weight, ..*self }))
    }

    /// The stored form of this revision's additions.
    pub fn additions(&self) -> Vec<u8> {
        stored_additions(self.schema.as_ref().and_then(Schema::additions).as_ref())
    }

    /// The first schema, unless this authority can have no additions.
    pub fn amendable_schema(&self) -> Result<&Schema> {
        let refusal =
            |cause: &str| Code::InvalidArgument.error(format!("No field or value can be added, since {cause}"));
        if self.scheme.public_layout().listed_in.is_some() {
            return Err(refusal("the authority's scheme lists every attribute in its public key"));
        }
        self.first_schema.as_ref().ok_or_else(|| refusal("the authority has no schema. It takes any name as it is"))
    }

    fn first_schema_with(&self, stored: &[u8]) -> Result<Option<Schema>> {
        if stored.is_empty() {
            return Ok(self.first_schema.clone());
        }
        let mut reader = Reader::new(stored, "list of added fields");
        let amended = Schema::read(&mut reader).and_then(|additions| {
            tree::check_schema(&additions)?;
            self.amendable_schema()?.amended(&additions)
        });
        let amended = undamaged(&reader, amended)?;
        if stored_additions(amended.additions().as_ref()) != stored {
            return Err(reader.malformed("it is not in its canonical form"));
        }
        Ok(Some(amended))
    }

    /// Compiles a caller's policy and the required clause from a fresh parse of their canonical text, under just the
    /// additions that they read, as a reader of the header will.
    pub fn compile(&self, context: &Context<C>, text: &str, clause: Option<&Policy>, now: i64) -> Result<Rc<Access>> {
        let mut policy = Policy::parse(text, self.schema.as_ref())?.resolve(now)?;
        let mut additions = None;
        if clause.is_some() || self.schema != self.first_schema {
            // The policy must be valid alone, or beside a clause `doctor or true` would admit every member of staff.
            AccessTree::compile(&policy)?;
            if let Some(clause) = clause {
                policy = policy.and(&clause.resolve(now)?)?;
            }
            additions = self.schema.as_ref().and_then(|schema| schema.additions_read_by(&policy));
        }
        self.compile_canonical(context, policy.text(), &stored_additions(additions.as_ref()))
    }

    /// Compiles under the first schema and these additions, never under this key's own.
    fn compile_canonical(&self, context: &Context<C>, text: &str, additions: &[u8]) -> Result<Rc<Access>> {
        // The name covers the schema, and not the authority's id. A stranger's transform key can claim any id beside a
        // false schema, and the policy that it compiles must not be served to that authority's real keys.
        let mut name = Hash::new("abke v1 cached policy");
        let name = name.part(&self.first_schema_digest).part(additions).part(text.as_bytes()).finish();
        // A small universe may have the same schema as the authority that cached the policy, and lists no addition.
        if !additions.is_empty() {
            self.amendable_schema()?;
        }
        if let Some(access) = context.cache.recall(&name) {
            return Ok(access);
        }
        let schema = self.first_schema_with(additions)?;
        Ok(context.cache.remember(name, Access::compile(text, schema.as_ref(), schema_weight(schema.as_ref()))?))
    }

    /// This authority's stanza of a header, if it has as many points as its policy needs.
    pub fn admit<'a>(&self, context: &Context<C>, header: &'a Header<'a>) -> Result<Admitted<'a>> {
        let stanza = header.stanza_of(&self.fingerprint)?;
        let access = self.compile_canonical(context, stanza.policy, stanza.additions).map_err(damaged_policy)?;
        if stanza.points.len() != Points::<C>::encoded_len(&self.scheme.header_shape(&access)) {
            return Err(stanza.point_reader().malformed("its length does not fit its policy"));
        }
        Ok(Admitted { header, stanza, access })
    }
}

/// A reader's own stanza in a header, and its policy.
pub struct Admitted<'a> {
    pub header: &'a Header<'a>,
    pub stanza: &'a Stanza<'a>,
    pub access: Rc<Access>,
}

fn schema_weight(schema: Option<&Schema>) -> usize {
    let weight = |name: &String| BYTES_BESIDE_A_NAME + name.len();
    let values = |field: &Field| field.kind.choices().map_or(0, |choices| choices.names().iter().map(weight).sum());
    schema.map_or(&[][..], Schema::fields).iter().map(|field| weight(&field.name) + values(field)).sum()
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
