//! The client's states.

use std::rc::Rc;

use abke_wire::{Code, Digest, Reader, Result, Rng, Writer};
use zeroize::Zeroizing;

use super::agreement::ClientShare;
use super::challenge::{self, Garbled, NONCE_BYTES};
use super::conversation::{Conversation, Step, sealed_length};
use super::{Flight, Offer, Selection, SessionSecrets, blame_peer, offer};
use crate::ase::{Ase, Key, Shared};
use crate::batch::all_equal;
use crate::identity::Signature;
use crate::limits::OFFER_BYTES;
use crate::{IssuerKey, Program, ServerKey};

/// How far the server's clock may be from ours. A server that could pick the day could search for a credential's expiry.
const MAX_CLOCK_SKEW_SECONDS: u64 = 600;

/// The hello is sent.
pub struct ExpectOffer {
    pub(super) share: ClientShare,
    pinned: Option<ServerKey>,
}

impl ExpectOffer {
    /// Starts a login. With a `pinned` key, only an offer that it has signed will do.
    pub fn hello(pinned: Option<ServerKey>, rng: &mut Rng) -> (Self, Flight) {
        let share = ClientShare::new(rng);
        let flight = Flight { message: share.hello.clone(), max_next_bytes: OFFER_BYTES.max };
        (Self { share, pinned }, flight)
    }

    /// Reads the offer of the server at `audience`. It looks at no credential, so its outcome shows nothing of them.
    pub fn read_offer(self, message: &[u8], audience: &str, now: i64) -> Result<Offered> {
        let mut reader = Reader::new(message, "offer");
        let mut conversation = self.share.agree(&mut reader).map_err(blame_peer)?;
        let transcript = conversation.transcript();
        let body = conversation.open(Step::Offer, reader.rest())?;
        let (offer, signed, signature) = parse_offer(&body).map_err(blame_peer)?;

        let digest = offer::signed_digest(&transcript, signed);
        if self.pinned.is_some_and(|key| !signature.is_some_and(|signature| key.has_signed(&digest, &signature))) {
            return Err(Code::PeerMisbehaved.error("The server did not prove that it holds the pinned serverKey"));
        }
        if !offer.audiences.iter().any(|offered| offered == audience) {
            let message = format!("The server does not answer for {audience}. Check the URL and the server's audience");
            return Err(Code::PeerMisbehaved.error(message));
        }
        if offer.now.abs_diff(now) > MAX_CLOCK_SKEW_SECONDS {
            let message = "The server's clock is more than ten minutes from this device's. Check the time on both";
            return Err(Code::PeerMisbehaved.error(message));
        }
        Ok(Offered { conversation, offer })
    }
}

/// The offer, its bytes, and the signature on them.
fn parse_offer(body: &[u8]) -> Result<(Offer, &[u8], Option<Signature>)> {
    let mut reader = Reader::new(body, "offer");
    let offer = Offer::read(&mut reader)?;
    let signed = &body[..body.len() - reader.rest().len()];
    let signature = reader.option(Reader::array)?;
    reader.finish().map(|()| (offer, signed, signature))
}

/// The offer is from the server that was dialled. The visitor has yet to agree to it.
pub struct Offered {
    pub(super) conversation: Conversation,
    pub(super) offer: Offer,
}

impl Offered {
    /// What the server asks.
    pub fn offer(&self) -> &Offer {
        &self.offer
    }

    /// The one refusal, whatever its reason.
    pub fn decline(mut self) -> Result<Vec<u8>> {
        self.conversation.seal(Step::Decline, &[])
    }

    /// Shows the selected keys.
    pub fn present<A: Ase>(self, selection: Selection<A>) -> Result<(ExpectChallenge<A>, Flight)> {
        let (mut conversation, Selection { program, issuers, keys }) = (self.conversation, selection);
        let mut body = Writer::new();
        body.count(keys.len());
        for (issuer, key) in issuers.iter().zip(&keys) {
            key.public().write(body.raw(issuer.id()));
        }
        let message = conversation.seal(Step::Key, &body.finish())?;
        let flight = Flight { message, max_next_bytes: sealed_length(challenge::length::<A>(&program)) };
        Ok((ExpectChallenge { conversation, program, issuers, keys }, flight))
    }
}

