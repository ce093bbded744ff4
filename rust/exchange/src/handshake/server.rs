//! The server's states.

use std::rc::Rc;

use abke_curves::Curve;
use abke_wire::{Code, Digest, Reader, Result, Rng, Writer};
use zeroize::Zeroizing;

use super::agreement::{self, SERVER_SHARE_BYTES};
use super::challenge::{self, Garbled, NONCE_BYTES};
use super::conversation::{Conversation, Step, sealed_length};
use super::{Demand, Flight, Offer, SessionSecrets, blame_peer, offer};
use crate::ase::{Ase, PublicKey};
use crate::batch::{Origin, all_equal};
use crate::bls::{self, Signed};
use crate::identity::Signature;
use crate::limits::OFFER_BYTES;
use crate::program::Recipe;
use crate::{Compiler, IssuerKey, Program, ServerIdentity};

/// A hello was well-formed.
pub struct Greeted {
    conversation: Conversation,
    share: Vec<u8>,
}

/// Refuses an offer that no client would take, signed or not.
pub fn check_offer(offer: &Offer) -> Result<Vec<u8>> {
    let body = Writer::collect(|writer| offer.write(writer));
    OFFER_BYTES.check(SERVER_SHARE_BYTES + sealed_length(body.len() + 1 + size_of::<Signature>())).map(|()| body)
}

impl Greeted {
    /// Starts a login.
    pub fn new(hello: &[u8], rng: &mut Rng) -> Result<Self> {
        let (conversation, share) = agreement::answer_hello(hello, rng).map_err(blame_peer)?;
        Ok(Self { conversation, share })
    }

    /// Makes the offer.
    pub fn offer<A: Ase>(
        mut self,
        demand: Demand<A::Curve>,
        identity: Option<&ServerIdentity>,
    ) -> Result<(ExpectKey<A::Curve>, Flight)> {
        let Demand { offer, issuers, program, circuits, .. } = demand;
        let body = check_offer(&offer)?;
        let digest = offer::signed_digest(&self.conversation.transcript(), &body);
        let body = Writer::collect(|writer| {
            writer.raw(&body).option(identity, |writer, identity| _ = writer.raw(&identity.sign(&digest)));
        });
        let message = [self.share, self.conversation.seal(Step::Offer, &body)?].concat();

        let keys = program.indices().iter().map(|indices| 32 + PublicKey::length::<A>(indices.len()));
        let flight = Flight { message, max_next_bytes: sealed_length(4 + keys.sum::<usize>()) };
        let (digest, indices) = (*program.digest(), program.indices().to_vec());
        let recipe = Recipe { digest, indices, today: offer.today(), text: offer.policy, circuits };
        Ok((ExpectKey { conversation: self.conversation, issuers, recipe }, flight))
    }
}

/// The offer is sent.
pub struct ExpectKey<C: Curve> {
    pub(super) conversation: Conversation,
    issuers: Vec<Vec<Rc<IssuerKey<C>>>>,
    recipe: Recipe,
}

impl<C: Curve> ExpectKey<C> {
    /// Reads one key for each issuer, of just the bits that the program reads. A decline is `DECLINED`.
    pub async fn read_keys<A: Ase<Curve = C>>(mut self, message: &[u8]) -> Result<Presented<C>> {
        let body = self.conversation.open(Step::Key, message)?;
        let keys = self.parse_keys::<A>(&body).await.map_err(blame_peer)?;
        let link = |shown: &Shown<C>| A::link_element(&shown.key);
        if !keys.windows(2).all(|pair| link(&pair[0]) == link(&pair[1])) {
            return Err(Code::PeerMisbehaved.error("The visitor's credentials are not linked to one holder"));
        }
        Ok(Presented { conversation: self.conversation, recipe: self.recipe, keys })
    }

    async fn parse_keys<A: Ase<Curve = C>>(&self, body: &[u8]) -> Result<Vec<Shown<C>>> {
        let mut reader = Reader::new(body, "key message");
        if reader.count()? != self.issuers.len() {
            return Err(reader.malformed("it does not have one key for each issuer"));
        }
        let mut keys = Vec::new();
        for (alternatives, indices) in self.issuers.iter().zip(&self.recipe.indices) {
            let id: Digest = reader.array()?;
            let issuer = alternatives.iter().find(|issuer| *issuer.id() == id).cloned();
            let issuer = issuer.ok_or_else(|| reader.malformed("it names an issuer key that was not offered"))?;
            let key = PublicKey::read::<A>(&mut reader, indices, Origin::Untrusted).await?;
            keys.push(Shown { issuer, signed: key.signed::<A>(), key });
        }
        reader.finish().map(|()| keys)
    }
}

pub(super) struct Shown<C: Curve> {
    pub(super) issuer: Rc<IssuerKey<C>>,
    pub(super) key: PublicKey<C>,
    signed: Vec<Signed<C>>,
}

