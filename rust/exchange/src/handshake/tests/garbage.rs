//! Damage inside the encryption, where the parsers are.

use abke_policy::login::Circuits;
use abke_wire::{Code, Reader, Result, Rng};
use serde_json::json;

use super::{AUDIENCE, Site};
use crate::ase::Ase;
use crate::handshake::client::ExpectOffer;
use crate::handshake::conversation::{Conversation, Step};
use crate::handshake::server::Greeted;
use crate::handshake::{Wallet, agreement};
use crate::tests::{NOW, assert_fails, damage, issue, issuer, rng, suites};

suites!(a_damaged_offer_gives_a_coded_error, no_damaged_body_ends_in_a_session);

#[test]
fn a_damaged_hello_gives_a_coded_error() {
    let rng = &mut rng("hello");
    let hello = ExpectOffer::hello(None, rng).1.message;
    let with = |at: usize, bytes: &[u8]| [&hello[..at], bytes, &hello[at + bytes.len()..]].concat();
    assert_fails(Greeted::new(&with(0, &[2]), rng), Code::UnsupportedVersion, "version 2");
    assert_fails(Greeted::new(&with(0, &[0]), rng), Code::PeerMisbehaved, "version");
    assert_fails(Greeted::new(&with(33, &[0xff; 3]), rng), Code::PeerMisbehaved, "KEM key");
    for length in [0, 1, 33, hello.len() - 1, hello.len() + 1] {
        let resized: Vec<_> = hello.iter().copied().cycle().take(length).collect();
        assert_fails(Greeted::new(&resized, rng), Code::PeerMisbehaved, "");
    }
}

async fn a_damaged_offer_gives_a_coded_error<A: Ase>() {
    let rng = &mut rng("offer");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let mut site = Site::new(&[&gov], "adult and level < 5");
    let (client, hello) = ExpectOffer::hello(None, rng);
    let message = site.answer_hello(&hello.message, site.demand().await).1.message;
    let mut reader = Reader::new(&message, "offer");
    let body = client.share.agree(&mut reader).unwrap().open(Step::Offer, reader.rest()).unwrap();

    for _ in 0..200 {
        let (client, hello) = ExpectOffer::hello(None, rng);
        let (mut conversation, share) = agreement::answer_hello(&hello.message, rng).unwrap();
        let mut body = body.clone();
        damage(&mut body, rng);
        match client.read_offer(&[share, conversation.seal(Step::Offer, &body).unwrap()].concat(), AUDIENCE, NOW) {
            Err(error) => assert_eq!(error.code, Code::PeerMisbehaved),
            Ok(client) => {
                let wallet = Wallet::new(vec![credential.clone()], rng);
                if let Err(refusal) = wallet.choose(client.offer(), &Circuits::default(), &site.compiler).await {
                    assert_ne!(refusal.explain().code, Code::Internal);
                }
            }
        }
    }
}

/// Sits between two honest sides with the keys of both, and damages the body of one step.
struct Meddler {
    target: Step,
    rng: Rng,
}

impl Meddler {
    /// `sender` is as it was before it sealed the message, and `receiver` has yet to open it.
    fn pass(&mut self, step: Step, mut sender: Conversation, receiver: &Conversation, message: Vec<u8>) -> Vec<u8> {
        if step != self.target {
            return message;
        }
        let mut body = receiver.clone().open(step, &message).unwrap();
        damage(&mut body, &mut self.rng);
        sender.seal(step, &body).unwrap()
    }
}

async fn no_damaged_body_ends_in_a_session<A: Ase>() {
    let rng = &mut rng("bodies");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let mut site = Site::new(&[&gov], "adult");
    let steps = [Step::Key, Step::Challenge, Step::Commit, Step::Open, Step::Reveal];

    for target in steps.repeat(if A::HAS_SERIAL { 2 } else { 10 }) {
        let mut meddler = Meddler { target, rng: Rng::from_seed(&rng.bytes::<32>()) };
        let login: Result<_> = async {
            let (client, server) = site.offered().await;
            let (client_was, selection) = (client.conversation.clone(), site.force(&[&credential]).await);
            let (client, key) = client.present(selection)?;
            let key = meddler.pass(Step::Key, client_was, &server.conversation, key.message);

            let mut server_was = server.conversation.clone();
            server_was.open(Step::Key, &key)?;
            let (server, challenge) = site.challenge(server, &key).await?;
            let challenge = meddler.pass(Step::Challenge, server_was, &client.conversation, challenge);

            let mut client_was = client.conversation.clone();
            client_was.open(Step::Challenge, &challenge)?;
            let (client, commit) = client.commit(&challenge, rng).await?;
            let commit = meddler.pass(Step::Commit, client_was, &server.conversation, commit.message);

            let mut server_was = server.conversation.clone();
            server_was.open(Step::Commit, &commit)?;
            let (server, open) = server.open(&commit)?;
            let open = meddler.pass(Step::Open, server_was, &client.login.conversation, open.message);

            let mut client_was = client.login.conversation.clone();
            client_was.open(Step::Open, &open)?;
            let (_, reveal) = client.reveal(&open).await?;
            let reveal = meddler.pass(Step::Reveal, client_was, &server.conversation, reveal.message);
            server.accept(&reveal)
        }
        .await;
        assert_fails(login, Code::PeerMisbehaved, "");
    }
}