/// The keys are sent. From here until the opening verifies, nothing that the client does may depend on its bits.
pub struct ExpectChallenge<A: Ase> {
    pub(super) conversation: Conversation,
    pub(super) program: Rc<Program>,
    issuers: Vec<Rc<IssuerKey<A::Curve>>>,
    pub(super) keys: Vec<Key<A>>,
}

impl<A: Ase> ExpectChallenge<A> {
    /// Evaluates the challenge, and commits to whatever comes out.
    pub async fn commit(mut self, message: &[u8], rng: &mut Rng) -> Result<(ExpectOpen<A>, Flight)> {
        let transcript = self.conversation.transcript();
        let challenge = self.conversation.open(Step::Challenge, message)?;
        let challenge::Evaluation { labels, shared } =
            challenge::evaluate(&self.program, &transcript, &self.keys, &challenge).await.map_err(blame_peer)?;

        let nonce = rng.bytes();
        let commitment = challenge::commitment(&self.conversation.transcript(), &labels, &nonce);
        let message = self.conversation.seal(Step::Commit, &commitment)?;
        let state = ExpectOpen { login: self, transcript, challenge, shared, opening: Opening { labels, nonce } };
        Ok((state, Flight { message, max_next_bytes: sealed_length(32) }))
    }
}

/// Proof that the challenge was the honest one for its seed. Only [`ExpectOpen::verify`] makes one.
struct HonestChallenge(());

/// What opens the commitment. Labels from a dishonest challenge could spell out the client's bits.
pub(super) struct Opening {
    pub(super) labels: Zeroizing<Vec<u8>>,
    nonce: [u8; NONCE_BYTES],
}

impl Opening {
    fn release(self, _: HonestChallenge) -> Vec<u8> {
        [&self.labels[..], &self.nonce].concat()
    }
}

/// The commitment is sent.
pub struct ExpectOpen<A: Ase> {
    pub(super) login: ExpectChallenge<A>,
    /// The transcript as it was before the challenge, which rebuilding the challenge needs.
    transcript: Digest,
    challenge: Vec<u8>,
    shared: Vec<Vec<Shared>>,
    pub(super) opening: Opening,
}

impl<A: Ase> ExpectOpen<A> {
    /// Opens the commitment, if the seed shows that the challenge was honest.
    pub async fn reveal(mut self, message: &[u8]) -> Result<(ExpectAccept, Flight)> {
        let seed = self.login.conversation.open_array(Step::Open, message)?;
        let honest = self.verify(seed).await?;
        let mut conversation = self.login.conversation;
        let message = conversation.seal(Step::Reveal, &self.opening.release(honest))?;
        Ok((ExpectAccept { conversation }, Flight { message, max_next_bytes: sealed_length(32) }))
    }

    /// Builds the whole challenge again. §10 re-encrypts only the labels that were not decrypted, but then a server
    /// learns a bit by spoiling the other.
    async fn verify(&self, seed: [u8; 32]) -> Result<HonestChallenge> {
        let ExpectChallenge { program, issuers, keys, .. } = &self.login;
        let garbled = Garbled::from_seed(program, seed).await;
        let mut encapsulations = Vec::new();
        for (place, (issuer, key)) in issuers.iter().zip(keys).enumerate() {
            encapsulations.push(
                A::encapsulate_again(issuer.master(), key, &self.shared[place], &mut garbled.coins(place)).await?,
            );
        }
        if garbled.challenge(program, &self.transcript, &encapsulations) != self.challenge {
            let message = "The server's challenge was not the one for the policy that it showed. Nothing was revealed";
            return Err(Code::PeerMisbehaved.error(message));
        }
        if !all_equal(&self.opening.labels, &garbled.true_labels()) {
            return Err(Code::NotSatisfied.error("The credential does not meet the server's policy"));
        }
        Ok(HonestChallenge(()))
    }
}

/// The labels are revealed.
pub struct ExpectAccept {
    conversation: Conversation,
}

impl ExpectAccept {
    /// Ends the login, if the server confirms the same transcript.
    pub fn finish(mut self, message: &[u8]) -> Result<SessionSecrets> {
        let expected = self.conversation.confirmation();
        if !all_equal(&self.conversation.open(Step::Accept, message)?, &expected) {
            return Err(Code::PeerMisbehaved.error("The server's key confirmation is wrong"));
        }
        Ok(self.conversation.into_secrets())
    }
}
