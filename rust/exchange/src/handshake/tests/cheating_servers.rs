use std::rc::Rc;

use abke_curves::{Bls12_381, Group};
use abke_policy::login::Circuits;
use abke_wire::{Code, Result, block_on};
use serde_json::json;

use super::{AUDIENCE, Site};
use crate::ase::{Ase, Elh, G1, Ibe};
use crate::handshake::client::{ExpectOffer, Offered};
use crate::handshake::conversation::Step;
use crate::handshake::server::Presented;
use crate::handshake::{Demand, Garbled, Offer, Wallet};
use crate::tests::{NOW, ORDER_THREE, assert_fails, issue, issuer, rng, suites};
use crate::{Credential, ServerIdentity, ServerKey};

suites!(
    another_policys_circuit_gets_no_reveal,
    a_wrong_seed_gets_no_reveal,
    an_unmet_policy_reveals_no_label,
    a_wrong_confirmation_gives_no_session,
    an_identity_in_the_header_is_refused;
    a_changed_gate_gets_no_reveal,
    a_spoiled_label_looks_the_same_for_either_bit,
);

/// What the server sees of a login: the length of each message after the challenge. And how it ends for the client.
type Outcome = (Vec<usize>, Result<()>);

/// A server that garbles the policy of `garbler`, changes the challenge by `edit`, and opens with `seed`.
async fn cheat<A: Ase>(
    site: &mut Site<A>,
    credential: &Rc<Credential<A>>,
    garbler: Option<&Site<A>>,
    edit: impl FnOnce(&mut Vec<u8>),
    seed: Option<[u8; 32]>,
) -> Outcome {
    let (client, server) = site.offered().await;
    let (client, key) = client.present(site.force(&[credential]).await).unwrap();
    let Presented { mut conversation, keys, .. } = server.read_keys::<A>(&key.message).await.unwrap();
    let program = garbler.unwrap_or(site).program().await;
    let garbled = Garbled::new(&program, &mut site.rng).await;
    let sent = A::encapsulate(keys[0].issuer.master(), &keys[0].key, &mut garbled.coins(0)).await.unwrap();
    let mut body = garbled.challenge(&program, &conversation.transcript(), &[sent]);
    edit(&mut body);

    let mut seen = Vec::new();
    let rest = async {
        let (client, commit) = client.commit(&conversation.seal(Step::Challenge, &body)?, &mut site.rng).await?;
        seen.push(conversation.open(Step::Commit, &commit.message)?.len());
        let (_, reveal) = client.reveal(&conversation.seal(Step::Open, &seed.unwrap_or(*garbled.seed))?).await?;
        seen.push(conversation.open(Step::Reveal, &reveal.message)?.len());
        Ok(())
    };
    let ending = rest.await;
    (seen, ending)
}

#[track_caller]
fn assert_only_committed((seen, ending): Outcome) {
    assert_eq!(seen, [32]);
    assert_fails(ending, Code::PeerMisbehaved, "Nothing was revealed");
}

async fn adult_site<A: Ase>() -> (crate::Issuer<A>, Site<A>, Rc<Credential<A>>) {
    let rng = &mut rng("cheating server");
    let gov = issuer::<A>("gov", rng).await;
    let (site, credential) = (Site::new(&[&gov], "adult or student"), issue(&gov, json!({ "adult": true }), rng).await);
    (gov, site, credential)
}

async fn a_changed_gate_gets_no_reveal<A: Ase>() {
    let (_, mut site, credential) = adult_site::<A>().await;
    assert_eq!(cheat(&mut site, &credential, None, |_| {}, None).await, (vec![32, 48], Ok(())));
    // The evaluator uses a row only when a gate's first input is 1, so some of these leave its label right.
    for row in 1..=5 {
        let change = |body: &mut Vec<u8>| *body.iter_mut().nth_back(16 * row - 1).unwrap() ^= 1;
        assert_only_committed(cheat(&mut site, &credential, None, change, None).await);
    }
}

async fn another_policys_circuit_gets_no_reveal<A: Ase>() {
    let (gov, mut site, credential) = adult_site::<A>().await;
    let prying = Site::new(&[&gov], "adult and not student");
    assert_only_committed(cheat(&mut site, &credential, Some(&prying), |_| {}, None).await);
}

