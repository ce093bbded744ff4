//! The client's choice between a key and a decline, once the visitor has approved an offer.

use std::rc::Rc;

use abke_curves::Scalar;
use abke_policy::login::{self, Circuits};
use abke_policy::shown;
use abke_wire::{Code, Data, Error, Result, Rng};
use zeroize::Zeroizing;

use super::membership::Bar;
use super::{Offer, OfferedIssuer};
use crate::ase::{Ase, Key, ScalarOf};
use crate::{Compiler, Credential, IssuerKey, Program};

/// Bounds the combinations that are tried. They multiply only if a holder has, under one link, several credentials
/// from each of several issuers.
const MAX_LINKED_SETS: usize = 256;

struct Held<A: Ase> {
    credential: Rc<Credential<A>>,
    randomiser: Zeroizing<ScalarOf<A>>,
    unlinked: Option<Key<A>>,
    bar: Option<Bar>,
}

impl<A: Ase> Held<A> {
    fn fits(&self, offer: &Offer, offered: &OfferedIssuer) -> bool {
        let issuer = &self.credential.issuer;
        offer.suite == A::SUITE && issuer.name() == offered.name && offered.key_ids.contains(issuer.id())
    }
}

/// A set of credentials that cannot serve, and the first of them that is barred, if one is.
struct Unmet<A: Ase> {
    credentials: Vec<Rc<Credential<A>>>,
    bar: Option<(usize, Bar)>,
}

/// The credentials that one login may use. Choosing consumes it, so nothing unlinked is shown twice.
pub struct Wallet<A: Ase>(Vec<Held<A>>);

/// Credentials that meet an offer, as unlinked keys of just the bits that its program reads.
pub struct Selection<A: Ase> {
    pub(super) program: Rc<Program>,
    pub(super) issuers: Vec<Rc<IssuerKey<A::Curve>>>,
    pub(super) keys: Vec<Key<A>>,
    /// What each key's signatures have yet to be multiplied by. Summing them first makes that one product.
    pub(super) randomisers: Zeroizing<Vec<ScalarOf<A>>>,
}

/// Why the client declines. Working out the words takes a time that depends on the values, so it is left for later.
pub struct Refusal(Box<dyn FnOnce() -> Error>);

impl Refusal {
    /// Call this only after the decline is sent.
    pub fn explain(self) -> Error {
        self.0()
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(Box::new(|| error))
    }
}

impl<A: Ase> Wallet<A> {
    /// Draws the login's randomisers.
    ///
    /// Keys that are linked by u must all take the same one. Others must not: two issuers who kept the z of their
    /// IBE keys would recognise the ratio between them.
    pub fn new(credentials: Vec<Rc<Credential<A>>>, rng: &mut Rng) -> Self {
        let common = Zeroizing::new(ScalarOf::<A>::random(rng));
        let mut randomiser = || if A::HAS_SERIAL { Zeroizing::new(Scalar::random(rng)) } else { common.clone() };
        Self(
            credentials
                .into_iter()
                .map(|credential| Held { credential, randomiser: randomiser(), unlinked: None, bar: None })
                .collect(),
        )
    }

    /// Unlinks every bit of every credential now, before it is known which will be needed.
    pub async fn unlink_ahead(&mut self) {
        for held in &mut self.0 {
            held.unlinked = Some(held.credential.key.unlink_elements(&held.randomiser).await);
        }
    }

    /// Compiles the offered policy, and runs every gate of it on each set of credentials that could serve. A set that is
    /// revoked gets the same work as any other.
    pub async fn choose(
        mut self,
        offer: &Offer,
        own: &Circuits,
        compiler: &Compiler,
    ) -> core::result::Result<Selection<A>, Refusal> {
        let circuits = offered_circuits(offer, own)?;
        let membership = &offer.extensions.membership;
        for held in self.0.iter_mut().filter(|held| offer.issuers.iter().any(|offered| held.fits(offer, offered))) {
            held.bar = membership.bar(&held.credential, offer.now);
        }
        let (mut chosen, mut unmet, mut unfit) = (None, Vec::new(), None);
        for set in self.sets(offer)? {
            let credentials: Vec<_> = set.iter().map(|held| held.credential.clone()).collect();
            let issuers: Vec<_> = credentials.iter().map(|credential| &*credential.issuer).collect();
            let bar = set.iter().enumerate().find_map(|(place, held)| Some((place, held.bar?)));
            match compiler.compile(&offer.policy, &issuers, &circuits, offer.today()).await {
                Ok(program) if is_met(&program, &credentials) & bar.is_none() => {
                    chosen = chosen.or(Some((set, program)))
                }
                Ok(_) => unmet.push(Unmet { credentials, bar }),
                Err(error) => unfit = Some(error),
            }
        }
        match (chosen, unfit) {
            (Some((set, program)), _) => {
                let keys: Vec<_> = set.iter().map(|held| &*held.credential.issuer).collect();
                Ok(select(&set, membership.extend(program, &keys, compiler).await?).await?)
            }
            (None, Some(error)) if unmet.is_empty() => Err(lacking_circuit(offer, own).unwrap_or(error).into()),
            (None, _) => {
                let offer = offer.clone();
                Err(Refusal(Box::new(move || explain(&offer, &unmet, &circuits))))
            }
        }
    }

