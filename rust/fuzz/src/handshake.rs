//! A login between the real client and the real server, in which one message is replaced inside the encryption.
//!
//! The first byte of the input picks the scheme and the message, and the rest replaces it. Both sides are seeded, so
//! the meddler can repeat their key agreement. It does that with abke-exchange's own source, which is private there:
//! this way the crate that ships has no hook.

#[path = "../../exchange/src/handshake/agreement.rs"]
#[allow(dead_code)]
mod agreement;
#[path = "../../exchange/src/handshake/conversation.rs"]
#[allow(dead_code)]
mod conversation;

use std::rc::Rc;

use abke_curves::{Bls12_381, Bn254};
use abke_exchange::ase::{Ase, Elh, Ibe};
use abke_exchange::handshake::client::ExpectOffer;
use abke_exchange::handshake::server::{self, Greeted};
use abke_exchange::handshake::{Demand, Garbled, Issuers, Refusal, Wallet};
use abke_exchange::{Compiler, Credential, Issuer, Statement};
use abke_policy::{Circuits, Schema};
use abke_wire::{Data, Reader, Result, block_on};
use serde_json::json;

use self::conversation::{Conversation, Step};
use crate::{NOW, accepted, rng};

/// The places in a login of the hello, and the bodies of key, commit and reveal.
pub const TO_SERVER: &[usize] = &[0, 3, 5, 7];
/// The offer's body, the whole offer, and the bodies of challenge, open and accept.
pub const TO_CLIENT: &[usize] = &[1, 2, 4, 6, 8];

const AUDIENCE: &str = "wss://chat.example";
const POLICY: &str = "adult and level < 5";

thread_local! {
    static SITES: (Site<Elh<Bls12_381>>, Site<Ibe<Bn254>>) = (block_on(Site::new()), block_on(Site::new()));
}

pub fn seeds(places: &[usize]) -> Vec<Vec<u8>> {
    let seed = |choice: usize| {
        let mut meddler = Meddler::default();
        login(choice, &mut meddler).unwrap();
        [&[choice as u8], &meddler.sent[places[choice / 2]][..]].concat()
    };
    (0..2 * places.len()).map(seed).collect()
}

pub fn run(places: &[usize], input: &[u8]) {
    let Some((&choice, replacement)) = input.split_first() else { return };
    let place = places[usize::from(choice / 2) % places.len()];
    let mut meddler = Meddler { replacement: Some((place, replacement)), sent: Vec::new() };
    let has_session = accepted(login(choice.into(), &mut meddler)).is_some();
    assert_eq!(has_session, meddler.sent[place] == replacement);
    assert!(has_session || place != 7 || meddler.sent.len() == 8, "the server took a changed reveal");
}

fn login(choice: usize, meddler: &mut Meddler) -> Result<()> {
    SITES.with(|(elh, ibe)| match choice % 2 {
        0 => block_on(elh.login(meddler)),
        _ => block_on(ibe.login(meddler)),
    })
}

#[derive(Default)]
struct Meddler<'a> {
    replacement: Option<(usize, &'a [u8])>,
    sent: Vec<Vec<u8>>,
}

impl Meddler<'_> {
    fn pass(&mut self, bytes: Vec<u8>) -> Vec<u8> {
        let replacement = self.replacement.filter(|&(place, _)| place == self.sent.len());
        self.sent.push(bytes.clone());
        replacement.map_or(bytes, |(_, replacement)| replacement.to_vec())
    }

    fn relay(&mut self, step: Step, message: &[u8], from: &mut Conversation, to: &mut Conversation) -> Result<Vec<u8>> {
        to.seal(step, &self.pass(from.open(step, message)?))
    }
}

struct Site<A: Ase> {
    credential: Rc<Credential<A>>,
    compiler: Compiler,
}

impl<A: Ase> Site<A> {
    async fn new() -> Self {
        let schema = json!({ "adult": "flag", "level": { "type": "uint", "bits": 3 } });
        let schema = Schema::from_data(&Data::from(&schema)).unwrap();
        let values = Data::from(&json!({ "adult": true, "level": 2 }));
        let statement = Statement::new(&schema, &values, &Data::Null, None, NOW).unwrap();
        let issuer = Issuer::<A>::create("gov", schema, &mut rng("issuer")).await.unwrap();
        let credential = Rc::new(issuer.issue(statement, &mut rng("credential")).await.unwrap());
        Self { credential, compiler: Compiler::new(1 << 24) }
    }

    async fn login(&self, meddler: &mut Meddler<'_>) -> Result<()> {
        let (coins, circuits) = (&mut rng("coins"), Circuits::new());
        let (client, hello) = ExpectOffer::hello(None, &mut rng("client"));
        let server = Greeted::new(&meddler.pass(hello.message.clone()), &mut rng("server"))?;
        let issuers = Issuers::new(vec![self.credential.issuer().clone()])?;
        let demand = Demand::new(issuers, POLICY, &circuits, vec![AUDIENCE.into()], NOW, &self.compiler).await?;
        let (server, offer) = server.offer::<A>(demand, None)?;

        let mut reader = Reader::new(&offer.message, "offer");
        let with_server = &mut agreement::ClientShare::new(&mut rng("client")).agree(&mut reader)?;
        let (with_client, share) = &mut agreement::answer_hello(&hello.message, &mut rng("server"))?;
        share.extend(meddler.relay(Step::Offer, reader.rest(), with_server, with_client)?);
        let client = client.read_offer(&meddler.pass(share.clone()), AUDIENCE, NOW)?;
        client.offer().check_policy()?;
        let wallet = Wallet::new(vec![self.credential.clone()], coins);
        let selection = wallet.choose(client.offer(), &circuits, &self.compiler).await.map_err(Refusal::explain)?;
        let (client, key) = client.present(selection)?;

        let key = meddler.relay(Step::Key, &key.message, with_client, with_server)?;
        let server = server::verify(vec![server.read_keys::<A>(&key).await?], coins).await.remove(0)?;
        let program = server.program(&self.compiler).await?;
        let garbled = Garbled::new(&program, coins).await;
        let (server, challenge) = server.challenge::<A>(&program, garbled).await?;
        let challenge = meddler.relay(Step::Challenge, &challenge.message, with_server, with_client)?;
        let (client, commit) = client.commit(&challenge, coins).await?;
        let (server, open) = server.open(&meddler.relay(Step::Commit, &commit.message, with_client, with_server)?)?;
        let open = meddler.relay(Step::Open, &open.message, with_server, with_client)?;
        let (client, reveal) = client.reveal(&open).await?;
        let (_, accept) = server.accept(&meddler.relay(Step::Reveal, &reveal.message, with_client, with_server)?)?;
        client.finish(&meddler.relay(Step::Accept, &accept, with_server, with_client)?).map(drop)
    }
}
