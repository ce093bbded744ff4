//! The server's states, up to its challenge.

use std::rc::Rc;

use abke_curves::Curve;
use abke_wire::{Code, Digest, Reader, Result, Rng, Writer};

use super::agreement::{self, SERVER_SHARE_BYTES};
use super::challenge::Garbled;
use super::conversation::{Conversation, Step, sealed_length};
use super::demand::Acceptable;
use super::{Demand, Flight, Membership, Offer, Version, blame_peer, key_form, offer, v1, v2};
use crate::ase::{Ase, ShownKey};
use crate::bls::{self, Equation};
use crate::identity::Signature;
use crate::limits::OFFER_BYTES;
use crate::program::Recipe;
use crate::pseudonym::Showing;
use crate::{Compiler, IssuerKey, Program, ServerIdentity};

/// A hello was well-formed.
pub struct Greeted {
    conversation: Conversation,
    share: Vec<u8>,
}

/// Refuses an offer that no client would take, signed or not.
pub fn check_offer(offer: &Offer) -> Result<Vec<u8>> {
    let body = Writer::collect(|writer| offer.write(writer));
    let beside_lists = body.len() - offer.extensions.membership.list_bytes();
    OFFER_BYTES.check(SERVER_SHARE_BYTES + sealed_length(beside_lists + 1 + size_of::<Signature>())).map(|()| body)
}

impl Greeted {
    /// Starts a login, in the version that the connection has agreed on.
    pub fn new(version: Version, hello: &[u8], rng: &mut Rng) -> Result<Self> {
        let (conversation, share) = agreement::answer_hello(version, hello, rng).map_err(blame_peer)?;
        Ok(Self { conversation, share })
    }

    /// Makes the offer.
    pub fn offer<A: Ase>(
        mut self,
        demand: Demand<A::Curve>,
        identity: Option<&ServerIdentity>,
    ) -> Result<(ExpectKey<A::Curve>, Flight)> {
        let Demand { offer, issuers, circuits, shortfall, .. } = demand;
        shortfall.map_or(Ok(()), Err)?;
        let version = self.conversation.version;
        if offer.version != version {
            return Err(Code::Internal.error("An offer was made for another version of the handshake"));
        }
        let body = check_offer(&offer)?;
        let digest = offer::signed_digest(version, &self.conversation.transcript(), &body);
        let body = Writer::collect(|writer| {
            writer.raw(&body).option(identity, |writer, identity| _ = writer.raw(&identity.sign(&digest)));
        });
        let message = [self.share, self.conversation.seal(Step::Offer, &body)?].concat();

        let length =
            |Acceptable { indices, .. }: &Acceptable<A::Curve>| 32 + key_form(version).length::<A>(indices.len());
        let longest: usize = issuers.iter().filter_map(|alternatives| alternatives.iter().map(length).max()).sum();
        let showing =
            offer.extensions.membership.pseudonym.as_ref().map_or(0, |_| Showing::<<A::Curve as Curve>::G1>::BYTES);
        let flight = Flight { message, max_next_bytes: sealed_length(4 + longest + showing) };
        let recipe = Recipe { today: offer.today(), text: offer.policy, circuits };
        Ok((
            ExpectKey { conversation: self.conversation, issuers, recipe, membership: offer.extensions.membership },
            flight,
        ))
    }
}

/// The offer is sent.
pub struct ExpectKey<C: Curve> {
    pub(super) conversation: Conversation,
    issuers: Vec<Vec<Acceptable<C>>>,
    recipe: Recipe,
    membership: Membership,
}

impl<C: Curve> ExpectKey<C> {
    /// Reads one key for each issuer, of just the bits that the program reads. A decline is `DECLINED`.
    pub async fn read_keys<A: Ase<Curve = C>>(mut self, message: &[u8]) -> Result<Presented<C>> {
        let transcript = self.conversation.transcript();
        let body = self.conversation.open(Step::Key, message)?;
        let mut reader = Reader::new(&body, "key message");
        let keys = self.parse_keys::<A>(&mut reader).await.map_err(blame_peer)?;
        let before_pseudonym = &body[..body.len() - reader.rest().len()];
        let showing = self.membership.pseudonym.as_ref().map(|_| Showing::read(&mut reader)).transpose();
        if let Some(showing) = showing.and_then(|showing| reader.finish().map(|()| showing)).map_err(blame_peer)? {
            let context = keys.iter().find_map(|Shown { issuer, key }| {
                self.membership.context::<A>(issuer, &key.public, &transcript, before_pseudonym)
            });
            if !context.is_some_and(|(context, _)| showing.holds(&context)) {
                return Err(Code::PeerMisbehaved.error("The visitor's pseudonym is not that of its credential"));
            }
            self.conversation.pseudonym = Some(showing.pseudonym());
        }
        let link = |shown: &Shown<C>| A::link_element(&shown.key.public);
        if !keys.windows(2).all(|pair| link(&pair[0]) == link(&pair[1])) {
            return Err(Code::PeerMisbehaved.error("The visitor's credentials are not linked to one holder"));
        }
        Ok(Presented { conversation: self.conversation, recipe: self.recipe, membership: self.membership, keys })
    }

