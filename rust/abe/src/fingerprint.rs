//! How keys and headers name their authority.

use abke_wire::{Code, Digest, Hash, Result, Suite};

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

    /// ctx, a hash of the authority and the policy. Every hash in a header takes it, so no part fits another header.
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