/// The keys are valid points. Their signatures are not yet checked.
pub struct Presented<C: Curve> {
    pub(super) conversation: Conversation,
    recipe: Recipe,
    pub(super) keys: Vec<Shown<C>>,
}

async fn all_signed<C: Curve>(logins: &[Presented<C>], rng: &mut Rng) -> Result<bool> {
    let shown = logins.iter().flat_map(|login| &login.keys);
    bls::verify(&shown.map(|shown| (&shown.issuer.master().keys, &shown.signed[..])).collect::<Vec<_>>(), rng).await
}

/// Checks the signatures of all these logins in one multi-pairing. If that fails it checks each alone, so that one
/// bad client fails nobody else.
pub async fn verify<C: Curve>(logins: Vec<Presented<C>>, rng: &mut Rng) -> Vec<Result<Certified<C>>> {
    let all_hold = logins.len() > 1 && all_signed(&logins, rng).await == Ok(true);
    let mut results = Vec::new();
    for login in logins {
        let holds = if all_hold { Ok(true) } else { all_signed(core::slice::from_ref(&login), rng).await };
        let forged = || Code::PeerMisbehaved.error("The visitor's key is not signed by the issuer");
        results.push(holds.and_then(|holds| holds.then_some(Certified(login)).ok_or_else(forged)));
    }
    results
}

/// Proof that the issuers signed the keys. Only [`verify`] makes one, and nothing is encrypted without one.
pub struct Certified<C: Curve>(pub(super) Presented<C>);

impl<C: Curve> Certified<C> {
    /// The program that has to be garbled. It is compiled again if `compiler` has let it go since the offer.
    pub async fn program(&self, compiler: &Compiler) -> Result<Rc<Program>> {
        let Recipe { text, circuits, today, .. } = &self.0.recipe;
        compiler.compile(text, &self.issuers().collect::<Vec<_>>(), circuits, *today).await
    }

    /// The key of each issuer that the visitor used.
    pub fn issuers(&self) -> impl Iterator<Item = &IssuerKey<C>> {
        self.0.keys.iter().map(|shown| &*shown.issuer)
    }

    /// Encrypts the garbling's labels to the keys.
    pub async fn challenge<A: Ase<Curve = C>>(
        self,
        program: &Program,
        garbled: Garbled,
    ) -> Result<(ExpectCommit, Flight)> {
        let Presented { mut conversation, recipe, keys } = self.0;
        if garbled.program != recipe.digest || *program.digest() != recipe.digest {
            return Err(Code::Internal.error("A garbling was made for another policy"));
        }
        let mut encapsulations = Vec::new();
        for (place, Shown { issuer, key, .. }) in keys.iter().enumerate() {
            encapsulations.push(A::encapsulate(issuer.master(), key, &mut garbled.coins(place)).await?);
        }
        let body = garbled.challenge(program, &conversation.transcript(), &encapsulations);
        let flight = Flight { message: conversation.seal(Step::Challenge, &body)?, max_next_bytes: sealed_length(32) };
        Ok((ExpectCommit { conversation, true_labels: garbled.true_labels(), seed: garbled.seed }, flight))
    }
}

/// The challenge is sent.
pub struct ExpectCommit {
    pub(super) conversation: Conversation,
    pub(super) seed: Zeroizing<[u8; 32]>,
    pub(super) true_labels: Zeroizing<Vec<u8>>,
}

impl ExpectCommit {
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

/// The seed is sent.
pub struct ExpectReveal {
    pub(super) conversation: Conversation,
    /// The transcript as it was before the commitment, which the commitment covers.
    transcript: Digest,
    commitment: Digest,
    true_labels: Zeroizing<Vec<u8>>,
}

/// Proof that the client knew the true labels before the opening. Only [`ExpectReveal::verify`] makes one.
struct KnewTrueLabels(());

impl ExpectReveal {
    /// Ends the login, if the commitment was to the true labels. Returns the accept message too.
    pub fn accept(mut self, message: &[u8]) -> Result<(SessionSecrets, Vec<u8>)> {
        let body = self.conversation.open(Step::Reveal, message)?;
        let proof = self.verify(&body)?;
        self.admit(proof)
    }

    fn verify(&self, body: &[u8]) -> Result<KnewTrueLabels> {
        let (labels, nonce) = body.split_at(body.len().saturating_sub(NONCE_BYTES));
        if !all_equal(&challenge::commitment(&self.transcript, labels, nonce), &self.commitment) {
            return Err(Code::PeerMisbehaved.error("The visitor revealed something other than it had committed to"));
        }
        if !all_equal(labels, &self.true_labels) {
            return Err(Code::PeerMisbehaved.error("The visitor did not prove that it meets the policy"));
        }
        Ok(KnewTrueLabels(()))
    }

    fn admit(mut self, _: KnewTrueLabels) -> Result<(SessionSecrets, Vec<u8>)> {
        let message = self.conversation.seal(Step::Accept, &self.conversation.confirmation())?;
        Ok((self.conversation.into_secrets(), message))
    }
}
