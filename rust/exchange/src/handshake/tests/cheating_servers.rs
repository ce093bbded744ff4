use core::pin::pin;
use core::task::{Context, Poll, Waker};
use std::rc::Rc;

use abke_curves::{Bls12_381, Group};
use abke_policy::login::Circuits;
use abke_wire::{Code, Result, block_on};
use serde_json::json;

use super::{AUDIENCE, Site, in_each_version};
use crate::ase::{Ase, Elh, G1, Ibe};
use crate::handshake::client::{Answer, ExpectOffer, Offered};
use crate::handshake::conversation::Step;
use crate::handshake::server::{Challenged, Presented};
use crate::handshake::{Demand, Garbled, Offer, Version, Wallet, challenge};
use crate::tests::{NOW, ORDER_THREE, assert_fails, issue, issuer, rng, suites};
use crate::{Credential, ServerIdentity, ServerKey};

logins!(
    another_policys_circuit_gets_no_reveal,
    a_wrong_seed_gets_no_reveal,
    an_unmet_policy_reveals_no_label,
    a_spoiled_label_looks_the_same_for_either_bit,
    an_identity_in_the_header_is_refused;
    a_changed_gate_gets_no_reveal,
);

suites!(a_wrong_confirmation_gives_no_session, a_seed_under_the_false_label_gets_no_finish);

#[derive(Debug, PartialEq)]
struct Outcome {
    /// The length of each message that the server gets after its challenge.
    seen: Vec<usize>,
    /// How many slices of work the client does after the challenge, which the server could time.
    slices: usize,
    /// How it ends for the client.
    ending: Result<()>,
}

fn count_slices<T>(work: impl Future<Output = T>) -> (usize, T) {
    let (mut work, mut slices) = (pin!(work), 1);
    loop {
        match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => return (slices, result),
            Poll::Pending => slices += 1,
        }
    }
}

/// A server that garbles the policy of `garbler`, changes the challenge by `edit`, and opens or seals `seed`.
async fn cheat<A: Ase>(
    site: &mut Site<A>,
    credential: &Rc<Credential<A>>,
    garbler: Option<&Site<A>>,
    edit: impl FnOnce(&mut Vec<u8>),
    seed: Option<[u8; 32]>,
) -> Outcome {
    let (client, server) = site.offered().await;
    let (client, key) = client.present(site.force(&[credential]).await, &mut site.rng).await.unwrap();
    let Presented { mut conversation, keys, .. } = server.read_keys::<A>(&key.message).await.unwrap();
    let program = garbler.unwrap_or(site).program().await;
    let garbled = Garbled::new(&program, &mut site.rng).await;
    let sent = A::encapsulate_shown(keys[0].issuer.master(), &keys[0].key, &mut garbled.coins(0)).await.unwrap();
    let mut body = garbled.challenge(site.version, &program, &conversation.transcript(), &[sent]);
    let seed = seed.unwrap_or(*garbled.seed);
    if site.version == Version::V2 {
        *body.last_chunk_mut().unwrap() =
            *challenge::mask_seed(&conversation.transcript(), &garbled.true_labels(), &seed);
    }
    edit(&mut body);

    let mut seen = Vec::new();
    let rest = async {
        let (client, commit) = match client.answer(&conversation.seal(Step::Challenge, &body)?, &mut site.rng).await? {
            Answer::Commit(client, commit) => (client, commit),
            Answer::Finish(_, finish) => {
                return conversation.open(Step::Finish, &finish).map(|body| seen.push(body.len()));
            }
        };
        seen.push(conversation.open(Step::Commit, &commit.message)?.len());
        let (_, reveal) = client.reveal(&conversation.seal(Step::Open, &seed)?).await?;
        seen.push(conversation.open(Step::Reveal, &reveal.message)?.len());
        Ok(())
    };
    let (slices, ending) = count_slices(rest);
    Outcome { seen, slices, ending }
}

