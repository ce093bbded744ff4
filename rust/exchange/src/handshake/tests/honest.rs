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
use crate::handshake::{Garbled, Wallet};
use crate::tests::{assert_fails, issue, issuer, rng, suites};

suites!(
    refusals_have_their_reasons,
    two_logins_share_no_group_element,
    a_key_unlinked_ahead_logs_in,
    a_garbling_serves_only_its_own_program;
    both_sides_get_the_same_fresh_secrets,
);

async fn both_sides_get_the_same_fresh_secrets<A: Ase>() {
    let rng = &mut rng("honest");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true, "level": 5 }), rng).await;
    let mut site = Site::new(&[&gov], "adult and level >= 3");
    site.identity = Some(ServerIdentity::create(rng));

    let mut seen = BTreeSet::new();
    for _ in 0..2 {
        let [client, server] = site.login(&[&credential]).await.unwrap();
        assert_eq!((client.send, client.receive, client.exporter), (server.receive, server.send, server.exporter));
        seen.extend([client.send, client.receive, client.exporter]);
    }
    assert_eq!(seen.len(), 6);
    for text in [&b"adult"[..], b"level", b"chat.example"] {
        assert!(!site.wire.concat().windows(text.len()).any(|window| window == text));
    }
}

async fn refusals_have_their_reasons<A: Ase>() {
    let rng = &mut rng("refusals");
    let (gov, impostor) = (issuer::<A>("gov", rng).await, issuer::<A>("gov", rng).await);
    let minor = issue(&gov, json!({}), rng).await;
    let lapsed = issue(&gov, json!({ "adult": true, "expires": "2029-12-31" }), rng).await;
    let last_day = issue(&gov, json!({ "adult": true, "expires": "2030-01-01" }), rng).await;
    let foreign = issue(&impostor, json!({ "adult": true }), rng).await;

    let mut site = Site::new(&[&gov], "adult");
    assert_fails(site.login(&[&minor]).await, Code::NotSatisfied, "adult");
    assert_fails(site.login(&[&lapsed]).await, Code::Expired, "2029-12-31");
    assert_fails(site.login(&[&foreign]).await, Code::WrongAuthority, "gov");
    assert_fails(site.login(&[]).await, Code::WrongAuthority, "gov");
    site.login(&[&minor, &foreign, &lapsed, &last_day]).await.unwrap();

    // A dropped bit is not a 0.
    let delegate = Rc::new(minor.delegate(&["level"], rng).await.unwrap());
    assert_fails(Site::new(&[&gov], "not adult").login(&[&delegate]).await, Code::NotSatisfied, "");

    let (client, server) = site.offered().await;
    assert_fails(server.read_keys::<A>(&client.decline().unwrap()).await, Code::Declined, "declined");
}

async fn two_logins_share_no_group_element<A: Ase>() {
    let rng = &mut rng("unlinkable");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let mut site = Site::new(&[&gov], "adult");

    let issued = credential.key.public();
    let mut points = G1::<A>::encode(&[&issued.elements[..], &issued.signatures].concat());
    for _ in 0..2 {
        let (client, mut server) = site.offered().await;
        let selection = site.choose(&client, &[&credential]).await.unwrap();
        let body = server.conversation.open(Step::Key, &client.present(selection).unwrap().1.message).unwrap();
        assert_eq!(body[4..36], *gov.key().id());
        points.extend(&body[36..]);
    }
    let points: Vec<_> = points.chunks(G1::<A>::BYTES).collect();
    assert_eq!(points.iter().collect::<BTreeSet<_>>().len(), points.len());
}

async fn a_key_unlinked_ahead_logs_in<A: Ase>() {
    let rng = &mut rng("ahead");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let mut wallet = Wallet::new(vec![credential.clone()], rng);
    wallet.unlink_ahead().await;

    let mut site = Site::new(&[&gov], "adult");
    let offer = site.demand().await.offer;
    let selection = wallet.choose(&offer, &Circuits::default(), &site.compiler).await.ok().unwrap();
    assert!(selection.keys[0].public().elements.iter().all(|point| !credential.key.public().elements.contains(point)));
    site.admits(selection).await.unwrap();
}

async fn a_garbling_serves_only_its_own_program<A: Ase>() {
    let rng = &mut rng("pool");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let other = Garbled::new(&*Site::new(&[&gov], "not adult").program().await, rng).await;

    let mut site = Site::new(&[&gov], "adult");
    let (client, server) = site.offered().await;
    let (_, key) = client.present(site.force(&[&credential]).await).unwrap();
    let certified = site.certify(server, &key.message).await.unwrap();
    assert_fails(certified.challenge::<A>(other).await, Code::Internal, "another policy");
}
