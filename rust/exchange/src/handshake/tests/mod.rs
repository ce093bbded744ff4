//! Whole logins, with either side free to cheat.

mod cheating_clients;
mod cheating_servers;
mod garbage;
mod honest;
mod several_issuers;
mod transcripts;

use std::rc::Rc;

use abke_policy::login::Circuits;
use abke_wire::{Result, Rng};

use super::client::{ExpectChallenge, ExpectOffer, Offered};
use super::conversation::{Conversation, Step};
use super::server::{self, Certified, ExpectCommit, ExpectKey, Greeted};
use super::{Demand, Garbled, Issuers, Refusal, Selection, SessionSecrets, Wallet, challenge};
use crate::ase::{Ase, Key};
use crate::tests::{NOW, rng};
use crate::{Compiler, Credential, Issuer, IssuerKey, Program, ServerIdentity};

const AUDIENCE: &str = "wss://chat.example";

/// A server with one policy, and the steps of a login to it.
struct Site<A: Ase> {
    keys: Vec<Rc<IssuerKey<A::Curve>>>,
    policy: &'static str,
    identity: Option<ServerIdentity>,
    compiler: Compiler,
    rng: Rng,
    /// Each message so far, as sent.
    traffic: Vec<Vec<u8>>,
}

impl<A: Ase> Site<A> {
    fn new(issuers: &[&Issuer<A>], policy: &'static str) -> Self {
        let keys = issuers.iter().map(|issuer| issuer.key().clone()).collect();
        Self { keys, policy, identity: None, compiler: Compiler::new(1 << 26), rng: rng(policy), traffic: Vec::new() }
    }

    fn send(&mut self, message: Vec<u8>, max_bytes: usize) -> Vec<u8> {
        assert!(message.len() <= max_bytes);
        self.traffic.push(message.clone());
        message
    }

    async fn demand(&self) -> Demand<A::Curve> {
        let (issuers, audiences) = (Issuers::new(self.keys.clone()).unwrap(), vec![AUDIENCE.to_owned()]);
        Demand::new(issuers, self.policy, &Circuits::default(), audiences, NOW, &self.compiler).await.unwrap()
    }

    async fn program(&self) -> Rc<Program> {
        self.demand().await.program
    }

    fn answer_hello(&mut self, hello: &[u8], demand: Demand<A::Curve>) -> (ExpectKey<A::Curve>, super::Flight) {
        Greeted::new(hello, &mut self.rng).unwrap().offer::<A>(demand, self.identity.as_ref()).unwrap()
    }

    /// Both sides after the offer.
    async fn offered(&mut self) -> (Offered, ExpectKey<A::Curve>) {
        let (client, hello) = ExpectOffer::hello(self.identity.as_ref().map(ServerIdentity::public_key), &mut self.rng);
        let message = self.send(hello.message, super::HELLO_BYTES);
        let (server, offer) = self.answer_hello(&message, self.demand().await);
        (client.read_offer(&self.send(offer.message, hello.max_next_bytes), AUDIENCE, NOW).unwrap(), server)
    }

    async fn choose(&mut self, client: &Offered, credentials: &[&Rc<Credential<A>>]) -> Result<Selection<A>> {
        let wallet = Wallet::new(credentials.iter().map(|&credential| credential.clone()).collect(), &mut self.rng);
        wallet.choose(client.offer(), &Circuits::default(), &self.compiler).await.map_err(Refusal::explain)
    }

    /// What a client shows that does not ask whether its keys meet the policy.
    async fn force(&mut self, credentials: &[&Credential<A>]) -> Selection<A> {
        let (program, randomiser) = (self.program().await, abke_curves::Scalar::random(&mut self.rng));
        let mut keys = Vec::new();
        for (credential, indices) in credentials.iter().zip(program.indices()) {
            keys.push(credential.key.project(indices).unwrap().unlink(&randomiser).await);
        }
        Selection { program, issuers: credentials.iter().map(|credential| credential.issuer.clone()).collect(), keys }
    }

    async fn certify(&mut self, server: ExpectKey<A::Curve>, message: &[u8]) -> Result<Certified<A::Curve>> {
        server::verify(vec![server.read_keys::<A>(message).await?], &mut self.rng).await.remove(0)
    }

    async fn challenge(&mut self, server: ExpectKey<A::Curve>, message: &[u8]) -> Result<(ExpectCommit, Vec<u8>)> {
        let certified = self.certify(server, message).await?;
        let program = certified.program(&self.compiler).await?;
        let garbled = Garbled::new(&program, &mut self.rng).await;
        certified.challenge::<A>(&program, garbled).await.map(|(server, flight)| (server, flight.message))
    }

