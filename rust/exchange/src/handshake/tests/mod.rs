//! Whole logins, with either side free to cheat.

/// Runs each named `async fn<A: Ase>(version: Version)` in both versions, with ELH on BLS12-381, and with IBE on BN254,
/// where its many pairings cost less. Those after the `;` also run in version 2 with the curves the other way round.
macro_rules! logins {
    ($($test:ident),* $(,)? $(; $($sampled:ident),* $(,)?)?) => {
        $(mod $test { logins!(@both $test); })*
        $($(mod $sampled {
            logins!(@both $sampled);
            logins!(@one $sampled, v2_elh_bn254, V2, Elh, Bn254);
            logins!(@one $sampled, v2_ibe_bls12_381, V2, Ibe, Bls12_381);
        })*)?
    };
    (@both $test:ident) => {
        logins!(@one $test, v1_elh, V1, Elh, Bls12_381);
        logins!(@one $test, v2_elh, V2, Elh, Bls12_381);
        logins!(@one $test, v1_ibe, V1, Ibe, Bn254);
        logins!(@one $test, v2_ibe, V2, Ibe, Bn254);
    };
    (@one $test:ident, $name:ident, $version:ident, $scheme:ident, $curve:ident) => {
        #[test]
        fn $name() {
            let version = crate::handshake::Version::$version;
            abke_wire::block_on(super::$test::<crate::ase::$scheme<abke_curves::$curve>>(version));
        }
    };
}

mod cheating_clients;
mod cheating_servers;
mod extensions;
mod garbage;
mod honest;
mod pseudonyms;
mod revocation;
mod several_issuers;
mod summed;
mod transcripts;

use std::rc::Rc;

use abke_curves::Scalar;
use abke_policy::login::Circuits;
use abke_wire::{Result, Rng};

use super::challenge::Seed;
use super::client::{Answer, ExpectChallenge, ExpectOffer, Offered};
use super::conversation::{Conversation, Step};
use super::server::{self, Certified, Challenged, ExpectKey, Greeted};
use super::{
    Demand, Garbled, Issuers, Membership, Refusal, Selection, SessionSecrets, Terms, Version, Wallet, challenge, v1, v2,
};
use crate::ase::{Ase, Key};
use crate::tests::{NOW, rng};
use crate::{Compiler, Credential, Issuer, IssuerKey, Program, ServerIdentity};

const AUDIENCE: &str = "wss://chat.example";

fn in_each_version(test: impl AsyncFn(Version)) {
    Version::ALL.into_iter().for_each(|version| abke_wire::block_on(test(version)));
}

/// A server with one policy, and the steps of a login to it.
struct Site<A: Ase> {
    version: Version,
    keys: Vec<Rc<IssuerKey<A::Curve>>>,
    policy: &'static str,
    pages: Vec<String>,
    membership: Membership,
    identity: Option<ServerIdentity>,
    compiler: Compiler,
    rng: Rng,
    /// That of the latest challenge.
    seed: Seed,
    /// Each message so far, as sent.
    traffic: Vec<Vec<u8>>,
}

impl<A: Ase> Site<A> {
    fn new(version: Version, issuers: &[&Issuer<A>], policy: &'static str) -> Self {
        let keys = issuers.iter().map(|issuer| issuer.key().clone()).collect();
        Self {
            version,
            keys,
            policy,
            seed: [0; 32],
            pages: Vec::new(),
            membership: Membership::default(),
            identity: None,
            compiler: Compiler::new(1 << 26),
            rng: rng(policy),
            traffic: Vec::new(),
        }
    }

    fn send(&mut self, message: Vec<u8>, max_bytes: usize) -> Vec<u8> {
        assert!(message.len() <= max_bytes);
        self.traffic.push(message.clone());
        message
    }

    async fn demand(&self) -> Demand<A::Curve> {
        let (circuits, audiences) = (&Circuits::default(), vec![AUDIENCE.to_owned()]);
        let terms = Terms {
            version: self.version,
            policy: self.policy,
            circuits,
            audiences,
            pages: self.pages.clone(),
            membership: self.membership.clone(),
            now: NOW,
        };
        Demand::new(Issuers::new(self.keys.clone()).unwrap(), terms, &self.compiler).await.unwrap()
    }

    async fn program(&self) -> Rc<Program> {
        self.demand().await.program(&self.compiler).await.unwrap()
    }

    fn answer_hello(&mut self, hello: &[u8], demand: Demand<A::Curve>) -> (ExpectKey<A::Curve>, super::Flight) {
        Greeted::new(self.version, hello, &mut self.rng).unwrap().offer::<A>(demand, self.identity.as_ref()).unwrap()
    }

    /// Both sides after the offer.
    async fn offered(&mut self) -> (Offered, ExpectKey<A::Curve>) {
        let client = ExpectOffer::new(self.identity.as_ref().map(ServerIdentity::public_key), &mut self.rng);
        let hello = client.hello(self.version);
        let message = self.send(hello.message, super::HELLO_BYTES);
        let (server, offer) = self.answer_hello(&message, self.demand().await);
        (
            client.read_offer(self.version, &self.send(offer.message, hello.max_next_bytes), AUDIENCE, NOW).unwrap(),
            server,
        )
    }

    /// How a client takes an offer that a cheating server has changed.
    async fn read_changed_offer(&mut self, change: impl FnOnce(&mut super::Offer)) -> Result<Offered> {
        let (client, mut demand) = (ExpectOffer::new(None, &mut self.rng), self.demand().await);
        change(&mut demand.offer);
        let (_, offer) = self.answer_hello(&client.hello(self.version).message, demand);
        client.read_offer(self.version, &offer.message, AUDIENCE, NOW)
    }