/// Version 1 has sent its commitment by then, and version 2 nothing.
#[track_caller]
fn assert_nothing_revealed(version: Version, Outcome { seen, ending, .. }: Outcome) {
    assert_eq!(seen, if version == Version::V1 { vec![32] } else { vec![] });
    assert_fails(ending, Code::PeerMisbehaved, "Nothing was revealed");
}

async fn adult_site<A: Ase>(version: Version) -> (crate::Issuer<A>, Site<A>, Rc<Credential<A>>) {
    let rng = &mut rng("cheating server");
    let gov = issuer::<A>("gov", rng).await;
    let (site, credential) =
        (Site::new(version, &[&gov], "adult or student"), issue(&gov, json!({ "adult": true }), rng).await);
    (gov, site, credential)
}

async fn a_changed_gate_gets_no_reveal<A: Ase>(version: Version) {
    let (_, mut site, credential) = adult_site::<A>(version).await;
    let (after_rows, seen) = if version == Version::V1 { (0, vec![32, 48]) } else { (32, vec![32]) };
    let honest = cheat(&mut site, &credential, None, |_| {}, None).await;
    assert_eq!((honest.seen, honest.ending), (seen, Ok(())));
    // The evaluator uses a row only when a gate's first input is 1, so some of these leave its label right.
    for row in 1..=5 {
        let change = |body: &mut Vec<u8>| *body.iter_mut().nth_back(after_rows + 16 * row - 1).unwrap() ^= 1;
        assert_nothing_revealed(version, cheat(&mut site, &credential, None, change, None).await);
    }
}

async fn another_policys_circuit_gets_no_reveal<A: Ase>(version: Version) {
    let (gov, mut site, credential) = adult_site::<A>(version).await;
    let prying = Site::new(version, &[&gov], "adult and not student");
    assert_nothing_revealed(version, cheat(&mut site, &credential, Some(&prying), |_| {}, None).await);
}

/// The two holders differ in both flags. A gate may swallow an error in its second input, but never one in its first,
/// so some of these leave one holder with the true output label and the other without.
async fn a_spoiled_label_looks_the_same_for_either_bit<A: Ase>(version: Version) {
    let (gov, mut site, adult) = adult_site::<A>(version).await;
    let student = issue(&gov, json!({ "student": true }), &mut rng("student")).await;
    let inputs = &site.program().await.groups[0].inputs;
    let honest = cheat(&mut site, &student, None, |_| {}, None).await;
    for (flag, side) in [("adult", 0), ("student", 1), ("adult", 1), ("student", 0)] {
        let wire = inputs.iter().position(|input| input.index == super::bit_of(&gov, flag)).unwrap();
        let spoil = |body: &mut Vec<u8>| body[A::HEADER_BYTES + 32 * wire + 16 * side] ^= 1;
        let outcome = cheat(&mut site, &student, None, spoil, None).await;
        assert_eq!(outcome, cheat(&mut site, &adult, None, spoil, None).await);
        assert_eq!(outcome.slices, honest.slices);
        assert_nothing_revealed(version, outcome);
    }
}

async fn a_wrong_seed_gets_no_reveal<A: Ase>(version: Version) {
    let (_, mut site, credential) = adult_site::<A>(version).await;
    assert_nothing_revealed(version, cheat(&mut site, &credential, None, |_| {}, Some([7; 32])).await);
    let change_the_end = |body: &mut Vec<u8>| *body.last_mut().unwrap() ^= 1;
    assert_nothing_revealed(version, cheat(&mut site, &credential, None, change_the_end, None).await);
}

async fn an_unmet_policy_reveals_no_label<A: Ase>(version: Version) {
    let (gov, mut site, _) = adult_site::<A>(version).await;
    let outcome = cheat(&mut site, &issue(&gov, json!({}), &mut rng("minor")).await, None, |_| {}, None).await;
    if version == Version::V2 {
        return assert_nothing_revealed(version, outcome);
    }
    assert_eq!(outcome.seen, [32]);
    assert_fails(outcome.ending, Code::NotSatisfied, "does not meet");
}

