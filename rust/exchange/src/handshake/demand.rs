//! From a server's settings to what it asks of one visitor.

use std::collections::BTreeMap;
use std::rc::Rc;

use abke_curves::Curve;
use abke_policy::calendar::day_of;
use abke_policy::login::{self, Circuits};
use abke_wire::{Code, Error, Result};

use super::{Extensions, Offer, OfferedIssuer, Version};
use crate::ase::Ase;
use crate::limits::{KEYS_OF_AN_ISSUER, LOGIN_ISSUERS};
use crate::{Compiler, IssuerKey, Program};

/// The keys that a server accepts, in ascending order of name. Keys of one name are alternatives, and there is one
/// at least.
pub struct Issuers<C: Curve>(Vec<Vec<Rc<IssuerKey<C>>>>);

impl<C: Curve> Issuers<C> {
    /// Groups keys by name. A key that is listed twice counts once.
    pub fn new(keys: Vec<Rc<IssuerKey<C>>>) -> Result<Self> {
        let Some(suite) = keys.first().map(|key| key.master().suite()) else {
            return Err(Code::InvalidArgument.error("A server needs at least one issuer"));
        };
        let mut by_name = BTreeMap::<String, Vec<Rc<IssuerKey<C>>>>::new();
        for key in keys {
            let refuse = |cause| Code::InvalidArgument.error(format!("The issuer \"{}\" {cause}", key.name()));
            let alternatives = by_name.entry(key.name().to_owned()).or_default();
            if key.master().suite() != suite {
                return Err(refuse("has another scheme than the server's other issuers"));
            }
            if key.features().revocable {
                return Err(Code::UnsupportedVersion.error("A revocable key cannot serve a version 1 login"));
            }
            if alternatives.iter().any(|other| other.schema() != key.schema()) {
                return Err(refuse("is listed with two schemas. Keys of one name must have the same schema"));
            }
            if alternatives.iter().all(|other| other.id() != key.id()) {
                KEYS_OF_AN_ISSUER.check(alternatives.len() + 1)?;
                alternatives.push(key);
            }
        }
        Ok(Self(by_name.into_values().collect()))
    }
}

/// What a server asks of one visitor, and as whom.
pub struct Terms<'a> {
    /// The version that the connection has agreed on.
    pub version: Version,
    /// As the operator wrote it.
    pub policy: &'a str,
    /// What the policy may call.
    pub circuits: &'a Circuits,
    /// The origins that the server answers for.
    pub audiences: Vec<String>,
    /// See [`Extensions::pages`].
    pub pages: Vec<String>,
    /// In seconds since 1970.
    pub now: i64,
}

/// A key that an offer names.
pub(super) struct Acceptable<C: Curve> {
    pub(super) key: Rc<IssuerKey<C>>,
    /// The bits that a credential under this key must show, in ascending order.
    pub(super) indices: Rc<[usize]>,
}

/// An offer, with the keys and the program behind it.
pub struct Demand<C: Curve> {
    pub(super) offer: Offer,
    pub(super) issuers: Vec<Vec<Acceptable<C>>>,
    pub(super) program: Rc<Program>,
    pub(super) circuits: Circuits,
    pub(super) ambiguity: Option<Error>,
}

impl<C: Curve> Demand<C> {
    /// Resolves a policy at `now`, and compiles the resolved text, just as the client will.
    pub async fn new(Issuers(mut issuers): Issuers<C>, terms: Terms<'_>, compiler: &Compiler) -> Result<Self> {
        let Terms { version, policy, circuits, audiences, pages, now } = terms;
        let schemas: Vec<_> = issuers.iter().map(|keys| (keys[0].name(), keys[0].schema())).collect();
        let offered = login::offer(policy, &schemas, circuits, now)?;
        let suite = issuers[0][0].master().suite();
        issuers = offered.issuers.iter().map(|&needed| issuers[needed].clone()).collect();
        LOGIN_ISSUERS.check(issuers.len())?;

        let needed: Vec<_> = issuers.iter().map(|keys| &*keys[0]).collect();
        let program = compiler.compile(&offered.text, &needed, circuits, day_of(now)).await?;
        let describe = |keys: &Vec<Rc<IssuerKey<C>>>| OfferedIssuer {
            name: keys[0].name().to_owned(),
            key_ids: keys.iter().map(|key| *key.id()).collect(),
        };
        let offer = Offer {
            version,
            suite,
            audiences,
            issuers: issuers.iter().map(describe).collect(),
            policy: offered.text,
            circuits: offered.circuits,
            now,
            extensions: Extensions { pages, unknown: None },
        };
        let accept = |(keys, indices): (Vec<_>, &Vec<usize>)| {
            let indices = Rc::<[usize]>::from(&indices[..]);
            keys.into_iter().map(|key| Acceptable { key, indices: indices.clone() }).collect()
        };
        let issuers = issuers.into_iter().zip(program.indices()).map(accept).collect();
        Ok(Self { offer, issuers, program, circuits: circuits.clone(), ambiguity: offered.ambiguity })
    }

    /// What the client will be told.
    pub fn offer(&self) -> &Offer {
        &self.offer
    }

    /// The error for a bare word in the policy that was read as another issuer's field. The client is not told.
    pub fn ambiguity(&self) -> Option<Error> {
        self.ambiguity.clone()
    }

    /// What the client will have to evaluate.
    pub fn program(&self) -> &Rc<Program> {
        &self.program
    }

    /// Prepares the verification keys that a login will use.
    pub async fn warm<A: Ase<Curve = C>>(&self) -> Result<()> {
        for Acceptable { key, indices } in self.issuers.iter().flatten() {
            key.master().warm::<A>(indices).await?;
        }
        Ok(())
    }
}
