use abke_curves::{Curve, Group};
use abke_wire::{Code, Rng};
use serde_json::json;

use super::{assert_fails, damage, issue, issuer, keyring, reseal, rng, statement};
use crate::ase::{Ase, G1};
use crate::{Credential, Issuer, ServerIdentity, ServerKey, link_digest};

suites!(
    import_finds_a_spoiled_signature,
    import_finds_a_spoiled_secret,
    import_finds_changed_values,
    import_finds_a_false_link,
    import_checks_issuer_keys_that_it_does_not_use,
    an_issuer_must_match_its_public_key,
    a_delegate_cannot_regain_a_field;
    stored_forms_round_trip,
    damaged_stored_forms_are_refused,
);

async fn import<A: Ase>(stored: &[u8]) -> abke_wire::Result<Credential<A>> {
    Credential::import(stored, &keyring::<A>(), &mut rng("import")).await
}

async fn fresh<A: Ase>(rng: &mut Rng) -> Credential<A> {
    let gov = issuer::<A>("gov", rng).await;
    gov.issue(statement(&gov, json!({ "adult": true }), None), rng).await.unwrap()
}

async fn stored_forms_round_trip<A: Ase>() {
    let rng = &mut rng("round trip");
    let gov = issuer::<A>("gov", rng).await;
    let loaded = Issuer::<A>::from_stored(&gov.to_stored(), &keyring::<A>()).unwrap();
    loaded.check().await.unwrap();
    let credential = issue(&loaded, json!({ "adult": true, "level": 5 }), rng).await;
    let delegate = credential.delegate(&["level"], rng).await.unwrap();
    for stored in [credential.to_stored().await, delegate.to_stored().await] {
        assert_eq!(import::<A>(&stored).await.unwrap().to_stored().await, stored);
    }
}

async fn import_finds_a_spoiled_signature<A: Ase>() {
    let mut credential = fresh::<A>(&mut rng("signature")).await;
    *credential.key.public.signatures.last_mut().unwrap() = G1::<A>::generator();
    assert_fails(import::<A>(&credential.to_stored().await).await, Code::Malformed, "do not prove");
}

async fn import_finds_a_spoiled_secret<A: Ase>() {
    let stored = fresh::<A>(&mut rng("secret")).await.to_stored().await;
    let size = if A::HAS_SERIAL { <A::Curve as Curve>::G2::BYTES } else { 32 };
    let swapped = reseal(&stored, |contents| {
        let start = contents.len() - 2 * size;
        contents[start..].rotate_left(size);
    });
    assert_fails(import::<A>(&swapped).await, Code::Malformed, "do not prove");
}

async fn import_finds_changed_values<A: Ase>() {
    let rng = &mut rng("values");
    let gov = issuer::<A>("gov", rng).await;
    for claimed in [json!({ "adult": true }), json!({ "expires": "2099-01-01" })] {
        let mut credential = gov.issue(statement(&gov, json!({}), None), rng).await.unwrap();
        credential.statement = statement(&gov, claimed, None);
        assert_fails(import::<A>(&credential.to_stored().await).await, Code::Malformed, "do not prove");
    }
}

async fn import_finds_a_false_link<A: Ase>() {
    let rng = &mut rng("link");
    let gov = issuer::<A>("gov", rng).await;
    let mut credential = gov.issue(statement(&gov, json!({}), Some(link_digest(&["f", "a", "1"]))), rng).await.unwrap();
    credential.statement.link = Some(link_digest(&["f", "b", "1"]));
    assert_fails(import::<A>(&credential.to_stored().await).await, Code::Malformed, "do not prove");
}

async fn import_checks_issuer_keys_that_it_does_not_use<A: Ase>() {
    let rng = &mut rng("unused key");
    let delegate = fresh::<A>(rng).await.delegate(&[], rng).await.unwrap();
    let stored = delegate.to_stored().await;
    let keys = delegate.issuer().master().as_bytes();
    let end = stored.windows(keys.len()).position(|window| window == keys).unwrap() + keys.len();
    assert_fails(import::<A>(&reseal(&stored, |contents| contents[end - 1] ^= 1)).await, Code::Malformed, "");
}

async fn an_issuer_must_match_its_public_key<A: Ase>() {
    let stored = issuer::<A>("gov", &mut rng("match")).await.to_stored();
    let other_seed = reseal(&stored, |contents| *contents.last_mut().unwrap() ^= 1);
    let name = stored.windows(3).position(|window| window == b"gov").unwrap();
    for stored in [other_seed, reseal(&stored, |contents| contents[name] = b'h')] {
        let loaded = Issuer::<A>::from_stored(&stored, &keyring::<A>()).unwrap();
        assert_fails(loaded.check().await, Code::Malformed, "does not match");
    }
}

async fn a_delegate_cannot_regain_a_field<A: Ase>() {
    let rng = &mut rng("regain");
    let delegate = fresh::<A>(rng).await.delegate(&["level"], rng).await.unwrap();
    assert_eq!(delegate.fields().collect::<Vec<_>>(), ["level"]);
    assert_fails(delegate.delegate(&["adult"], rng).await, Code::InvalidArgument, "delegated without");
    assert_fails(delegate.delegate(&["levle"], rng).await, Code::InvalidArgument, "level");
}

async fn damaged_stored_forms_are_refused<A: Ase>() {
    let rng = &mut rng("damage");
    let gov = issuer::<A>("gov", rng).await;
    let credential = issue(&gov, json!({ "level": 2 }), rng).await;
    let (stored, keyring) = (credential.to_stored().await, keyring::<A>());
    let is_coded = |error: abke_wire::Error| matches!(error.code, Code::Malformed | Code::UnsupportedVersion);

    // What is taken must be another valid object, such as one with a new name, and so must write back as it was.
    for _ in 0..60 {
        let damaged = reseal(&gov.to_stored(), |contents| damage(contents, rng));
        let loaded = async { Issuer::<A>::from_stored(&damaged, &keyring)?.check().await };
        assert!(is_coded(loaded.await.unwrap_err()));

        let damaged = reseal(&gov.key().to_stored(), |contents| damage(contents, rng));
        match keyring.read::<A>(&damaged) {
            Ok(key) => assert!(key.id() != gov.key().id() && key.to_stored() == damaged),
            Err(error) => assert!(is_coded(error)),
        }

        let damaged = reseal(&stored, |contents| damage(contents, rng));
        match Credential::<A>::import(&damaged, &keyring, rng).await {
            Ok(other) => assert!(other.issuer().id() != gov.key().id() && other.to_stored().await == damaged),
            Err(error) => assert!(is_coded(error)),
        }
    }
}

#[test]
fn a_weak_server_key_is_refused() {
    let stored = ServerIdentity::create(&mut rng("identity")).public_key().to_stored();
    assert_eq!(ServerKey::from_stored(&stored).unwrap().to_stored(), stored);
    let neutral = reseal(&stored, |contents| {
        contents[9..].fill(0);
        contents[9] = 1;
    });
    assert_fails(ServerKey::from_stored(&neutral), Code::Malformed, "not a usable");
}