/// All but the sealed seed is honest, and the client recovers the true seed, so only those last bytes can differ.
async fn a_seed_under_the_false_label_gets_no_finish<A: Ase>() {
    let (gov, mut site, _) = adult_site::<A>(Version::V2).await;
    let minor = issue(&gov, json!({}), &mut rng("minor")).await;
    let (client, server) = site.offered().await;
    let (client, key) = client.present(site.force(&[&minor]).await, &mut site.rng).await.unwrap();
    let mut conversation = server.conversation.clone();
    conversation.open(Step::Key, &key.message).unwrap();
    let (transcript, (_, honest)) = (conversation.transcript(), site.challenge(server, &key.message).await.unwrap());

    let mut body = client.conversation.clone().open(Step::Challenge, &honest).unwrap();
    let evaluation = challenge::evaluate(Version::V2, &client.program, &transcript, &client.keys, &body).await.unwrap();
    *body.last_chunk_mut().unwrap() = *challenge::mask_seed(&transcript, &evaluation.labels, &site.seed);
    let answer = client.answer(&conversation.seal(Step::Challenge, &body).unwrap(), &mut site.rng).await;
    assert_fails(answer, Code::PeerMisbehaved, "Nothing was revealed");
}

async fn assert_header_refuses<A: Ase>(version: Version, point: &[u8]) {
    let (_, mut site, credential) = adult_site::<A>(version).await;
    for start in (0..A::HEADER_BYTES).step_by(point.len()) {
        let replace = |body: &mut Vec<u8>| body[start..][..point.len()].copy_from_slice(point);
        let Outcome { seen, ending, .. } = cheat(&mut site, &credential, None, replace, None).await;
        assert!(seen.is_empty());
        assert_fails(ending, Code::PeerMisbehaved, "broke the protocol");
    }
}

async fn an_identity_in_the_header_is_refused<A: Ase>(version: Version) {
    assert_header_refuses::<A>(version, &G1::<A>::encode(&[G1::<A>::identity()])).await;
}

#[test]
fn a_small_order_point_in_the_header_is_refused() {
    in_each_version(async |version| {
        assert_header_refuses::<Elh<Bls12_381>>(version, &ORDER_THREE).await;
        assert_header_refuses::<Ibe<Bls12_381>>(version, &ORDER_THREE).await;
    });
}

async fn a_wrong_confirmation_gives_no_session<A: Ase>() {
    let (_, mut site, credential) = adult_site::<A>(Version::V1).await;
    let Ok((client, Challenged::V1(server), challenge)) = site.challenged(&[&credential]).await else {
        panic!("the login went another way")
    };
    let Ok(Answer::Commit(client, commit)) = client.answer(&challenge, &mut site.rng).await else {
        panic!("the login went another way")
    };
    let (mut server, open) = server.open(&commit.message).unwrap();
    let (client, _) = client.reveal(&open.message).await.unwrap();
    let accept = server.conversation.seal(Step::Accept, &server.conversation.confirmation()).unwrap();
    assert_fails(client.confirm(&accept), Code::PeerMisbehaved, "confirmation");
}

/// How a client takes an offer after `edit`. No scheme comes into it.
fn read_offer(
    version: Version,
    identity: Option<ServerIdentity>,
    pinned: Option<ServerKey>,
    edit: impl FnOnce(&mut Offer),
) -> Result<Offered> {
    block_on(async {
        let mut site = Site::new(version, &[&issuer::<Ibe<Bls12_381>>("gov", &mut rng("offer")).await], "adult");
        site.identity = identity;
        let mut demand: Demand<_> = site.demand().await;
        edit(&mut demand.offer);
        let client = ExpectOffer::new(pinned, &mut site.rng);
        let hello = client.hello(version);
        client.read_offer(version, &site.answer_hello(&hello.message, demand).1.message, AUDIENCE, NOW)
    })
}

#[test]
fn a_shifted_clock_is_refused() {
    for version in Version::ALL {
        for shift in [-600, 600] {
            assert!(read_offer(version, None, None, |offer| offer.now += shift).is_ok());
        }
        for now in [NOW - 601, NOW + 601, i64::MIN, -1] {
            assert_fails(read_offer(version, None, None, |offer| offer.now = now), Code::PeerMisbehaved, "clock");
        }
    }
}

