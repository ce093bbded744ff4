use abke_curves::{Bls12_381, Group};
use abke_wire::{Code, Result};
use serde_json::json;

use super::{Site, bit_of, in_each_version, splice};
use crate::ase::{Ase, Elh, G1, Ibe, Key, PublicKey};
use crate::handshake::client::{Answer, ExpectOffer};
use crate::handshake::conversation::Step;
use crate::handshake::server::{self, Challenged, Greeted};
use crate::handshake::{Garbled, Version, key_form, v1, v2};
use crate::tests::{ORDER_THREE, assert_fails, issue, issuer, rng, suites};

logins!(
    an_expired_credential_fails,
    a_replayed_key_fails_even_an_empty_policy,
    a_guessed_label_fails,
    a_proof_from_another_login_fails,
    a_relayed_login_fails,
    a_self_made_credential_fails,
    other_bits_than_the_server_fixed_fail,
    two_delegates_cannot_recombine,
    a_delegate_cannot_outlive_its_parent,
    one_bad_client_fails_nobody_else;
    an_unsatisfying_credential_fails,
    mixed_credentials_fail,
    identity_points_fail,
);

suites!(a_commitment_after_the_opening_fails, a_guessed_finish_fails);

#[track_caller]
fn assert_unproven(result: Result<()>) {
    assert_fails(result, Code::PeerMisbehaved, "did not prove");
}

/// ELH signs each bit, so a splice fails at once. With IBE it opens a wrong label.
#[track_caller]
fn assert_splice_fails<A: Ase>(result: Result<()>) {
    assert_fails(result, Code::PeerMisbehaved, if A::HAS_SERIAL { "did not prove" } else { "not signed" });
}

async fn an_unsatisfying_credential_fails<A: Ase>(version: Version) {
    let rng = &mut rng("unsatisfying");
    let gov = issuer::<A>("gov", rng).await;
    let mut site = Site::new(version, &[&gov], "adult");
    let adult = site.force(&[&*issue(&gov, json!({ "adult": true }), rng).await]).await;
    site.admits(adult).await.unwrap();
    let minor = site.force(&[&*issue(&gov, json!({}), rng).await]).await;
    assert_unproven(site.admits(minor).await);

    // Claiming the other bit only decrypts with the wrong secret.
    let mut liar = site.force(&[&*issue(&gov, json!({}), rng).await]).await;
    *liar.keys[0].bits.last_mut().unwrap() = 1.into();
    assert_unproven(site.admits(liar).await);
}

async fn an_expired_credential_fails<A: Ase>(version: Version) {
    let rng = &mut rng("expired");
    let gov = issuer::<A>("gov", rng).await;
    let mut site = Site::new(version, &[&gov], "adult");
    let lapsed = site.force(&[&*issue(&gov, json!({ "adult": true, "expires": "2029-12-31" }), rng).await]).await;
    assert_unproven(site.admits(lapsed).await);
}

async fn mixed_credentials_fail<A: Ase>(version: Version) {
    let rng = &mut rng("mixed");
    let gov = issuer::<A>("gov", rng).await;
    let adult = issue(&gov, json!({ "adult": true }), rng).await;
    let student = issue(&gov, json!({ "student": true }), rng).await;
    let mut site = Site::new(version, &[&gov], "adult and student");
    let mut mixed = site.force(&[&adult]).await;
    let key = splice(&adult.key, &student.key, bit_of(&gov, "student")).await;
    mixed.keys = vec![key.project(&mixed.program.indices()[0]).unwrap()];
    assert_splice_fails::<A>(site.admits(mixed).await);
}

async fn a_replayed_key_fails_even_an_empty_policy<A: Ase>(version: Version) {
    let rng = &mut rng("replay");
    let (gov, own) = (issuer::<A>("gov", rng).await, issuer::<A>("gov", rng).await);
    let mut site = Site::new(version, &[&gov], "true");
    let mut replay = site.force(&[&*issue(&gov, json!({}), rng).await]).await;
    replay.keys[0].secret = site.force(&[&*issue(&own, json!({}), rng).await]).await.keys.remove(0).secret;
    assert_unproven(site.admits(replay).await);
}

