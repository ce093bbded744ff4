//! What a revision of an authority adds to its first key, under a signature.
//!
//! The id covers the first key alone. So without the signature, anyone could hand writers a key with the trusted id, a
//! high revision and no clause. It is Schnorr's under A = e(g, h)^α, in GT, since α in G1 or G2 opens every file.

use std::rc::Rc;

use abke_curves::{Curve, Group, Scalar, Target};
use abke_policy::tree::{self, AccessTree};
use abke_policy::{Policy, Schema};
use abke_wire::{Code, Data, Hash, Reader, Result, Rng, Writer};
use zeroize::Zeroizing;

use crate::access::stored_additions;
use crate::fingerprint::Fingerprint;
use crate::points::read_scalar;
use crate::realm::{Realm, undamaged};

/// The largest whole number that any option takes.
const LAST_REVISION: u32 = i32::MAX as u32;

/// What a caller asks of the next revision. What is `None` stays as it is.
#[derive(Default)]
pub struct Changes<'a> {
    /// A schema of the new fields, and of the new values of enums and sets.
    pub add: Option<&'a Data>,
    /// The new required clause, or `Some(None)` to have none.
    pub clause: Option<Option<&'a str>>,
    /// Its number, which is otherwise the next.
    pub revision: Option<i64>,
}

impl Changes<'_> {
    /// The terms of the revision that follows `current`: its number, all additions so far, and its clause.
    pub(crate) fn apply<C: Curve>(&self, realm: &Realm<C>, current: Option<&Amendment>, now: i64) -> Result<Vec<u8>> {
        let least = current.map_or(0, |current| current.revision) + 1;
        let revision = u32::try_from(self.revision.unwrap_or(least.into())).ok();
        let revision = revision.filter(|revision| (least..=LAST_REVISION).contains(revision)).ok_or_else(|| {
            Code::InvalidArgument.error(format!("revision must be above {}, and at most {LAST_REVISION}", least - 1))
        })?;

        let mut schema = realm.schema.clone();
        if let Some(add) = self.add {
            realm.amendable_schema()?;
            schema = schema.map(|schema| schema.amended_from_data(add)).transpose()?;
            schema.as_ref().map(tree::check_schema).transpose()?;
        }
        let clause = match self.clause {
            Some(Some(text)) => {
                let clause = Policy::parse(text, schema.as_ref())?;
                AccessTree::compile(&clause.resolve(now)?)?;
                Some(clause)
            }
            Some(None) => None,
            None => current.and_then(|current| current.clause.clone()),
        };
        let additions = stored_additions(schema.as_ref().and_then(Schema::additions).as_ref());
        Ok(Writer::collect(|writer| {
            writer.u32(revision).bytes(&additions).option(clause, |writer, clause| _ = writer.text(clause.text()));
        }))
    }
}

/// An amendment whose signature has been checked.
pub struct Amendment {
    pub revision: u32,
    pub clause: Option<Policy>,
    /// `terms ‖ c ‖ k + c·α`.
    pub stored: Vec<u8>,
}

impl Amendment {
    /// The stored form of these terms.
    pub fn sign<C: Curve>(signer: &Fingerprint, a: &C::Gt, alpha: &C::Scalar, terms: &[u8], rng: &mut Rng) -> Vec<u8> {
        let message = message(signer, terms);
        // A nonce from α and the revision alone would repeat on a fork, and the two signatures would give α away.
        let mut nonce = Hash::new("abke v2 amendment nonce");
        nonce.part(&Zeroizing::new(alpha.to_bytes())[..]).part(&message).part(&*Zeroizing::new(rng.bytes::<32>()));
        let k = Zeroizing::new(C::Scalar::random(&mut nonce.stream()));
        let c = challenge::<C>(a, &base::<C>().pow(&k), &message);
        [terms, &c.to_bytes()[..], &(*k + c * *alpha).to_bytes()[..]].concat()
    }

    /// Checks the signature before it reads any of the terms, and gives the revision's realm too.
    pub fn read<C: Curve>(first: &Realm<C>, a: &C::Gt, stored: &[u8]) -> Result<(Rc<Realm<C>>, Self)> {
        let mut reader = Reader::new(stored, "key's amendment");
        let (revision, additions, clause) = (reader.u32()?, reader.bytes()?, reader.option(Reader::text)?);
        let message = message(&first.fingerprint, &stored[..stored.len() - reader.rest().len()]);
        let (c, response): (C::Scalar, _) = (read_scalar(&mut reader)?, read_scalar(&mut reader)?);
        reader.clone().finish()?;
        if challenge::<C>(a, &(base::<C>().pow(&response) / a.pow(&c)), &message) != c {
            let cause = "The key's amendment is forged or damaged: its authority did not sign it";
            return Err(Code::Malformed.error(format!("{cause}. Get the key again from the authority")));
        }

        if !(1..=LAST_REVISION).contains(&revision) {
            return Err(reader.malformed("its revision is out of range"));
        }
        let realm = first.with_additions(additions)?;
        let parsed = clause.map(|text| Policy::parse_stored(text, realm.schema.as_ref())).transpose();
        let parsed = undamaged(&reader, parsed)?;
        if parsed.as_ref().map(Policy::text) != clause {
            return Err(reader.malformed("its clause is not in its canonical form"));
        }
        Ok((realm, Self { revision, clause: parsed, stored: stored.to_vec() }))
    }

    /// About how much memory it takes.
    pub fn weight(&self) -> usize {
        self.stored.len() + self.clause.as_ref().map_or(0, |clause| 32 * clause.text().len())
    }
}

fn message(signer: &Fingerprint, terms: &[u8]) -> Vec<u8> {
    [&signer.suite.to_bytes()[..], &signer.digest, terms].concat()
}

/// e(g, h).
fn base<C: Curve>() -> C::Gt {
    C::pairing_product(&[(C::G1::generator(), &C::prepare(&[C::G2::generator()])[0])])
}

fn challenge<C: Curve>(a: &C::Gt, commitment: &C::Gt, message: &[u8]) -> C::Scalar {
    let mut hash = Hash::new("abke v2 amendment challenge");
    C::Scalar::random(&mut hash.part(&a.encode()).part(&commitment.encode()).part(message).stream())
}
