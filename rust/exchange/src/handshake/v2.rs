//! How version 2 ends, on both sides. The challenge carries its own seed, sealed under the true labels, and the client
//! shows that it has read it. This is the conditional verification of Ganesh, Kondi, Patra and Sarkar (PKC 2018).

use abke_wire::{Digest, Hash, Result};
use zeroize::Zeroizing;

use super::SessionSecrets;
use super::challenge::{Seed, mask_seed};
use super::client::Evaluated;
use super::conversation::{Conversation, Step};
use crate::ase::Ase;
use crate::batch::all_equal;

/// `transcript` ends with the challenge. With it inside, a proof is of no use in any other login.
pub(super) fn proof(transcript: &Digest, seed: &Seed) -> Digest {
    Hash::new("abke v2 finish").part(transcript).part(seed).finish()
}

/// The client's last step: its secrets and the finish message, if the challenge was honest.
///
/// When a server spoils one label, the seed that comes out depends on a bit. So that seed is a secret: the challenge is
/// rebuilt from whatever it is, with no branch on it, and there is one way to fail.
pub(super) async fn finish<A: Ase>(evaluated: Evaluated<A>, sealed: &Seed) -> Result<(SessionSecrets, Vec<u8>)> {
    let seed = mask_seed(&evaluated.transcript, &evaluated.labels, sealed);
    evaluated.rebuild(&seed).await?;
    let mut conversation = evaluated.login.conversation;
    let message = conversation.seal(Step::Finish, &proof(&conversation.transcript(), &seed))?;
    Ok((conversation.into_secrets(), message))
}

/// The server has sent its challenge.
#[cfg_attr(feature = "fuzzing", derive(Clone))]
pub struct ExpectFinish {
    pub(super) conversation: Conversation,
    expected: Zeroizing<Digest>,
}

impl ExpectFinish {
    pub(super) fn new(conversation: Conversation, seed: &Seed) -> Self {
        Self { expected: Zeroizing::new(proof(&conversation.transcript(), seed)), conversation }
    }

    /// Takes the one finish, and ends the login if the client has read the seed.
    pub fn accept(mut self, message: &[u8]) -> Result<SessionSecrets> {
        if !all_equal(&self.conversation.open(Step::Finish, message)?, &*self.expected) {
            return Err(super::unproven());
        }
        Ok(self.conversation.into_secrets())
    }
}
