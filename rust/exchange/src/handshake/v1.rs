//! How version 1 ends, on both sides. The client commits to its labels, the server opens its seed, and the client
//! reveals the labels if the challenge was the honest one for that seed.

use abke_wire::{Code, Digest, Hash, Result, Rng};
use zeroize::Zeroizing;

use super::client::Evaluated;
use super::conversation::{Conversation, Step, sealed_length};
use super::{Flight, Garbled, SessionSecrets};
use crate::ase::Ase;
use crate::batch::all_equal;

const NONCE_BYTES: usize = 32;

/// `transcript` ends with the challenge. With it inside, a commitment is of no use in any other login.
pub(super) fn commitment(transcript: &Digest, labels: &[u8], nonce: &[u8]) -> Digest {
    Hash::new("abke v1 commitment").part(transcript).part(labels).part(nonce).finish()
}

/// The client has sent its commitment.
pub struct ExpectOpen<A: Ase> {
    pub(super) evaluated: Evaluated<A>,
    nonce: [u8; NONCE_BYTES],
}

impl<A: Ase> ExpectOpen<A> {
    /// Commits to whatever came out of the challenge.
    pub(super) fn commit(mut evaluated: Evaluated<A>, rng: &mut Rng) -> Result<(Self, Flight)> {
        let (conversation, nonce) = (&mut evaluated.login.conversation, rng.bytes());
        let commitment = commitment(&conversation.transcript(), &evaluated.labels, &nonce);
        let message = conversation.seal(Step::Commit, &commitment)?;
        Ok((Self { evaluated, nonce }, Flight { message, max_next_bytes: sealed_length(32) }))
    }

    /// Opens the commitment, if the seed shows that the challenge was honest. Labels from any other could spell out
    /// the client's bits.
    pub async fn reveal(self, message: &[u8]) -> Result<(ExpectAccept, Flight)> {
        let Self { mut evaluated, nonce } = self;
        let seed = evaluated.login.conversation.open_array(Step::Open, message)?;
        let honest = evaluated.rebuild(&seed).await?;
        if !all_equal(&evaluated.labels, &honest.true_labels()) {
            return Err(Code::NotSatisfied.error("The credential does not meet the server's policy"));
        }
        let mut conversation = evaluated.login.conversation;
        let message = conversation.seal(Step::Reveal, &[&evaluated.labels[..], &nonce].concat())?;
        Ok((ExpectAccept { conversation }, Flight { message, max_next_bytes: sealed_length(32) }))
    }
}

/// The client has revealed its labels.
pub struct ExpectAccept {
    conversation: Conversation,
}

impl ExpectAccept {
    /// Ends the login, if the server confirms the same transcript.
    pub fn confirm(mut self, message: &[u8]) -> Result<SessionSecrets> {
        let expected = self.conversation.confirmation();
        if !all_equal(&self.conversation.open(Step::Accept, message)?, &expected) {
            return Err(Code::PeerMisbehaved.error("The server's key confirmation is wrong"));
        }
        Ok(self.conversation.into_secrets())
    }
}

/// The server has sent its challenge.
#[cfg_attr(feature = "fuzzing", derive(Clone))]
pub struct ExpectCommit {
    pub(super) conversation: Conversation,
    seed: Zeroizing<[u8; 32]>,
    true_labels: Zeroizing<Vec<u8>>,
}

impl ExpectCommit {
    pub(super) fn new(conversation: Conversation, garbled: Garbled) -> Self {
        Self { conversation, true_labels: garbled.true_labels(), seed: garbled.seed }
    }

    /// Takes the one commitment, and gives away the seed. From here on anyone can compute the true labels.
    pub fn open(self, message: &[u8]) -> Result<(ExpectReveal, Flight)> {
        let Self { mut conversation, seed, true_labels } = self;
        let transcript = conversation.transcript();
        let commitment = conversation.open_array(Step::Commit, message)?;
        let message = conversation.seal(Step::Open, &*seed)?;
        let flight = Flight { message, max_next_bytes: sealed_length(true_labels.len() + NONCE_BYTES) };
        Ok((ExpectReveal { conversation, transcript, commitment, true_labels }, flight))
    }
}

/// The server has sent its seed.
pub struct ExpectReveal {
    pub(super) conversation: Conversation,
    /// The transcript as it was before the commitment, which the commitment covers.
    transcript: Digest,
    commitment: Digest,
    true_labels: Zeroizing<Vec<u8>>,
}

impl ExpectReveal {
    /// Ends the login, if the commitment was to the true labels. Returns the accept message too.
    pub fn accept(mut self, message: &[u8]) -> Result<(SessionSecrets, Vec<u8>)> {
        let body = self.conversation.open(Step::Reveal, message)?;
        let (labels, nonce) = body.split_at(body.len().saturating_sub(NONCE_BYTES));
        if !all_equal(&commitment(&self.transcript, labels, nonce), &self.commitment) {
            return Err(Code::PeerMisbehaved.error("The visitor revealed something other than it had committed to"));
        }
        if !all_equal(labels, &self.true_labels) {
            return Err(super::unproven());
        }
        let message = self.conversation.seal(Step::Accept, &self.conversation.confirmation())?;
        Ok((self.conversation.into_secrets(), message))
    }
}