async fn a_guessed_label_fails<A: Ase>(version: Version) {
    let rng = &mut rng("guess");
    let gov = issuer::<A>("gov", rng).await;
    let minor = issue(&gov, json!({}), rng).await;
    let mut site = Site::new(version, &[&gov], "adult");
    for guess in [&[][..], &[0; 16], &rng.bytes::<16>(), &[0; 32]] {
        let selection = site.force(&[&minor]).await;
        assert_unproven(site.cheat(selection).await.unwrap().prove(guess));
    }
}

async fn a_commitment_after_the_opening_fails<A: Ase>() {
    let version = Version::V1;
    let rng = &mut rng("late");
    let gov = issuer::<A>("gov", rng).await;
    let minor = issue(&gov, json!({}), rng).await;
    let mut site = Site::new(version, &[&gov], "adult");
    for (commits_again, words) in [(false, "other than it had committed"), (true, "wrong step")] {
        let selection = site.force(&[&minor]).await;
        let mut cheat = site.cheat(selection).await.unwrap();
        let Challenged::V1(server) = cheat.server else { panic!("the login went another way") };
        let transcript = cheat.conversation.transcript();
        let (server, open) = server.open(&cheat.conversation.seal(Step::Commit, &[0; 32]).unwrap()).unwrap();

        let seed = cheat.conversation.open_array(Step::Open, &open.message).unwrap();
        assert_eq!(seed, cheat.seed);
        let labels = Garbled::from_seed(&cheat.program, &seed).await.true_labels();
        let message = match commits_again {
            true => cheat.conversation.seal(Step::Commit, &v1::commitment(&transcript, &labels, &[0; 32])),
            false => cheat.conversation.seal(Step::Reveal, &[&labels[..], &[0; 32]].concat()),
        };
        assert_fails(server.accept(&message.unwrap()), Code::PeerMisbehaved, words);
    }
}

/// The guesses use all that a client without the true labels has. The last is the right answer, as a control.
async fn a_guessed_finish_fails<A: Ase>() {
    let rng = &mut rng("finish");
    let gov = issuer::<A>("gov", rng).await;
    let minor = issue(&gov, json!({}), rng).await;
    let mut site = Site::new(Version::V2, &[&gov], "adult");
    for guess in 0..7 {
        let (selection, earlier_seed) = (site.force(&[&minor]).await, site.seed);
        let cheat = site.cheat(selection).await.unwrap();
        let proof = |seed| v2::proof(&cheat.conversation.transcript(), seed).to_vec();
        let guesses = [
            vec![],
            rng.bytes::<32>().to_vec(),
            proof(cheat.challenge.last_chunk().unwrap()),
            proof(&earlier_seed),
            proof(&cheat.seed)[..31].to_vec(),
            [proof(&cheat.seed), vec![0]].concat(),
            proof(&cheat.seed),
        ];
        let result = cheat.finish(&guesses[guess]);
        if guess == 6 { result.unwrap() } else { assert_unproven(result) }
    }
}

async fn a_proof_from_another_login_fails<A: Ase>(version: Version) {
    let rng = &mut rng("foreign commitment");
    let gov = issuer::<A>("gov", rng).await;
    let mut site = Site::new(version, &[&gov], "adult");
    let selection = site.force(&[&*issue(&gov, json!({ "adult": true }), rng).await]).await;
    let cheat = site.cheat(selection).await.unwrap();
    let labels = cheat.evaluate().await;
    let foreign = site.offered().await.0.conversation.transcript();
    if version == Version::V1 {
        let result = cheat.reveal(&v1::commitment(&foreign, &labels, &[0; 32]), &labels);
        assert_fails(result, Code::PeerMisbehaved, "other than it had committed");
    } else {
        assert_unproven(cheat.finish(&v2::proof(&foreign, &site.seed)));
    }
}

