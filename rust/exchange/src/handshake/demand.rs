//! From a server's settings to what it asks of one visitor.

use std::collections::BTreeMap;
use std::rc::Rc;

use abke_curves::Curve;
use abke_policy::calendar::day_of;
use abke_policy::login::{self, Circuits};
use abke_wire::{Code, Error, Result};

use super::{Extensions, Membership, Offer, OfferedIssuer, Version};
use crate::ase::Ase;
use crate::limits::{KEYS_OF_AN_ISSUER, LOGIN_ISSUERS};
use crate::pseudonym::Scope;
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

    /// The place of the issuer that is to give this pseudonym, if it is trusted and has a key that can.
    pub fn place_for(&self, Scope { issuer, .. }: &Scope) -> Result<usize> {
        let refuse = |cause| {
            Err(Code::InvalidArgument.error(format!("A pseudonym from \"{issuer}\" is asked for, but {cause}")))
        };
        match self.0.iter().position(|keys| keys[0].name() == issuer) {
            None => refuse("that is not one of the server's issuers"),
            Some(place) if self.0[place].iter().any(|key| key.features().pseudonyms) => Ok(place),
            Some(_) => refuse("none of its keys was made with { pseudonyms: true }, which needs the \"elh\" scheme"),
        }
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
    /// The pseudonym to ask for, and the lists that the server has verified, in any order.
    pub membership: Membership,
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
    /// Why the offer cannot be made. The terms can still be checked and costed.
    pub(super) shortfall: Option<Error>,
}

/// Keeps the keys and the lists that can serve this login. If an issuer would have no key, it gives the error for that.
///
/// Version 1 carries no list, so it gets no revocable key: a revoked holder would just speak version 1.
fn narrow<C: Curve>(
    issuers: &mut [Vec<Rc<IssuerKey<C>>>],
    membership: &mut Membership,
    version: Version,
    now: i64,
) -> Option<Error> {
    let too_old = || {
        Code::UnsupportedVersion
            .error("This login needs a pseudonym or a revocation list, and the client's abke is too old for those")
    };
    let mut shortfall = (version == Version::V1 && membership.pseudonym.is_some()).then(too_old);
    membership.lists.retain(|list| version != Version::V1 && !list.has_lapsed(now));
    for keys in issuers.iter_mut() {
        keys.retain(|key| key.features().pseudonyms || !membership.wants_pseudonym_of(key));
        let can_serve = |key: &Rc<IssuerKey<C>>| !key.features().revocable || membership.list_of(key).is_some();
        if keys.iter().any(can_serve) {
            keys.retain(can_serve);
        } else if version == Version::V1 {
            shortfall = Some(too_old());
        } else {
            shortfall =
                Some(Code::Busy.error(format!("No key of \"{}\" has a current revocation list", keys[0].name())));
        }
    }
    membership.lists = issuers.iter().flatten().filter_map(|key| membership.list_of(key).cloned()).collect();
    membership.lists.sort_by_key(|list| *list.key_id());
    shortfall
}

impl<C: Curve> Demand<C> {
    /// Resolves a policy at `now`, and compiles the resolved text, just as the client will.
    pub async fn new(issuers: Issuers<C>, terms: Terms<'_>, compiler: &Compiler) -> Result<Self> {
        let Terms { version, policy, circuits, audiences, pages, mut membership, now } = terms;
        let gives_pseudonym = membership.pseudonym.as_ref().map(|scope| issuers.place_for(scope)).transpose()?;
        let Issuers(mut issuers) = issuers;
        let schemas: Vec<_> = issuers.iter().map(|keys| (keys[0].name(), keys[0].schema())).collect();
        let offered = login::offer_with(policy, &schemas, gives_pseudonym, circuits, now)?;
        let suite = issuers[0][0].master().suite();
        issuers = offered.issuers.iter().map(|&needed| issuers[needed].clone()).collect();
        LOGIN_ISSUERS.check(issuers.len())?;
        let shortfall = narrow(&mut issuers, &mut membership, version, now);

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
            extensions: Extensions { pages, membership, unknown: None },
        };
        let accept = |(keys, read): (Vec<Rc<IssuerKey<C>>>, &Vec<usize>)| {
            let indices = |key: &IssuerKey<C>| [&read[..], &offer.extensions.membership.bits(key)].concat().into();
            keys.into_iter().map(|key| Acceptable { indices: indices(&key), key }).collect()
        };
        let issuers = issuers.into_iter().zip(program.indices()).map(accept).collect();
        Ok(Self { offer, issuers, program, circuits: circuits.clone(), ambiguity: offered.ambiguity, shortfall })
    }

    /// What the client will be told.
    pub fn offer(&self) -> &Offer {
        &self.offer
    }

    /// The error for a bare word in the policy that was read as another issuer's field. The client is not told.
    pub fn ambiguity(&self) -> Option<Error> {
        self.ambiguity.clone()
    }

    /// What a client will have to evaluate if it shows the first key of each issuer.
    pub async fn program(&self, compiler: &Compiler) -> Result<Rc<Program>> {
        let keys: Vec<_> = self.issuers.iter().map(|keys| &*keys[0].key).collect();
        self.offer.extensions.membership.extend(self.program.clone(), &keys, compiler).await
    }

    /// Prepares the verification keys that a login will use.
    pub async fn warm<A: Ase<Curve = C>>(&self) -> Result<()> {
        for Acceptable { key, indices } in self.issuers.iter().flatten() {
            key.master().warm::<A>(indices).await?;
        }
        Ok(())
    }
}
