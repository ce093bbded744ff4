//! The client's states, up to its answer to the challenge.

use std::rc::Rc;

use abke_wire::{Code, Digest, Reader, Result, Rng, Writer};
use zeroize::Zeroizing;

use super::agreement::ClientShare;
use super::challenge::{self, Evaluation, Garbled, Seed};
use super::conversation::{Conversation, Step, sealed_length};
use super::{Flight, Offer, Selection, SessionSecrets, Version, blame_peer, key_form, offer, v1, v2};
use crate::ase::{Ase, Key, Shared};
use crate::batch::all_bytes_equal;
use crate::identity::Signature;
use crate::limits::{LISTS_IN_AN_OFFER, OFFER_BYTES, REVOCATION_LIST_BYTES};
use crate::pseudonym::Showing;
use crate::{IssuerKey, Program, ServerKey};

/// How far the server's clock may be from ours. A server that could pick the day could search for a credential's expiry.
const MAX_CLOCK_SKEW_SECONDS: u64 = 600;

/// The key shares are drawn, which can be done before the version is known.
pub struct ExpectOffer {
    pub(super) share: ClientShare,
    pinned: Option<ServerKey>,
}

impl ExpectOffer {
    /// Starts a login. With a `pinned` key, only an offer that it has signed will do.
    pub fn new(pinned: Option<ServerKey>, rng: &mut Rng) -> Self {
        Self { share: ClientShare::new(rng), pinned }
    }

    /// The first message, in the version that the connection has agreed on.
    pub fn hello(&self, version: Version) -> Flight {
        let lists = if version == Version::V1 { 0 } else { LISTS_IN_AN_OFFER * REVOCATION_LIST_BYTES.max };
        Flight { message: self.share.hello(version), max_next_bytes: OFFER_BYTES.max + lists }
    }

    /// Reads the offer of the server at `audience`. It looks at no credential, so its outcome shows nothing of them.
    pub fn read_offer(self, version: Version, message: &[u8], audience: &str, now: i64) -> Result<Offered> {
        let mut reader = Reader::new(message, "offer");
        let mut conversation = self.share.agree(version, &mut reader).map_err(blame_peer)?;
        let transcript = conversation.transcript();
        let body = conversation.open(Step::Offer, reader.rest())?;
        let (offer, signed, signature) = parse_offer(version, &body).map_err(blame_peer)?;

        let digest = offer::signed_digest(version, &transcript, signed);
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
fn parse_offer(version: Version, body: &[u8]) -> Result<(Offer, &[u8], Option<Signature>)> {
    let mut reader = Reader::new(body, "offer");
    let offer = Offer::read(version, &mut reader)?;
    let signed = &body[..body.len() - reader.rest().len()];
    if body.len() - offer.extensions.membership.list_bytes() > OFFER_BYTES.max {
        return Err(reader.malformed("it is too long"));
    }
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

    /// Shows the selected keys, and the pseudonym if the offer asks for one.
    pub async fn present<A: Ase>(self, selection: Selection<A>, rng: &mut Rng) -> Result<(ExpectChallenge<A>, Flight)> {
        let (mut conversation, Selection { program, issuers, keys, randomisers }) = (self.conversation, selection);
        let (version, mut body) = (conversation.version, Writer::new());
        body.count(keys.len());
        for ((issuer, key), randomiser) in issuers.iter().zip(&keys).zip(randomisers.iter()) {
            key_form(version).write(key.public(), randomiser, body.raw(issuer.id())).await;
        }
        let (mut body, transcript, membership) =
            (body.finish(), conversation.transcript(), self.offer.extensions.membership);
        let showing = issuers.iter().zip(&keys).find_map(|(issuer, key)| {
            let (context, y) = membership.context::<A>(issuer, key.public(), &transcript, &body)?;
            Some(Showing::new(&context, &*A::ratio(&key.secret, y)?, rng))
        });
        if let Some(showing) = showing {
            body.extend(Writer::collect(|writer| showing.write(writer)));
            conversation.pseudonym = Some(showing.pseudonym());
        }
        let message = conversation.seal(Step::Key, &body)?;
        let flight = Flight { message, max_next_bytes: sealed_length(challenge::length::<A>(version, &program)) };
        Ok((ExpectChallenge { conversation, program, issuers, keys }, flight))
    }
}

/// The keys are sent. Until the challenge is known to be honest, nothing that the client does may depend on its bits.
pub struct ExpectChallenge<A: Ase> {
    pub(super) conversation: Conversation,
    pub(super) program: Rc<Program>,
    issuers: Vec<Rc<IssuerKey<A::Curve>>>,
    pub(super) keys: Vec<Key<A>>,
}

/// What a client says to a challenge.
pub enum Answer<A: Ase> {
    /// Version 1 goes on.
    Commit(Box<v1::ExpectOpen<A>>, Flight),
    /// Version 2 has its secrets, and a last message that gets no answer.
    Finish(SessionSecrets, Vec<u8>),
}

impl<A: Ase> ExpectChallenge<A> {
    /// Evaluates the challenge.
    pub async fn answer(mut self, message: &[u8], rng: &mut Rng) -> Result<Answer<A>> {
        let (version, transcript) = (self.conversation.version, self.conversation.transcript());
        let challenge = self.conversation.open(Step::Challenge, message)?;
        let Evaluation { labels, shared, sealed_seed } =
            challenge::evaluate(version, &self.program, &transcript, &self.keys, &challenge)
                .await
                .map_err(blame_peer)?;
        let evaluated = Evaluated { login: self, transcript, challenge, shared, labels };
        match sealed_seed {
            Some(sealed) => v2::finish(evaluated, &sealed).await.map(|(secrets, last)| Answer::Finish(secrets, last)),
            None => v1::ExpectOpen::commit(evaluated, rng).map(|(next, flight)| Answer::Commit(next.into(), flight)),
        }
    }
}

/// A challenge that may be dishonest, and what came out of it.
pub(super) struct Evaluated<A: Ase> {
    pub(super) login: ExpectChallenge<A>,
    /// The transcript as it was before the challenge.
    pub(super) transcript: Digest,
    challenge: Vec<u8>,
    shared: Vec<Vec<Shared>>,
    pub(super) labels: Zeroizing<Vec<u8>>,
}

impl<A: Ase> Evaluated<A> {
    /// Builds the whole challenge again, and fails unless every byte matches. §10 re-encrypts only the labels that
    /// were not decrypted, but then a server learns a bit by spoiling the other. Where the two first differ would show
    /// that bit too, so the comparison reads them to their ends.
    pub(super) async fn rebuild(&self, seed: &Seed) -> Result<Garbled> {
        let ExpectChallenge { conversation, program, issuers, keys } = &self.login;
        let garbled = Garbled::from_seed(program, seed).await;
        let mut encapsulations = Vec::new();
        for (place, (issuer, key)) in issuers.iter().zip(keys).enumerate() {
            encapsulations.push(
                A::encapsulate_again(issuer.master(), key, &self.shared[place], &mut garbled.coins(place)).await?,
            );
        }
        let honest =
            Zeroizing::new(garbled.challenge(conversation.version, program, &self.transcript, &encapsulations));
        if !all_bytes_equal(&honest, &self.challenge) {
            let message = "The server's challenge was not the one for the policy that it showed. Nothing was revealed";
            return Err(Code::PeerMisbehaved.error(message));
        }
        Ok(garbled)
    }
}