/// A server shows its visitor another's policy, and passes each message on under its own keys.
async fn a_relayed_login_fails<A: Ase>(version: Version) {
    let rng = &mut rng("relay");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "adult": true }), rng).await;
    let mut site = Site::new(version, &[&gov], "adult");
    let ((visitor, relay), (as_client, target)) = (site.offered().await, site.offered().await);
    let (mut inward, mut outward) = (relay.conversation, as_client.conversation);

    let selection = site.choose(&visitor, &[&credential]).await.unwrap();
    let (visitor, key) = visitor.present(selection, &mut site.rng).await.unwrap();
    let key = outward.seal(Step::Key, &inward.open(Step::Key, &key.message).unwrap()).unwrap();
    let (target, challenge) = site.challenge(target, &key).await.unwrap();
    let challenge = inward.seal(Step::Challenge, &outward.open(Step::Challenge, &challenge).unwrap()).unwrap();
    let answer = visitor.answer(&challenge, rng).await;
    let Challenged::V1(target) = target else {
        return assert_fails(answer, Code::PeerMisbehaved, "Nothing was revealed");
    };
    let Ok(Answer::Commit(visitor, commit)) = answer else { panic!("the visitor did not commit") };
    assert_ne!(visitor.evaluated.labels, Garbled::from_seed(&*site.program().await, &site.seed).await.true_labels());
    let commit = outward.seal(Step::Commit, &inward.open(Step::Commit, &commit.message).unwrap()).unwrap();
    let (_, open) = target.open(&commit).unwrap();
    let open = inward.seal(Step::Open, &outward.open(Step::Open, &open.message).unwrap()).unwrap();
    assert_fails(visitor.reveal(&open).await, Code::PeerMisbehaved, "Nothing was revealed");
}

async fn a_self_made_credential_fails<A: Ase>(version: Version) {
    let rng = &mut rng("self-made");
    let (gov, own) = (issuer::<A>("gov", rng).await, issuer::<A>("gov", rng).await);
    let forged = issue(&own, json!({ "adult": true }), rng).await;
    let mut site = Site::new(version, &[&gov], "adult");
    let selection = site.force(&[&forged]).await;
    assert_fails(site.admits(selection).await, Code::PeerMisbehaved, "was not offered");
    let mut selection = site.force(&[&forged]).await;
    selection.issuers = vec![gov.key().clone()];
    assert_fails(site.admits(selection).await, Code::PeerMisbehaved, "not signed");
}

/// The client shows its `student` bit in the place of `adult`, and then no key at all.
async fn other_bits_than_the_server_fixed_fail<A: Ase>(version: Version) {
    let rng = &mut rng("indices");
    let gov = issuer::<A>("gov", rng).await;
    let student = issue(&gov, json!({ "student": true }), rng).await;
    let mut site = Site::new(version, &[&gov], "adult");
    let mut selection = Site::new(version, &[&gov], "student").force(&[&student]).await;
    selection.program = site.program().await;
    assert_splice_fails::<A>(site.admits(selection).await);

    let mut selection = site.force(&[&student]).await;
    selection.keys.clear();
    assert_fails(site.admits(selection).await, Code::PeerMisbehaved, "one key for each issuer");
}

/// Whether the server encrypts to a key whose every point is this one.
async fn certifies_all<A: Ase>(version: Version, point: G1<A>) -> Result<()> {
    let point = if version == Version::V1 { Group::encode(&[point]) } else { Group::encode_uncompressed(&[point]) };
    let gov = issuer::<A>("gov", &mut rng("points")).await;
    let mut site = Site::new(version, &[&gov], "adult");
    let count = key_form(version).length::<A>(site.program().await.indices()[0].len()) / point.len();
    let (mut client, server) = site.offered().await;
    let body = [&[0, 0, 0, 1], &gov.key().id()[..], &point.repeat(count)].concat();
    site.certify(server, &client.conversation.seal(Step::Key, &body)?).await.map(drop)
}

async fn identity_points_fail<A: Ase>(version: Version) {
    assert_fails(certifies_all::<A>(version, Group::identity()).await, Code::PeerMisbehaved, "broke the protocol");
}

#[test]
fn small_order_points_fail() {
    in_each_version(async |version| {
        let point = Group::decode_on_curve(&ORDER_THREE).map(|points| points[0]).unwrap();
        assert_fails(certifies_all::<Elh<Bls12_381>>(version, point).await, Code::PeerMisbehaved, "outside the group");
        assert_fails(certifies_all::<Ibe<Bls12_381>>(version, point).await, Code::PeerMisbehaved, "outside the group");
    });
}

#[test]
fn a_small_order_x25519_share_fails() {
    let rng = &mut rng("x25519");
    for version in Version::ALL {
        let mut hello = ExpectOffer::new(None, rng).hello(version).message;
        hello[1..33].fill(0);
        assert_fails(Greeted::new(version, &hello, rng), Code::PeerMisbehaved, "small order");
    }
}

