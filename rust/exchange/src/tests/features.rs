//! Keys and credentials with pseudonyms or revocation ids, as they are stored and delegated.

use abke_curves::{Bls12_381, Curve, Scalar};
use abke_policy::Schema;
use abke_wire::{Code, Data, block_on};
use serde_json::json;

use super::{BOTH, PSEUDONYMS, REVOCABLE, assert_fails, holder, issuer, issuer_with, keyring, reseal, rng, statement};
use crate::ase::{Ase, Elh, Ibe};
use crate::{Credential, Issuer};

type Default = Elh<Bls12_381>;

suites!(a_revocation_id_is_certified_and_delegated, features_are_under_the_key_id);

async fn a_revocation_id_is_certified_and_delegated<A: Ase>() {
    let rng = &mut rng("ids");
    let gov = issuer_with::<A>("gov", REVOCABLE, rng).await;
    let credential = gov.issue(statement(&gov, json!({ "id": 0xab_cdef }), None), rng).await.unwrap();
    let stored = credential.delegate(&[], rng).await.unwrap().to_stored().await;
    let delegate = Credential::<A>::import(&stored, &keyring::<A>(), rng).await.unwrap();
    assert_eq!(delegate.statement().revocation_id, Some(0xab_cdef));

    let at = stored.windows(4).position(|window| window == [0, 0xab, 0xcd, 0xef]).unwrap();
    for (byte, words) in [(3, "do not prove"), (0, "out of range")] {
        let other_id = reseal(&stored, |contents| contents[at + byte] ^= 1);
        assert_fails(Credential::<A>::import(&other_id, &keyring::<A>(), rng).await, Code::Malformed, words);
    }
}

async fn features_are_under_the_key_id<A: Ase>() {
    let (plain, revocable) =
        (issuer::<A>("gov", &mut rng("seed")).await, issuer_with::<A>("gov", REVOCABLE, &mut rng("seed")).await);
    assert_ne!(plain.key().id(), revocable.key().id());
    let keyring = keyring::<A>();
    for (gov, version) in [(&plain, 1), (&revocable, 2)] {
        let stored = gov.key().to_stored();
        assert_eq!((stored[4], gov.to_stored()[4]), (version, version));
        assert_eq!(keyring.read::<A>(&stored).unwrap().features(), gov.key().features());
        assert_fails(keyring.read::<A>(&reseal(&stored, |contents| contents[4] = 3 - version)), Code::Malformed, "");
    }

    let stored = revocable.key().to_stored();
    let at = stored.windows(32).position(|window| window == revocable.key().list_key().unwrap().as_bytes()).unwrap();
    let with_list_key =
        |key: &[u8]| keyring.read::<A>(&reseal(&stored, |contents| contents[at..at + 32].copy_from_slice(key)));
    let other = issuer_with::<A>("gov", REVOCABLE, &mut rng("other")).await;
    assert_ne!(with_list_key(other.key().list_key().unwrap().as_bytes()).unwrap().id(), revocable.key().id());
    assert_fails(with_list_key(&[0; 32]), Code::Malformed, "list key");
}

#[test]
fn a_delegate_has_no_y() {
    block_on(async {
        let rng = &mut rng("delegate");
        let gov = issuer_with::<Default>("gov", BOTH, rng).await;
        let credential = gov.issue_to(Some(&holder("jo")), statement(&gov, json!({}), None), rng).await.unwrap();
        let y = |credential: &Credential<Default>| gov.key().pseudonym_place(credential.key.public().indices());
        let k = Default::ratio(&credential.key.secret, y(&credential).unwrap()).unwrap();
        assert!(k == holder("jo").k::<Bls12_381>("gov") && k != holder("jo").k::<Bls12_381>("uni"));

        let stored = credential.delegate(&["adult", "student", "level"], rng).await.unwrap().to_stored().await;
        assert_eq!(y(&Credential::import(&stored, &keyring::<Default>(), rng).await.unwrap()), None);
    });
}

#[test]
fn simple_issuance_refuses_a_y_that_is_another_element() {
    block_on(async {
        let rng = &mut rng("distinct");
        let gov = issuer_with::<Default>("gov", PSEUDONYMS, rng).await;
        let one = <Bls12_381 as Curve>::Scalar::ONE;
        assert_fails(
            gov.certify(Some(&one), statement(&gov, json!({}), None), rng).await,
            Code::InvalidArgument,
            "two bits",
        );
    });
}

#[test]
fn ibe_has_no_pseudonyms() {
    let schema = Schema::from_data(&Data::from(&json!({ "adult": "flag" }))).unwrap();
    let made = block_on(Issuer::<Ibe<Bls12_381>>::create_with("gov", schema, PSEUDONYMS, &mut rng("ibe")));
    assert_fails(made, Code::InvalidArgument, "\"elh\"");
}