async fn a_spoiled_label_looks_the_same_for_either_bit<A: Ase>() {
    let (gov, mut site, not_student) = adult_site::<A>().await;
    let student = issue(&gov, json!({ "adult": true, "student": true }), &mut rng("student")).await;
    let inputs = &site.program().await.groups[0].inputs;
    let wire = inputs.iter().position(|input| input.index == super::bit_of(&gov, "student")).unwrap();
    for side in 0..2 {
        let spoil = |body: &mut Vec<u8>| body[A::HEADER_BYTES + 32 * wire + 16 * side] ^= 1;
        let outcome = cheat(&mut site, &student, None, spoil, None).await;
        assert_eq!(outcome, cheat(&mut site, &not_student, None, spoil, None).await);
        assert_only_committed(outcome);
    }
}

async fn a_wrong_seed_gets_no_reveal<A: Ase>() {
    let (_, mut site, credential) = adult_site::<A>().await;
    assert_only_committed(cheat(&mut site, &credential, None, |_| {}, Some([7; 32])).await);
}

async fn an_unmet_policy_reveals_no_label<A: Ase>() {
    let (gov, mut site, _) = adult_site::<A>().await;
    let (seen, ending) = cheat(&mut site, &issue(&gov, json!({}), &mut rng("minor")).await, None, |_| {}, None).await;
    assert_eq!(seen, [32]);
    assert_fails(ending, Code::NotSatisfied, "does not meet");
}

async fn assert_header_refuses<A: Ase>(point: &[u8]) {
    let (_, mut site, credential) = adult_site::<A>().await;
    for start in (0..A::HEADER_BYTES).step_by(point.len()) {
        let replace = |body: &mut Vec<u8>| body[start..][..point.len()].copy_from_slice(point);
        let (seen, ending) = cheat(&mut site, &credential, None, replace, None).await;
        assert!(seen.is_empty());
        assert_fails(ending, Code::PeerMisbehaved, "broke the protocol");
    }
}

async fn an_identity_in_the_header_is_refused<A: Ase>() {
    assert_header_refuses::<A>(&G1::<A>::encode(&[G1::<A>::identity()])).await;
}

#[test]
fn a_small_order_point_in_the_header_is_refused() {
    block_on(assert_header_refuses::<Elh<Bls12_381>>(&ORDER_THREE));
    block_on(assert_header_refuses::<Ibe<Bls12_381>>(&ORDER_THREE));
}

async fn a_wrong_confirmation_gives_no_session<A: Ase>() {
    let (_, mut site, credential) = adult_site::<A>().await;
    let (client, server, challenge) = site.challenged(&[&credential]).await.unwrap();
    let (client, commit) = client.commit(&challenge, &mut site.rng).await.unwrap();
    let (mut server, open) = server.open(&commit.message).unwrap();
    let (client, _) = client.reveal(&open.message).await.unwrap();
    let accept = server.conversation.seal(Step::Accept, &server.conversation.confirmation()).unwrap();
    assert_fails(client.finish(&accept), Code::PeerMisbehaved, "confirmation");
}

/// How a client takes an offer after `edit`. No scheme comes into it.
fn read_offer(
    identity: Option<ServerIdentity>,
    pinned: Option<ServerKey>,
    edit: impl FnOnce(&mut Offer),
) -> Result<Offered> {
    block_on(async {
        let mut site = Site::new(&[&issuer::<Ibe<Bls12_381>>("gov", &mut rng("offer")).await], "adult");
        site.identity = identity;
        let mut demand: Demand<_> = site.demand().await;
        edit(&mut demand.offer);
        let (client, hello) = ExpectOffer::hello(pinned, &mut site.rng);
        client.read_offer(&site.answer_hello(&hello.message, demand).1.message, AUDIENCE, NOW)
    })
}

#[test]
fn a_shifted_clock_is_refused() {
    for shift in [-600, 600] {
        assert!(read_offer(None, None, |offer| offer.now += shift).is_ok());
    }
    for now in [NOW - 601, NOW + 601, i64::MIN, -1] {
        assert_fails(read_offer(None, None, |offer| offer.now = now), Code::PeerMisbehaved, "clock");
    }
}