/// One key with the bits of both, as far as they go together.
async fn recombine<A: Ase>(first: &Key<A>, second: &Key<A>, index: usize) -> Key<A> {
    let mut indices = first.public.indices.clone();
    indices.push(index);
    // Each gets a copy of its last bit in the new place, and then the first takes the second's.
    let widen = |key: &Key<A>| {
        let places: Vec<_> = (0..key.bits.len()).chain([key.bits.len() - 1]).collect();
        let (kept, secret) = A::project(&key.secret, &places);
        let keep = |points: &[G1<A>]| kept.iter().map(|&place| points[place]).collect();
        let (elements, signatures) = (keep(&key.public.elements), keep(&key.public.signatures));
        let bits = places.iter().map(|&place| key.bits[place]).collect();
        Key { public: PublicKey { indices: indices.clone(), elements, signatures }, bits, secret }
    };
    splice(&widen(first), &widen(second), index).await
}

async fn two_delegates_cannot_recombine<A: Ase>(version: Version) {
    let rng = &mut rng("delegates");
    let gov = issuer::<A>("gov", rng).await;
    let parent = issue(&gov, json!({ "adult": true, "student": true }), rng).await;
    let mut site = Site::new(version, &[&gov], "adult and student");

    let unlinked = [parent.delegate(&["adult"], rng).await, parent.delegate(&["student"], rng).await];
    let only_projected = [parent.project(&["adult"]), parent.project(&["student"])];
    for (delegates, succeeds) in [(only_projected, true), (unlinked, false)] {
        let [adult, student] = delegates.map(Result::unwrap);
        let mut selection = site.force(&[&parent]).await;
        let key = recombine(&adult.key, &student.key, bit_of(&gov, "student")).await;
        selection.keys = vec![key.project(&selection.program.indices()[0]).unwrap()];
        let result = site.admits(selection).await;
        if succeeds { result.unwrap() } else { assert_splice_fails::<A>(result) }
    }
}

async fn a_delegate_cannot_outlive_its_parent<A: Ase>(version: Version) {
    let rng = &mut rng("outlive");
    let gov = issuer::<A>("gov", rng).await;
    let parent = issue(&gov, json!({ "adult": true, "expires": "2029-12-31" }), rng).await;
    let delegate = parent.delegate(&["adult"], rng).await.unwrap();
    let mut site = Site::new(version, &[&gov], "adult");
    let selection = site.force(&[&delegate]).await;
    assert_unproven(site.admits(selection).await);

    let mut selection = site.force(&[&delegate]).await;
    let valid = site.force(&[&*issue(&gov, json!({ "adult": true }), rng).await]).await;
    selection.keys[0].bits.clone_from(&valid.keys[0].bits);
    assert_unproven(site.admits(selection).await);
}

/// The two bad clients' errors cancel in a plain sum.
async fn one_bad_client_fails_nobody_else<A: Ase>(version: Version) {
    let rng = &mut rng("batch");
    let issuers = [issuer::<A>("gov", rng).await, issuer::<A>("gov", rng).await];
    let credentials = [issue(&issuers[0], json!({}), rng).await, issue(&issuers[1], json!({}), rng).await];
    let mut site = Site::new(version, &[&issuers[0], &issuers[1]], "not adult");
    let (none, error) = (G1::<A>::identity(), G1::<A>::generator());
    for errors in [[none; 4], [none, error, none, none], [error, none, -error, none]] {
        let mut batch = Vec::new();
        for (place, error) in errors.into_iter().enumerate() {
            let (client, server) = site.offered().await;
            let mut selection = site.force(&[&credentials[place % 2]]).await;
            selection.keys[0].public.signatures[0] = selection.keys[0].public.signatures[0] + error;
            batch.push(
                server
                    .read_keys::<A>(&client.present(selection, &mut site.rng).await.unwrap().1.message)
                    .await
                    .unwrap(),
            );
        }
        let passed: Vec<_> = server::verify(batch, rng).await.iter().map(Result::is_ok).collect();
        assert_eq!(passed, errors.map(|error| error.is_identity()));
    }
}