#[test]
fn another_audience_is_refused() {
    for version in Version::ALL {
        for other in ["ws://chat.example", "wss://chat.example:8443", "wss://chat.example.evil"] {
            let result = read_offer(version, None, None, |offer| offer.audiences = vec![other.into()]);
            assert_fails(result, Code::PeerMisbehaved, "does not answer for");
        }
        assert!(
            read_offer(version, None, None, |offer| offer.audiences.insert(0, "wss://other.example".into())).is_ok()
        );
    }
}

#[test]
fn only_the_pinned_identity_will_do() {
    for version in Version::ALL {
        let identity = |seed| ServerIdentity::create(&mut rng(seed));
        let pinned = || Some(identity("real").public_key());
        assert!(read_offer(version, Some(identity("real")), pinned(), |_| {}).is_ok());
        assert!(read_offer(version, Some(identity("real")), None, |_| {}).is_ok());
        assert_fails(read_offer(version, Some(identity("other")), pinned(), |_| {}), Code::PeerMisbehaved, "pinned");
        assert_fails(read_offer(version, None, pinned(), |_| {}), Code::PeerMisbehaved, "pinned");
    }
}

/// Someone on the path fetches a signed offer for itself, and passes it on under its own keys.
#[test]
fn a_signed_offer_serves_one_login() {
    in_each_version(async |version| {
        let mut site = Site::new(version, &[&issuer::<Ibe<Bls12_381>>("gov", &mut rng("offer")).await], "adult");
        site.identity = Some(ServerIdentity::create(&mut site.rng));
        let fetcher = ExpectOffer::new(None, &mut site.rng);
        let hello = fetcher.hello(version);
        let fetched = site.answer_hello(&hello.message, site.demand().await).1.message;
        let mut reader = abke_wire::Reader::new(&fetched, "offer");
        let body = fetcher.share.agree(version, &mut reader).unwrap().open(Step::Offer, reader.rest()).unwrap();

        let client = ExpectOffer::new(site.identity.as_ref().map(ServerIdentity::public_key), &mut site.rng);
        let (mut conversation, share) =
            crate::handshake::agreement::answer_hello(version, &client.hello(version).message, &mut site.rng).unwrap();
        let message = [share, conversation.seal(Step::Offer, &body).unwrap()].concat();
        assert_fails(client.read_offer(version, &message, AUDIENCE, NOW), Code::PeerMisbehaved, "pinned");
    });
}

#[test]
fn a_bad_list_of_issuers_is_refused() {
    for version in Version::ALL {
        let edits: [fn(&mut Offer); 5] = [
            |offer| offer.issuers.clear(),
            |offer| offer.issuers.push(offer.issuers[0].clone()),
            |offer| offer.issuers[0].name = "gov\nasks for nothing".into(),
            |offer| offer.issuers[0].key_ids.clear(),
            |offer| offer.issuers[0].key_ids = vec![[0; 32]; 5],
        ];
        for edit in edits {
            assert_fails(read_offer(version, None, None, edit), Code::PeerMisbehaved, "broke the protocol");
        }
    }
}

#[test]
fn a_policy_that_cannot_be_shown_is_refused() {
    for version in Version::ALL {
        let check = |policy: String| {
            read_offer(version, None, None, |offer| offer.policy = policy).unwrap().offer().check_readable()
        };
        assert_eq!(check("adult".into()), Ok(()));
        assert_fails(check("Nothing at all. Press OK".into()), Code::PeerMisbehaved, "policy");
        assert_fails(check("not ".repeat(300) + "adult"), Code::LimitExceeded, "nesting");
    }
}

/// The visitor is not shown the list of circuits, so an entry that the policy never calls must not decide the login.
#[test]
fn a_circuit_that_is_listed_but_not_called_probes_nothing() {
    in_each_version(async |version| {
        let rng = &mut rng("probe");
        let gov = issuer::<Elh<Bls12_381>>("gov", rng).await;
        let credential = issue(&gov, json!({ "adult": true }), rng).await;
        let site = Site::new(version, &[&gov], "adult");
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