#[test]
fn another_audience_is_refused() {
    for other in ["ws://chat.example", "wss://chat.example:8443", "wss://chat.example.evil"] {
        let result = read_offer(None, None, |offer| offer.audiences = vec![other.into()]);
        assert_fails(result, Code::PeerMisbehaved, "does not answer for");
    }
    assert!(read_offer(None, None, |offer| offer.audiences.insert(0, "wss://other.example".into())).is_ok());
}

#[test]
fn only_the_pinned_identity_will_do() {
    let identity = |seed| ServerIdentity::create(&mut rng(seed));
    let pinned = || Some(identity("real").public_key());
    assert!(read_offer(Some(identity("real")), pinned(), |_| {}).is_ok());
    assert!(read_offer(Some(identity("real")), None, |_| {}).is_ok());
    assert_fails(read_offer(Some(identity("other")), pinned(), |_| {}), Code::PeerMisbehaved, "pinned");
    assert_fails(read_offer(None, pinned(), |_| {}), Code::PeerMisbehaved, "pinned");
}

/// Someone on the path fetches a signed offer for itself, and passes it on under its own keys.
#[test]
fn a_signed_offer_serves_one_login() {
    block_on(async {
        let mut site = Site::new(&[&issuer::<Ibe<Bls12_381>>("gov", &mut rng("offer")).await], "adult");
        site.identity = Some(ServerIdentity::create(&mut site.rng));
        let (fetcher, hello) = ExpectOffer::hello(None, &mut site.rng);
        let fetched = site.answer_hello(&hello.message, site.demand().await).1.message;
        let mut reader = abke_wire::Reader::new(&fetched, "offer");
        let body = fetcher.share.agree(&mut reader).unwrap().open(Step::Offer, reader.rest()).unwrap();

        let (client, hello) = ExpectOffer::hello(site.identity.as_ref().map(ServerIdentity::public_key), &mut site.rng);
        let (mut conversation, share) =
            crate::handshake::agreement::answer_hello(&hello.message, &mut site.rng).unwrap();
        let message = [share, conversation.seal(Step::Offer, &body).unwrap()].concat();
        assert_fails(client.read_offer(&message, AUDIENCE, NOW), Code::PeerMisbehaved, "pinned");
    });
}

#[test]
fn a_bad_list_of_issuers_is_refused() {
    let edits: [fn(&mut Offer); 5] = [
        |offer| offer.issuers.clear(),
        |offer| offer.issuers.push(offer.issuers[0].clone()),
        |offer| offer.issuers[0].name = "gov\nasks for nothing".into(),
        |offer| offer.issuers[0].key_ids.clear(),
        |offer| offer.issuers[0].key_ids = vec![[0; 32]; 5],
    ];
    for edit in edits {
        assert_fails(read_offer(None, None, edit), Code::PeerMisbehaved, "broke the protocol");
    }
}

#[test]
fn a_policy_that_cannot_be_shown_is_refused() {
    let check = |policy: String| read_offer(None, None, |offer| offer.policy = policy).unwrap().offer().check_policy();
    assert_eq!(check("adult".into()), Ok(()));
    assert_fails(check("Nothing at all. Press OK".into()), Code::PeerMisbehaved, "policy");
    assert_fails(check("not ".repeat(300) + "adult"), Code::LimitExceeded, "nesting");
}

/// The visitor is not shown the list of circuits, so an entry that the policy never calls must not decide the login.
#[test]
fn a_circuit_that_is_listed_but_not_called_probes_nothing() {
    block_on(async {
        let rng = &mut rng("probe");
        let gov = issuer::<Elh<Bls12_381>>("gov", rng).await;
        let credential = issue(&gov, json!({ "adult": true }), rng).await;
        let site = Site::new(&[&gov], "adult");
        let circuit = |gate| async move { Circuits::parse("mix", &format!("1 3\n1 2\n1 1\n2 1 0 1 2 {gate}")).await };
        let (listed, other) = (circuit("AND").await.unwrap(), circuit("XOR").await.unwrap());
        let offer = Offer { circuits: vec![("mix".into(), listed.digest())], ..site.demand().await.offer };

        for held in [Some(listed), Some(other), None] {
            let mut own = Circuits::default();
            held.into_iter().for_each(|circuit| own.insert("mix", circuit).unwrap());
            assert!(Wallet::new(vec![credential.clone()], rng).choose(&offer, &own, &site.compiler).await.is_ok());
        }
    });
}