    /// Both sides after an honest client's key message, and the challenge that an honest server answers with.
    async fn challenged(
        &mut self,
        credentials: &[&Rc<Credential<A>>],
    ) -> Result<(ExpectChallenge<A>, ExpectCommit, Vec<u8>)> {
        let (client, server) = self.offered().await;
        let selection = self.choose(&client, credentials).await?;
        let (client, key) = client.present(selection)?;
        let message = self.send(key.message, usize::MAX);
        let (server, challenge) = self.challenge(server, &message).await?;
        assert_eq!(challenge.len(), key.max_next_bytes);
        Ok((client, server, self.send(challenge, usize::MAX)))
    }

    /// An honest login. Returns the client's secrets, then the server's.
    async fn login(&mut self, credentials: &[&Rc<Credential<A>>]) -> Result<[SessionSecrets; 2]> {
        let (client, server, challenge) = self.challenged(credentials).await?;
        let (client, commit) = client.commit(&challenge, &mut self.rng).await?;
        let (server, open) = server.open(&self.send(commit.message, usize::MAX))?;
        let (client, reveal) = client.reveal(&self.send(open.message, commit.max_next_bytes)).await?;
        let (secrets, accept) = server.accept(&self.send(reveal.message, open.max_next_bytes))?;
        Ok([client.finish(&self.send(accept, reveal.max_next_bytes))?, secrets])
    }

    /// Shows any keys at all, and stops with the challenge in hand.
    async fn cheat(&mut self, selection: Selection<A>) -> Result<Cheat<A>> {
        let (client, server) = self.offered().await;
        let (ExpectChallenge { mut conversation, program, keys, .. }, key) = client.present(selection)?;
        let (server, message) = self.challenge(server, &key.message).await?;
        let transcript = conversation.transcript();
        let challenge = conversation.open(Step::Challenge, &message)?;
        Ok(Cheat { conversation, program, keys, transcript, challenge, server })
    }

    /// Whether the server admits a client that shows these keys, and reveals whatever labels they lead to.
    async fn admits(&mut self, selection: Selection<A>) -> Result<()> {
        let cheat = self.cheat(selection).await?;
        let labels = cheat.evaluate().await;
        cheat.prove(&labels)
    }
}

/// A client that follows no rules, and the honest server that it faces.
struct Cheat<A: Ase> {
    conversation: Conversation,
    program: Rc<Program>,
    keys: Vec<Key<A>>,
    /// As it was before the challenge.
    transcript: abke_wire::Digest,
    challenge: Vec<u8>,
    server: ExpectCommit,
}

impl<A: Ase> Cheat<A> {
    async fn evaluate(&self) -> Vec<u8> {
        challenge::evaluate(&self.program, &self.transcript, &self.keys, &self.challenge).await.unwrap().labels.to_vec()
    }

    /// Commits to these labels, and reveals them.
    fn prove(self, labels: &[u8]) -> Result<()> {
        let commitment = challenge::commitment(&self.conversation.transcript(), labels, &[0; 32]);
        self.reveal(&commitment, labels)
    }

    fn reveal(mut self, commitment: &[u8], labels: &[u8]) -> Result<()> {
        let (server, open) = self.server.open(&self.conversation.seal(Step::Commit, commitment)?)?;
        self.conversation.open(Step::Open, &open.message)?;
        server.accept(&self.conversation.seal(Step::Reveal, &[labels, &[0; 32]].concat())?).map(drop)
    }
}

/// Gives `key` the secret and the public part of one bit of `donor`. Both have the same indices.
async fn splice<A: Ase>(key: &Key<A>, donor: &Key<A>, index: usize) -> Key<A> {
    let (place, count) = (key.public.indices.binary_search(&index).unwrap(), key.bits.len());
    let mut secrets = [abke_wire::Writer::new(), abke_wire::Writer::new()];
    A::write_secret(&key.secret, &mut secrets[0]).await;
    A::write_secret(&donor.secret, &mut secrets[1]).await;
    let [mut secret, donated] = secrets.map(abke_wire::Writer::finish);
    let range = place * secret.len() / count..(place + 1) * secret.len() / count;
    secret[range.clone()].copy_from_slice(&donated[range]);

    let (mut public, mut bits) = (key.public.clone(), key.bits.clone());
    bits[place] = donor.bits[place];
    if A::elements(count) > count {
        public.elements[3 + place] = donor.public.elements[3 + place];
        public.signatures[3 + place] = donor.public.signatures[3 + place];
    }
    let secret = A::read_secret(&mut abke_wire::Reader::new(&secret, "secret"), &public, crate::Origin::Checked).await;
    Key { public, bits, secret: secret.unwrap() }
}

/// The index of a flag's bit.
fn bit_of<A: Ase>(issuer: &Issuer<A>, flag: &str) -> usize {
    issuer.key().layout().field(issuer.key().schema().index_of(flag).unwrap()).start
}
