use std::collections::BTreeSet;
use std::rc::Rc;

use abke_curves::Group;
use abke_policy::login::Circuits;
use abke_wire::Code;
use serde_json::json;

use super::Site;
use crate::ServerIdentity;
use crate::ase::{Ase, G1};
use crate::handshake::conversation::Step;
use crate::handshake::{Garbled, Version, Wallet};
use crate::tests::{assert_fails, issue, issuer, rng, suites};

logins!(
    refusals_have_their_reasons,
    two_logins_share_no_group_element,
    a_key_unlinked_ahead_logs_in,
    a_garbling_serves_only_its_own_program,
    a_hello_does_not_keep_its_program,
    an_expired_credential_is_explained_as_fully_as_any;
    both_sides_get_the_same_fresh_secrets,
);

suites!(hellos_share_a_key_that_is_not_cached);

async fn both_sides_get_the_same_fresh_secrets<A: Ase>(version: Version) {
    let rng = &mut rng("honest");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true, "level": 5 }), rng).await;
    let mut site = Site::new(version, &[&gov], "adult and level >= 3");
    site.identity = Some(ServerIdentity::create(rng));

    let mut seen = BTreeSet::new();
    for _ in 0..2 {
        let [client, server] = site.login(&[&credential]).await.unwrap();
        assert_eq!((client.send, client.receive, client.exporter), (server.receive, server.send, server.exporter));
        seen.extend([client.send, client.receive, client.exporter]);
    }
    assert_eq!(seen.len(), 6);
    for text in [&b"adult"[..], b"level", b"chat.example"] {
        assert!(!site.traffic.concat().windows(text.len()).any(|window| window == text));
    }
}

async fn refusals_have_their_reasons<A: Ase>(version: Version) {
    let rng = &mut rng("refusals");
    let (gov, impostor) = (issuer::<A>("gov", rng).await, issuer::<A>("gov", rng).await);
    let minor = issue(&gov, json!({}), rng).await;
    let lapsed = issue(&gov, json!({ "adult": true, "expires": "2029-12-31" }), rng).await;
    let last_day = issue(&gov, json!({ "adult": true, "expires": "2030-01-01" }), rng).await;
    let foreign = issue(&impostor, json!({ "adult": true }), rng).await;

    let mut site = Site::new(version, &[&gov], "adult");
    assert_fails(site.login(&[&minor]).await, Code::NotSatisfied, "adult");
    assert_fails(site.login(&[&lapsed]).await, Code::Expired, "2029-12-31");
    assert_fails(site.login(&[&foreign]).await, Code::WrongAuthority, "gov");
    assert_fails(site.login(&[]).await, Code::WrongAuthority, "gov");
    site.login(&[&minor, &foreign, &lapsed, &last_day]).await.unwrap();

    // A dropped bit is not a 0.
    let delegate = Rc::new(minor.delegate(&["level"], rng).await.unwrap());
    assert_fails(Site::new(version, &[&gov], "not adult").login(&[&delegate]).await, Code::NotSatisfied, "");

    let (client, server) = site.offered().await;
    assert_fails(server.read_keys::<A>(&client.decline().unwrap()).await, Code::Declined, "declined");
}

async fn two_logins_share_no_group_element<A: Ase>(version: Version) {
    let rng = &mut rng("unlinkable");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let mut site = Site::new(version, &[&gov], "adult");

    let issued = credential.key.public();
    let mut points = G1::<A>::encode(&[&issued.elements[..], &issued.signatures].concat());
    if issued.signatures.len() > 1 {
        points.extend(G1::<A>::encode(&[G1::<A>::sum(&issued.signatures)]));
    }
    for _ in 0..2 {
        let (client, mut server) = site.offered().await;
        let selection = site.choose(&client, &[&credential]).await.unwrap();
        let body = server
            .conversation
            .open(Step::Key, &client.present(selection, &mut site.rng).await.unwrap().1.message)
            .unwrap();
        assert_eq!(body[4..36], *gov.key().id());
        let shown = if version == Version::V1 {
            G1::<A>::decode(&body[36..])
        } else {
            G1::<A>::decode_uncompressed(&body[36..])
        };
        points.extend(G1::<A>::encode(&shown.unwrap()));
    }
    let points: Vec<_> = points.chunks(G1::<A>::BYTES).collect();
    assert_eq!(points.iter().collect::<BTreeSet<_>>().len(), points.len());
}

async fn a_key_unlinked_ahead_logs_in<A: Ase>(version: Version) {
    let rng = &mut rng("ahead");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let mut wallet = Wallet::new(vec![credential.clone()], rng);
    wallet.unlink_ahead().await;

    let mut site = Site::new(version, &[&gov], "adult");
    let offer = site.demand().await.offer;
    let selection = wallet.choose(&offer, &Circuits::default(), &site.compiler).await.ok().unwrap();
    assert!(selection.keys[0].public().elements.iter().all(|point| !credential.key.public().elements.contains(point)));
    site.admits(selection).await.unwrap();
}

async fn a_garbling_serves_only_its_own_program<A: Ase>(version: Version) {
    let rng = &mut rng("pool");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let other = Garbled::new(&*Site::new(version, &[&gov], "not adult").program().await, rng).await;

    let mut site = Site::new(version, &[&gov], "adult");
    let (client, server) = site.offered().await;
    let (_, key) = client.present(site.force(&[&credential]).await, &mut site.rng).await.unwrap();
    let certified = site.certify(server, &key.message).await.unwrap();
    assert_fails(
        certified.challenge::<A>(&site.compiler, |_| Some(other), rng).await,
        Code::Internal,
        "another policy",
    );
}

/// Every program is too heavy for this compiler, which so keeps only the latest.
async fn a_hello_does_not_keep_its_program<A: Ase>(version: Version) {
    let rng = &mut rng("hello");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let mut site = Site::new(version, &[&gov], "adult");
    site.compiler = crate::Compiler::new(1);
    let (client, server) = site.offered().await;
    let program = Rc::downgrade(&site.program().await);
    assert!(program.ptr_eq(&Rc::downgrade(&site.program().await)) && program.strong_count() == 1);
    let (_, key) = client.present(site.force(&[&credential]).await, &mut site.rng).await.unwrap();

    site.policy = "student";
    site.program().await;
    assert_eq!(program.strong_count(), 0);
    assert_eq!(site.challenge(server, &key.message).await.unwrap().1.len(), key.max_next_bytes);
}

/// No key fits in this keyring.
async fn hellos_share_a_key_that_is_not_cached<A: Ase>() {
    let stored = issuer::<A>("gov", &mut rng("shared")).await.key().to_stored();
    let keyring = crate::Keyring::new(1);
    let keys = [(); 2].map(|()| keyring.read::<A>(&stored).unwrap());
    assert!(Rc::ptr_eq(&keys[0], &keys[1]));
    assert_eq!(Rc::strong_count(&keys[0]), 2);
}

/// A shorter way to `EXPIRED` would show in the time that the refusal takes.
async fn an_expired_credential_is_explained_as_fully_as_any<A: Ase>(version: Version) {
    let rng = &mut rng("expired");
    let gov = issuer::<A>("gov", rng).await;
    let mut site = Site::new(version, &[&gov], "adult");
    let (client, _) = site.offered().await;
    for (expires, code) in [("2001-01-01", Code::Expired), ("2099-01-01", Code::NotSatisfied)] {
        let credential = issue(&gov, json!({ "expires": expires }), rng).await;
        assert_fails(site.choose(&client, &[&credential]).await, code, "It lacks: adult");
    }
}