    async fn choose(&mut self, client: &Offered, credentials: &[&Rc<Credential<A>>]) -> Result<Selection<A>> {
        let wallet = Wallet::new(credentials.iter().map(|&credential| credential.clone()).collect(), &mut self.rng);
        wallet.choose(client.offer(), &Circuits::default(), &self.compiler).await.map_err(Refusal::explain)
    }

    /// What a client shows that does not ask whether its keys meet the policy.
    async fn force(&mut self, credentials: &[&Credential<A>]) -> Selection<A> {
        let (program, randomiser) = (self.program().await, Scalar::random(&mut self.rng));
        let mut keys = Vec::new();
        for (credential, indices) in credentials.iter().zip(program.indices()) {
            keys.push(credential.key.project(indices).unwrap().unlink(&randomiser).await);
        }
        let issuers = credentials.iter().map(|credential| credential.issuer.clone()).collect();
        Selection { program, issuers, randomisers: vec![Scalar::ONE; keys.len()].into(), keys }
    }

    async fn certify(&mut self, server: ExpectKey<A::Curve>, message: &[u8]) -> Result<Certified<A::Curve>> {
        server::verify(vec![server.read_keys::<A>(message).await?], &mut self.rng).await.remove(0)
    }

    async fn challenge(&mut self, server: ExpectKey<A::Curve>, message: &[u8]) -> Result<(Challenged, Vec<u8>)> {
        let certified = self.certify(server, message).await?;
        self.seed = self.rng.bytes();
        let pool = |program: &Program| Some(abke_wire::block_on(Garbled::from_seed(program, &self.seed)));
        let (server, flight) = certified.challenge::<A>(&self.compiler, pool, &mut self.rng).await?;
        Ok((server, flight.message))
    }

    /// Both sides after an honest client's key message, and the challenge that an honest server answers with.
    async fn challenged(
        &mut self,
        credentials: &[&Rc<Credential<A>>],
    ) -> Result<(ExpectChallenge<A>, Challenged, Vec<u8>)> {
        let (client, server) = self.offered().await;
        let selection = self.choose(&client, credentials).await?;
        let (client, key) = client.present(selection, &mut self.rng).await?;
        let message = self.send(key.message, usize::MAX);
        let (server, challenge) = self.challenge(server, &message).await?;
        assert_eq!(challenge.len(), key.max_next_bytes);
        Ok((client, server, self.send(challenge, usize::MAX)))
    }

    /// An honest login. Returns the client's secrets, then the server's.
    async fn login(&mut self, credentials: &[&Rc<Credential<A>>]) -> Result<[SessionSecrets; 2]> {
        let (client, server, challenge) = self.challenged(credentials).await?;
        let (client, commit, server) = match (client.answer(&challenge, &mut self.rng).await?, server) {
            (Answer::Commit(client, commit), Challenged::V1(server)) => (client, commit, server),
            (Answer::Finish(secrets, finish), Challenged::V2(server)) => {
                return Ok([secrets, server.accept(&self.send(finish, usize::MAX))?]);
            }
            _ => panic!("the two sides are in different versions"),
        };
        let (server, open) = server.open(&self.send(commit.message, usize::MAX))?;
        let (client, reveal) = client.reveal(&self.send(open.message, commit.max_next_bytes)).await?;
        let (secrets, accept) = server.accept(&self.send(reveal.message, open.max_next_bytes))?;
        Ok([client.confirm(&self.send(accept, reveal.max_next_bytes))?, secrets])
    }

    /// Shows any keys at all, and stops with the challenge in hand.
    async fn cheat(&mut self, selection: Selection<A>) -> Result<Cheat<A>> {
        let (client, server) = self.offered().await;
        let (ExpectChallenge { mut conversation, program, keys, .. }, key) =
            client.present(selection, &mut self.rng).await?;
        let (server, message) = self.challenge(server, &key.message).await?;
        let transcript = conversation.transcript();
        let challenge = conversation.open(Step::Challenge, &message)?;
        Ok(Cheat { conversation, program, keys, transcript, challenge, server, seed: self.seed })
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
    server: Challenged,
    /// The server's, for a test to compare with.
    seed: Seed,
}

impl<A: Ase> Cheat<A> {
    async fn evaluate(&self) -> Vec<u8> {
        challenge::evaluate(self.conversation.version, &self.program, &self.transcript, &self.keys, &self.challenge)
            .await
            .unwrap()
            .labels
            .to_vec()
    }

    /// Answers the challenge as if these labels were the true ones.
    fn prove(self, labels: &[u8]) -> Result<()> {
        let transcript = self.conversation.transcript();
        if self.conversation.version == Version::V1 {
            return self.reveal(&v1::commitment(&transcript, labels, &[0; 32]), labels);
        }
        let seed = challenge::mask_seed(&self.transcript, labels, self.challenge.last_chunk().unwrap());
        self.finish(&v2::proof(&transcript, &seed))
    }

    fn reveal(mut self, commitment: &[u8], labels: &[u8]) -> Result<()> {
        let Challenged::V1(server) = self.server else { panic!("only version 1 has a reveal") };
        let (server, open) = server.open(&self.conversation.seal(Step::Commit, commitment)?)?;
        self.conversation.open(Step::Open, &open.message)?;
        server.accept(&self.conversation.seal(Step::Reveal, &[labels, &[0; 32]].concat())?).map(drop)
    }

    fn finish(mut self, body: &[u8]) -> Result<()> {
        let Challenged::V2(server) = self.server else { panic!("only version 2 has a finish") };
        server.accept(&self.conversation.seal(Step::Finish, body)?).map(drop)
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