    /// Each way to take one credential of each offered issuer, all with the same link.
    fn sets(&self, offer: &Offer) -> Result<Vec<Vec<&Held<A>>>> {
        let mut sets = vec![Vec::<&Held<A>>::new()];
        for (place, offered) in offer.issuers.iter().enumerate() {
            let fitting: Vec<_> = self.0.iter().filter(|held| held.fits(offer, offered)).collect();
            if fitting.is_empty() {
                let message =
                    format!("The server needs a credential from \"{}\", under a key that it accepts", offered.name);
                return Err(Code::WrongAuthority.error(message));
            }
            let link = |held: &Held<A>| held.credential.statement.link;
            let extended = sets.iter().flat_map(|set| {
                let joins =
                    |held: &&&Held<A>| set.iter().all(|other| link(other).is_some() && link(other) == link(held));
                fitting.iter().filter(joins).map(|&held| [&set[..], &[held]].concat())
            });
            sets = extended.take(if place == 0 { usize::MAX } else { MAX_LINKED_SETS }).collect();
        }
        if sets.is_empty() {
            let message =
                "The policy spans issuers, and needs credentials that were issued with one link and not delegated";
            return Err(Code::NotSatisfied.error(message));
        }
        Ok(sets)
    }
}

/// The client's own copies of the circuits that the offer names, and no others.
///
/// The visitor is not shown that list, so lacking one of them must matter only if the policy calls it.
fn offered_circuits(offer: &Offer, own: &Circuits) -> Result<Circuits> {
    let mut circuits = Circuits::default();
    for (name, circuit) in own.iter() {
        if offer.circuits.iter().any(|(offered, digest)| offered == name && *digest == circuit.digest()) {
            circuits.insert(name, circuit.clone())?;
        }
    }
    Ok(circuits)
}

/// Why a policy did not compile, if a circuit is the cause.
fn lacking_circuit(offer: &Offer, own: &Circuits) -> Option<Error> {
    let (name, _) = offer.circuits.iter().find(|(name, digest)| own.digest(name) != Some(*digest))?;
    let cause = match own.get(name) {
        Some(_) => "and the server's differs from the one in the circuits option",
        None => "which is not in the circuits option",
    };
    Some(Code::PolicyInvalid.error(format!("The policy calls the circuit {}, {cause}", shown(name))))
}

fn is_met<A: Ase>(program: &Program, credentials: &[Rc<Credential<A>>]) -> bool {
    let holds = credentials.iter().zip(&program.fields).map(|(credential, fields)| credential.holds(fields));
    holds.fold(true, |all, holds| all & holds) & program.run(&|place, index| credentials[place].bit(index))
}

async fn select<A: Ase>(set: &[&Held<A>], program: Rc<Program>) -> Result<Selection<A>> {
    let mut keys = Vec::new();
    for (held, indices) in set.iter().zip(program.indices()) {
        let key = held.unlinked.as_ref().unwrap_or(&held.credential.key).project(indices);
        let key = key.ok_or_else(|| Code::Internal.error("A chosen credential lacks a bit"))?;
        keys.push(if held.unlinked.is_some() { key } else { key.unlink_elements(&held.randomiser).await });
    }
    let issuers = set.iter().map(|held| held.credential.issuer.clone()).collect();
    Ok(Selection {
        program,
        issuers,
        keys,
        randomisers: Zeroizing::new(set.iter().map(|held| *held.randomiser).collect()),
    })
}

/// Why no set of credentials met the policy, told of the one that comes nearest: unexpired, not barred, and lasting longest.
///
/// The costly part, listing the conditions that do not hold, is done for an expired credential too. Otherwise the time
/// until the caller hears would tell the two reasons apart.
fn explain<A: Ase>(offer: &Offer, sets: &[Unmet<A>], circuits: &Circuits) -> Error {
    let nearness = |set: &&Unmet<A>| {
        let expiry = set.credentials.iter().map(|credential| credential.statement.expires).min();
        (expiry >= Some(offer.today()), set.bar.is_none(), expiry)
    };
    let (set, bar) = sets.iter().max_by_key(nearness).map_or((&[][..], None), |set| (&set.credentials[..], set.bar));
    let issuers: Vec<_> =
        set.iter().map(|held| (held.issuer.name(), held.issuer.schema(), &held.statement.values)).collect();
    let missing = login::missing(&offer.policy, &issuers, circuits);
    let is_delegated = set.iter().any(|credential| credential.fields.contains(&false));
    let expired = set.iter().find(|credential| credential.statement.expires < offer.today());
    let (code, mut message) = match (expired, bar) {
        (Some(expired), _) => {
            let (name, day) = (expired.issuer.name(), expired.statement.expiry_text());
            (Code::Expired, format!("The credential from \"{name}\" expired after {day}. Get a new one"))
        }
        (None, Some((place, bar))) => {
            let Error { code, message, .. } = bar.error(set[place].issuer.name());
            (code, message)
        }
        (None, None) if is_delegated && missing.is_empty() => {
            (Code::NotSatisfied, "The server's policy reads a field that this credential was delegated without".into())
        }
        (None, None) => (Code::NotSatisfied, "The credential does not meet the server's policy".into()),
    };
    if !missing.is_empty() {
        message = format!("{message}. It lacks: {}", missing.join("; "));
    }
    code.error(message).with("missing", Data::list(missing))
}
