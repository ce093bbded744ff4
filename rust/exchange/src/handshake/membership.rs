//! What a login asks of credentials beyond its policy: a pseudonym, and that none is revoked.

use std::rc::Rc;

use abke_curves::Curve;
use abke_wire::{Code, Digest, Error, Reader, Result, Writer};

use super::OfferedIssuer;
use crate::ase::{Ase, PublicKey};
use crate::limits::LISTS_IN_AN_OFFER;
use crate::program::ListInputs;
use crate::pseudonym::{Context, Scope};
use crate::revocation::RevocationList;
use crate::{Compiler, Credential, IssuerKey, Program};

/// Two of an offer's extensions.
#[derive(Clone, Default)]
pub struct Membership {
    /// The pseudonym that the client is to show.
    pub pseudonym: Option<Scope>,
    /// One for each revocable key that the offer names. In an offer they ascend strictly by key id.
    pub lists: Vec<Rc<RevocationList>>,
}

/// Why a credential cannot serve, whatever its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bar {
    Revoked,
    BadList,
    NoPseudonym,
}

impl Bar {
    pub(super) fn error(self, issuer: &str) -> Error {
        match self {
            Self::Revoked => Code::Revoked.error(format!("\"{issuer}\" has revoked this credential. Get a new one")),
            Self::BadList => Code::PeerMisbehaved
                .error(format!("The server's revocation list for \"{issuer}\" is missing, forged or lapsed")),
            Self::NoPseudonym => Code::NotSatisfied.error(format!(
                "The server asks for a pseudonym, and this credential from \"{issuer}\" has none. A delegate never does"
            )),
        }
    }
}

impl Membership {
    pub(super) fn write_lists(&self, writer: &mut Writer) {
        writer.list(&self.lists, |writer, list| list.write(writer));
    }

    pub(super) fn read_lists(reader: &mut Reader) -> Result<Vec<Rc<RevocationList>>> {
        reader.list(LISTS_IN_AN_OFFER, |reader| RevocationList::read(reader).map(Rc::new))
    }

    /// The part of an offer that its ordinary limit leaves out.
    pub(super) fn list_bytes(&self) -> usize {
        self.lists.iter().map(|list| list.length()).sum()
    }

    /// Whether it speaks only of these issuers and their keys, and of no key twice.
    pub(super) fn fits(&self, issuers: &[OfferedIssuer]) -> bool {
        self.pseudonym.iter().all(|scope| issuers.iter().any(|issuer| issuer.name == scope.issuer))
            && self.lists.iter().all(|list| issuers.iter().any(|issuer| issuer.key_ids.contains(list.key_id())))
            && self.lists.is_sorted_by(|a, b| a.key_id() < b.key_id())
    }

    /// Only a key's own list ever meets its credentials. A client cannot verify another, so a server could forge one,
    /// and search for the id with it.
    pub(super) fn list_of<C: Curve>(&self, key: &IssuerKey<C>) -> Option<&Rc<RevocationList>> {
        self.lists.iter().find(|list| list.key_id() == key.id())
    }

    pub(super) fn wants_pseudonym_of<C: Curve>(&self, key: &IssuerKey<C>) -> bool {
        self.pseudonym.as_ref().is_some_and(|scope| scope.issuer == key.name())
    }

    /// The bits that a credential under this key shows after those that the policy reads, ascending.
    pub(super) fn bits<C: Curve>(&self, key: &IssuerKey<C>) -> Vec<usize> {
        let y = key.pseudonym_bit().filter(|_| self.wants_pseudonym_of(key));
        let id = self.list_of(key).filter(|list| !list.is_empty()).map(|_| key.revocation_bits());
        y.into_iter().chain(id.into_iter().flatten()).collect()
    }

    /// The policy's program with those bits, and a group for each list of these keys that is not empty.
    pub(super) async fn extend<C: Curve>(
        &self,
        policy: Rc<Program>,
        keys: &[&IssuerKey<C>],
        compiler: &Compiler,
    ) -> Result<Rc<Program>> {
        let bits: Vec<_> = keys.iter().map(|key| self.bits(key)).collect();
        if bits.iter().all(Vec::is_empty) {
            return Ok(policy);
        }
        let mut lists = Vec::new();
        for (place, key) in keys.iter().enumerate() {
            if let Some(list) = self.list_of(key).filter(|list| !list.is_empty()) {
                let list = compiler.compile_list(list).await?;
                lists.push(ListInputs { list, place, first_bit: key.revocation_bits().start });
            }
        }
        Ok(Rc::new(policy.extended(&bits, &lists)))
    }

    /// The client's own check, at the offer's time. Its work does not depend on the credential's id.
    pub(super) fn bar<A: Ase>(&self, credential: &Credential<A>, now: i64) -> Option<Bar> {
        let (key, statement) = (&*credential.issuer, &credential.statement);
        let is_listed = match (self.list_of(key), statement.revocation_id) {
            (None, None) => Some(false),
            (Some(list), Some(id)) if list.is_signed_by(key) && !list.has_lapsed(now) => list.contains(id).ok(),
            _ => None,
        };
        match is_listed {
            None => Some(Bar::BadList),
            Some(true) => Some(Bar::Revoked),
            Some(false) => (self.wants_pseudonym_of(key) && !statement.has_pseudonym).then_some(Bar::NoPseudonym),
        }
    }

    /// What the pseudonym's proof is about, and the place of y among the bits, if this is the key that must show one.
    pub(super) fn context<'a, A: Ase>(
        &'a self,
        issuer: &IssuerKey<A::Curve>,
        shown: &PublicKey<A::Curve>,
        transcript: &'a Digest,
        keys: &'a [u8],
    ) -> Option<(Context<'a, <A::Curve as Curve>::G1>, usize)> {
        let scope = self.pseudonym.as_ref().filter(|_| self.wants_pseudonym_of(issuer))?;
        let (place, of_bits) = (issuer.pseudonym_place(shown.indices())?, &shown.elements[A::elements(0)..]);
        Some((Context { transcript, keys, scope, reserved: of_bits[0], y: of_bits[place] }, place))
    }
}
