//! Damage inside the encryption, where the parsers are.

use abke_policy::login::Circuits;
use abke_wire::{Code, Reader, Result, Rng};
use serde_json::json;

use super::{AUDIENCE, Site};
use crate::ase::Ase;
use crate::handshake::client::{Answer, ExpectOffer};
use crate::handshake::conversation::{Conversation, Step};
use crate::handshake::server::{Challenged, Greeted};
use crate::handshake::{Version, Wallet, agreement};
use crate::tests::{NOW, assert_fails, damage, issue, issuer, rng};

logins!(a_damaged_offer_gives_a_coded_error, no_damaged_body_ends_in_a_session);

#[test]
fn a_damaged_hello_gives_a_coded_error() {
    let rng = &mut rng("hello");
    for (version, other) in [(Version::V1, 2), (Version::V2, 1), (Version::V2, 3)] {
        let hello = ExpectOffer::new(None, rng).hello(version).message;
        let with = |at: usize, bytes: &[u8]| [&hello[..at], bytes, &hello[at + bytes.len()..]].concat();
        assert_fails(
            Greeted::new(version, &with(0, &[other]), rng),
            Code::UnsupportedVersion,
            &format!("has version {other}"),
        );
        assert_fails(Greeted::new(version, &with(0, &[0]), rng), Code::PeerMisbehaved, "version");
        assert_fails(Greeted::new(version, &with(33, &[0xff; 3]), rng), Code::PeerMisbehaved, "KEM key");
        for length in [0, 1, 33, hello.len() - 1, hello.len() + 1] {
            let resized: Vec<_> = hello.iter().copied().cycle().take(length).collect();
            assert_fails(Greeted::new(version, &resized, rng), Code::PeerMisbehaved, "");
        }
    }
}

async fn a_damaged_offer_gives_a_coded_error<A: Ase>(version: Version) {
    let rng = &mut rng("offer");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let mut site = Site::new(version, &[&gov], "adult and level < 5");
    site.pages = vec!["https://app.example".into()];
    let client = ExpectOffer::new(None, rng);
    let hello = client.hello(version);
    let message = site.answer_hello(&hello.message, site.demand().await).1.message;
    let mut reader = Reader::new(&message, "offer");
    let body = client.share.agree(version, &mut reader).unwrap().open(Step::Offer, reader.rest()).unwrap();

    for _ in 0..200 {
        let client = ExpectOffer::new(None, rng);
        let hello = client.hello(version);
        let (mut conversation, share) = agreement::answer_hello(version, &hello.message, rng).unwrap();
        let mut body = body.clone();
        damage(&mut body, rng);
        match client.read_offer(
            version,
            &[share, conversation.seal(Step::Offer, &body).unwrap()].concat(),
            AUDIENCE,
            NOW,
        ) {
            Err(error) => assert!(matches!(error.code, Code::PeerMisbehaved | Code::UnsupportedVersion)),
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

async fn no_damaged_body_ends_in_a_session<A: Ase>(version: Version) {
    let rng = &mut rng("bodies");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let mut site = Site::new(version, &[&gov], "adult");
    let steps = match version {
        Version::V1 => &[Step::Key, Step::Challenge, Step::Commit, Step::Open, Step::Reveal][..],
        Version::V2 => &[Step::Key, Step::Challenge, Step::Finish],
    };

    for target in steps.repeat(if A::HAS_SERIAL { 2 } else { 10 }) {
        let mut meddler = Meddler { target, rng: Rng::from_seed(&rng.bytes::<32>()) };
        let login: Result<_> = async {
            let (client, server) = site.offered().await;
            let (client_was, selection) = (client.conversation.clone(), site.force(&[&credential]).await);
            let (client, key) = client.present(selection, &mut site.rng).await?;
            let key = meddler.pass(Step::Key, client_was, &server.conversation, key.message);

            let mut server_was = server.conversation.clone();
            server_was.open(Step::Key, &key)?;
            let (server, challenge) = site.challenge(server, &key).await?;
            let challenge = meddler.pass(Step::Challenge, server_was, &client.conversation, challenge);

            let mut client_was = client.conversation.clone();
            client_was.open(Step::Challenge, &challenge)?;
            let (client, commit, server) = match (client.answer(&challenge, rng).await?, server) {
                (Answer::Commit(client, commit), Challenged::V1(server)) => (client, commit, server),
                (Answer::Finish(_, finish), Challenged::V2(server)) => {
                    let finish = meddler.pass(Step::Finish, client_was, &server.conversation, finish);
                    return server.accept(&finish);
                }
                _ => panic!("the two sides are in different versions"),
            };
            let commit = meddler.pass(Step::Commit, client_was, &server.conversation, commit.message);

            let mut server_was = server.conversation.clone();
            server_was.open(Step::Commit, &commit)?;
            let (server, open) = server.open(&commit)?;
            let open = meddler.pass(Step::Open, server_was, &client.evaluated.login.conversation, open.message);

            let mut client_was = client.evaluated.login.conversation.clone();
            client_was.open(Step::Open, &open)?;
            let (_, reveal) = client.reveal(&open).await?;
            let reveal = meddler.pass(Step::Reveal, client_was, &server.conversation, reveal.message);
            server.accept(&reveal).map(|(secrets, _)| secrets)
        }
        .await;
        assert_fails(login, Code::PeerMisbehaved, "");
    }
}