    async fn parse_keys<A: Ase<Curve = C>>(&self, reader: &mut Reader<'_>) -> Result<Vec<Shown<C>>> {
        if reader.count()? != self.issuers.len() {
            return Err(reader.malformed("it does not have one key for each issuer"));
        }
        let mut keys = Vec::new();
        for alternatives in &self.issuers {
            let id: Digest = reader.array()?;
            let named = alternatives.iter().find(|acceptable| *acceptable.key.id() == id);
            let named = named.ok_or_else(|| reader.malformed("it names an issuer key that was not offered"))?;
            let key = key_form(self.conversation.version).read::<A>(reader, &named.indices).await?;
            keys.push(Shown { issuer: named.key.clone(), key });
        }
        Ok(keys)
    }
}

pub(super) struct Shown<C: Curve> {
    pub(super) issuer: Rc<IssuerKey<C>>,
    pub(super) key: ShownKey<C>,
}

/// The keys are valid points. Their signatures are not yet checked.
pub struct Presented<C: Curve> {
    pub(super) conversation: Conversation,
    recipe: Recipe,
    membership: Membership,
    pub(super) keys: Vec<Shown<C>>,
}

impl<C: Curve> Presented<C> {
    fn equations(&self) -> impl Iterator<Item = Equation<'_, C>> {
        self.keys.iter().flat_map(|shown| shown.key.equations(shown.issuer.master()))
    }

    /// Issuers share no verification key, so with one signature from each, coefficients would cost more than they save.
    async fn is_signed(&self, rng: &mut Rng) -> Result<bool> {
        let equations: Vec<_> = self.equations().collect();
        if self.conversation.version == Version::V1 {
            return bls::all_hold(&equations, rng).await;
        }
        for equation in equations {
            if !equation.holds().await? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Checks the signatures of all these logins in one multi-pairing. If that fails it checks each alone, so that one
/// bad client fails nobody else.
pub async fn verify<C: Curve>(logins: Vec<Presented<C>>, rng: &mut Rng) -> Vec<Result<Certified<C>>> {
    let equations = || logins.iter().flat_map(Presented::equations).collect::<Vec<_>>();
    let all_hold = logins.len() > 1 && bls::all_hold(&equations(), rng).await == Ok(true);
    let mut results = Vec::new();
    for login in logins {
        let holds = if all_hold { Ok(true) } else { login.is_signed(rng).await };
        let forged = || Code::PeerMisbehaved.error("The visitor's key is not signed by the issuer");
        results.push(holds.and_then(|holds| holds.then_some(Certified(login)).ok_or_else(forged)));
    }
    results
}

/// Proof that the issuers signed the keys. Only [`verify`] makes one, and nothing is encrypted without one.
pub struct Certified<C: Curve>(pub(super) Presented<C>);

/// The challenge is sent.
#[cfg_attr(feature = "fuzzing", derive(Clone))]
pub enum Challenged {
    /// Version 1 waits for a commitment.
    V1(v1::ExpectCommit),
    /// Version 2 waits for the last message.
    V2(v2::ExpectFinish),
}

impl<C: Curve> Certified<C> {
    /// The program for the keys that were shown. It is compiled again if `compiler` has let it go since the offer.
    async fn program(&self, compiler: &Compiler) -> Result<Rc<Program>> {
        let Recipe { text, circuits, today } = &self.0.recipe;
        let keys: Vec<_> = self.issuers().collect();
        self.0.membership.extend(compiler.compile(text, &keys, circuits, *today).await?, &keys, compiler).await
    }

    /// The key of each issuer that the visitor used.
    pub fn issuers(&self) -> impl Iterator<Item = &IssuerKey<C>> {
        self.0.keys.iter().map(|shown| &*shown.issuer)
    }

    /// Garbles the program for these keys, unless `pool` has a garbling of it, and encrypts the labels to them.
    pub async fn challenge<A: Ase<Curve = C>>(
        self,
        compiler: &Compiler,
        pool: impl FnOnce(&Program) -> Option<Garbled>,
        rng: &mut Rng,
    ) -> Result<(Challenged, Flight)> {
        let program = self.program(compiler).await?;
        let garbled = match pool(&program) {
            Some(garbled) => garbled,
            None => Garbled::new(&program, rng).await,
        };
        let Presented { mut conversation, keys, .. } = self.0;
        if garbled.program != *program.digest() {
            return Err(Code::Internal.error("A garbling was made for another policy"));
        }
        let mut encapsulations = Vec::new();
        for (place, Shown { issuer, key }) in keys.iter().enumerate() {
            encapsulations.push(A::encapsulate_shown(issuer.master(), key, &mut garbled.coins(place)).await?);
        }
        let body = garbled.challenge(conversation.version, &program, &conversation.transcript(), &encapsulations);
        let flight = Flight { message: conversation.seal(Step::Challenge, &body)?, max_next_bytes: sealed_length(32) };
        let state = match conversation.version {
            Version::V1 => Challenged::V1(v1::ExpectCommit::new(conversation, garbled)),
            Version::V2 => Challenged::V2(v2::ExpectFinish::new(conversation, &garbled.seed)),
        };
        Ok((state, flight))
    }
}
