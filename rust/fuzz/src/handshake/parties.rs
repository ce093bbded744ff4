//! The real client and the real server, each with seeded coins of its own, so that either can be run again alone.

use std::cell::OnceCell;
use std::rc::Rc;

use abke_exchange::ase::Ase;
use abke_exchange::handshake::client::{Answer, ExpectChallenge, ExpectOffer};
use abke_exchange::handshake::server::{self, Challenged, ExpectKey, Greeted};
use abke_exchange::handshake::{Demand, Flight, Issuers, Membership, Refusal, Terms, Version, Wallet};
use abke_exchange::pseudonym::{HolderSecret, Scope};
use abke_exchange::revocation::Validity;
use abke_exchange::{Compiler, Credential, Features, Issuer, Statement};
use abke_policy::{Circuits, Schema};
use abke_wire::{Data, Result, block_on};
use serde_json::json;

use super::Side;
use crate::{NOW, rng};

const AUDIENCE: &str = "wss://chat.example";
const POLICY: &str = "adult and level < 5";

pub trait Parties {
    /// The messages of an honest login.
    fn record(&self) -> Result<Vec<Vec<u8>>>;
    /// Gives one side the other's messages. It succeeds if that side ends with a session.
    fn replay(&self, side: Side, messages: &[Vec<u8>]) -> Result<()>;
}

pub struct Site<A: Ase> {
    version: Version,
    credential: Rc<Credential<A>>,
    membership: Membership,
    compiler: Compiler,
    /// The recorded hello and key, and the server after them, which takes hundreds of times longer to make than to copy.
    challenged: OnceCell<([Vec<u8>; 2], Challenged)>,
}

impl<A: Ase> Site<A> {
    /// With ELH in version 2, the login has every extension.
    pub async fn new(version: Version) -> Self {
        let is_extended = version == Version::V2 && A::HAS_PSEUDONYMS;
        let features = Features { pseudonyms: is_extended, revocable: is_extended };
        let schema = json!({ "adult": "flag", "level": { "type": "uint", "bits": 3 } });
        let schema = Schema::from_data(&Data::from(&schema)).unwrap();
        let values = Data::from(&json!({ "adult": true, "level": 2 }));
        let statement = Statement::new(&schema, &values, &Data::Null, None, NOW).unwrap();
        let coins = &mut rng("issuer");
        let issuer = Issuer::<A>::create_with("gov", schema, features, coins).await.unwrap();
        let (holder, statement) =
            (is_extended.then(|| HolderSecret::create(coins)), statement.under(issuer.key(), coins));
        let credential = Rc::new(issuer.issue_to(holder.as_ref(), statement, coins).await.unwrap());
        let mut membership = Membership::default();
        if is_extended {
            let today = Validity { made: 1000 * NOW as u64, lapses: 1000 * (NOW as u64 + 86_400) };
            membership.lists.push(Rc::new(issuer.revocation_list(&[7, 70_000], today).unwrap()));
            membership.pseudonym = Some(Scope::new("gov", "https://chat.example", "poll 7").unwrap());
        }
        Self { version, credential, membership, compiler: Compiler::new(1 << 24), challenged: OnceCell::new() }
    }

    async fn offer(&self, hello: &[u8]) -> Result<(ExpectKey<A::Curve>, Flight)> {
        let server = Greeted::new(self.version, hello, &mut rng("server"))?;
        let terms = Terms {
            membership: self.membership.clone(),
            version: self.version,
            policy: POLICY,
            circuits: &Circuits::new(),
            audiences: vec![AUDIENCE.into()],
            pages: vec!["https://app.example".into()],
            now: NOW,
        };
        let issuers = Issuers::new(vec![self.credential.issuer().clone()])?;
        server.offer::<A>(Demand::new(issuers, terms, &self.compiler).await?, None)
    }

    async fn key(&self, offer: &[u8]) -> Result<(ExpectChallenge<A>, Flight)> {
        let client = ExpectOffer::new(None, &mut rng("client")).read_offer(self.version, offer, AUDIENCE, NOW)?;
        client.offer().check_readable()?;
        let wallet = Wallet::new(vec![self.credential.clone()], &mut rng("wallet"));
        let selection = wallet.choose(client.offer(), &Circuits::new(), &self.compiler).await;
        client.present(selection.map_err(Refusal::explain)?, &mut rng("proof")).await
    }

    async fn challenge(&self, server: ExpectKey<A::Curve>, key: &[u8]) -> Result<(Challenged, Flight)> {
        let coins = &mut rng("challenge");
        let server = server::verify(vec![server.read_keys::<A>(key).await?], coins).await.remove(0)?;
        server.challenge::<A>(&self.compiler, |_| None, coins).await
    }

    async fn login(&self) -> Result<Vec<Vec<u8>>> {
        let hello = ExpectOffer::new(None, &mut rng("client")).hello(self.version);
        let (server, offer) = self.offer(&hello.message).await?;
        let (client, key) = self.key(&offer.message).await?;
        let (server, challenge) = self.challenge(server, &key.message).await?;
        self.challenged.get_or_init(|| ([hello.message.clone(), key.message.clone()], server.clone()));
        let ending = match (client.answer(&challenge.message, &mut rng("nonce")).await?, server) {
            (Answer::Commit(client, commit), Challenged::V1(server)) => {
                let (server, open) = server.open(&commit.message)?;
                let (_, reveal) = client.reveal(&open.message).await?;
                let (_, accept) = server.accept(&reveal.message)?;
                vec![commit.message, open.message, reveal.message, accept]
            }
            (Answer::Finish(_, finish), _) => vec![finish],
            _ => panic!("the two sides are in different versions"),
        };
        Ok([hello, offer, key, challenge].map(|flight| flight.message).into_iter().chain(ending).collect())
    }

    async fn client(&self, messages: &[Vec<u8>]) -> Result<()> {
        let (client, _) = self.key(&messages[1]).await?;
        match client.answer(&messages[3], &mut rng("nonce")).await? {
            Answer::Commit(client, _) => client.reveal(&messages[5]).await?.0.confirm(&messages[7]).map(drop),
            Answer::Finish(..) => Ok(()),
        }
    }

    async fn server(&self, messages: &[Vec<u8>]) -> Result<()> {
        let server = match self.challenged.get() {
            Some(([hello, key], server)) if (hello, key) == (&messages[0], &messages[2]) => server.clone(),
            _ => self.challenge(self.offer(&messages[0]).await?.0, &messages[2]).await?.0,
        };
        match server {
            Challenged::V1(server) => server.open(&messages[4])?.0.accept(&messages[6]).map(drop),
            Challenged::V2(server) => server.accept(&messages[4]).map(drop),
        }
    }
}

impl<A: Ase> Parties for Site<A> {
    fn record(&self) -> Result<Vec<Vec<u8>>> {
        block_on(self.login())
    }

    fn replay(&self, side: Side, messages: &[Vec<u8>]) -> Result<()> {
        match side {
            Side::Client => block_on(self.client(messages)),
            Side::Server => block_on(self.server(messages)),
        }
    }
}
