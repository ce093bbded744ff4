//! How keys and headers name their authority.

use abke_wire::{Code, Digest, Error, Hash, Result, Suite};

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

    /// Refuses a header that names another authority, or this one under another suite.
    pub(crate) fn recognise(&self, suite: [u8; 3], authority: &AuthorityId) -> Result<()> {
        if *authority != self.id() {
            return Err(wrong_authority());
        }
        if suite != self.suite.to_bytes() {
            return Err(Code::Malformed.error("The header is damaged: its curve or scheme is not its authority's"));
        }
        Ok(())
    }

    /// ctx, a hash of the authority and the policy. Every hash in a header takes it, so no part fits another header.
    pub(crate) fn bind(&self, policy: &str) -> Digest {
        self.context_hash("abke v1 header context", policy).finish()
    }

    /// ctx in a header of version 2. It covers the list of all recipients, so that a stanza is no header by itself.
    pub(crate) fn bind_among(&self, policy: &str, additions: &[u8], roster: &[u8]) -> Digest {
        self.context_hash("abke v2 header context", policy).part(additions).part(roster).finish()
    }

    fn context_hash(&self, domain: &'static str, policy: &str) -> Hash {
        let mut hash = Hash::new(domain);
        hash.part(&self.suite.to_bytes()).part(&self.digest).part(policy.as_bytes());
        hash
    }
}

pub fn wrong_authority() -> Error {
    Code::WrongAuthority.error("The file was encrypted for another authority. Use a key from one that `inspect` names")
}
