use abke_curves::{Bls12_381, Bn254, Curve, Group, Scalar};
use abke_wire::{Code, Result, Rng, block_on};
use serde_json::json;
use subtle::Choice;

use super::{NOW, ORDER_THREE, assert_fails, damage, issuer, keyring, reseal, rng, statement};
use crate::ase::{Elh, PublicKey};
use crate::blind::{Applicant, ProvenRequest, Terms};
use crate::{Issuer, link_digest};

macro_rules! curves {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn bls12_381() {
                super::block_on(super::$test::<super::Bls12_381>());
            }
            #[test]
            fn bn254() {
                super::block_on(super::$test::<super::Bn254>());
            }
        }
    )*};
}

curves!(
    an_issuer_recognises_logins_only_after_simple_issuance,
    other_values_get_no_signature,
    a_proof_to_the_wrong_base_gets_no_signature,
    one_key_for_two_bits_gets_no_signature,
    a_late_request_gets_no_signature,
    claims_follow_the_nonce_and_the_link,
    a_spoiled_response_is_refused,
    damaged_messages_are_refused,
);

struct Issuance<C: Curve> {
    issuer: Issuer<Elh<C>>,
    offer: Vec<u8>,
    rng: Rng,
}

impl<C: Curve> Issuance<C> {
    /// An offer for a minor.
    async fn new() -> Self {
        let mut rng = rng("blind");
        let issuer = issuer("gov", &mut rng).await;
        let terms =
            Terms { statement: statement(&issuer, json!({}), None), deadline: NOW, in_ledger: true, subject: None };
        Self { offer: issuer.offer(&terms, &mut rng).unwrap().0, issuer, rng }
    }

    async fn applicant<'a>(&self, offer: &'a [u8], seed: u8) -> Applicant<'a, C> {
        Applicant::new(self.issuer.key().clone(), offer, &[seed; 32], None).await.unwrap()
    }

    async fn check(&self, request: &[u8], now: i64) -> Result<ProvenRequest<C>> {
        Issuer::<Elh<C>>::from_stored(&self.issuer.to_stored(), &keyring::<Elh<C>>())?.check_request(request, now).await
    }

    fn bits(&self, values: serde_json::Value) -> Vec<Choice> {
        let key = self.issuer.key();
        statement(&self.issuer, values, None).bits(key, &key.all_fields()).unwrap().values().to_vec()
    }
}

/// Whether any scalar that the issuer kept relates an eⱼ of the shown key to its g or h.
fn recognises<C: Curve>(kept: &[C::Scalar], shown: &PublicKey<C>) -> bool {
    let multiples = [0, 1].map(|base| C::G1::mul_each(&vec![shown.elements[base]; kept.len()], kept)).concat();
    multiples.iter().any(|multiple| shown.elements[3..].contains(multiple))
}

async fn an_issuer_recognises_logins_only_after_simple_issuance<C: Curve>() {
    let this = Issuance::<C>::new().await;
    // This issuer keeps its coins, and tries each scalar that they or any message could have given.
    let coins = || rng("the issuer's coins");
    let mut kept: Vec<C::Scalar> = Vec::new();
    let mut replay = coins();
    replay.bytes::<32>();
    kept.extend((0..40).map(|_| C::Scalar::random(&mut replay)));

    let minor = || statement(&this.issuer, json!({}), None);
    let simple = this.issuer.issue(minor(), &mut coins()).await.unwrap();
    assert!(recognises(&kept, simple.key.unlink(&99.into()).await.public()));

    let terms = Terms { statement: minor(), deadline: NOW, in_ledger: false, subject: None };
    let (offer, _) = this.issuer.offer(&terms, &mut coins()).unwrap();
    let applicant = this.applicant(&offer, 1).await;
    let request = applicant.request(&mut rng("holder")).await;
    let response = this.check(&request, NOW).await.unwrap().sign().await.unwrap();
    let blind = applicant.finish(&response, &mut rng("finish")).await.unwrap();
    let seen = request[..request.len() - 16].rchunks_exact(32);
    kept.extend(seen.filter_map(|bytes| C::Scalar::from_bytes(bytes).ok()));
    let shown = blind.key.unlink(&99.into()).await;
    assert!(!recognises(&kept, shown.public()));
    assert!(recognises(&blind.key.secret.logs, shown.public()), "the holder's own secrets do relate them");
}

async fn other_values_get_no_signature<C: Curve>() {
    let mut this = Issuance::<C>::new().await;
    let terms = Terms {
        statement: statement(&this.issuer, json!({ "adult": true }), None),
        deadline: NOW,
        in_ledger: true,
        subject: None,
    };
    let (wanted, _) = this.issuer.offer(&terms, &mut this.rng).unwrap();
    let mac = &this.offer[this.offer.len() - 48..this.offer.len() - 16];
    let forged = reseal(&wanted, |contents| _ = contents.splice(contents.len() - 32.., mac.iter().copied()));
    let request = this.applicant(&forged, 1).await.request(&mut this.rng).await;
    assert_fails(this.check(&request, NOW).await, Code::PeerMisbehaved, "other terms");
}

async fn a_proof_to_the_wrong_base_gets_no_signature<C: Curve>() {
    let this = Issuance::<C>::new().await;
    let (mut applicant, wanted) = (this.applicant(&this.offer, 1).await, this.bits(json!({ "adult": true })));
    applicant.elements.truncate(3);
    applicant.elements.extend(applicant.secret.bit_elements(&wanted, &C::Scalar::ONE).await);
    for bases in [wanted, this.bits(json!({}))] {
        let request = applicant.prove(&bases, &mut rng("proof")).await;
        assert_fails(this.check(&request, NOW).await, Code::PeerMisbehaved, "does not prove");
    }
}

async fn one_key_for_two_bits_gets_no_signature<C: Curve>() {
    let this = Issuance::<C>::new().await;
    for (log, code, words) in
        [(C::Scalar::ONE, Code::PeerMisbehaved, "two bits"), (C::Scalar::ZERO, Code::Malformed, "")]
    {
        let mut applicant = this.applicant(&this.offer, 1).await;
        let last = applicant.secret.logs.len() - 1;
        // Zero gives the identity, which one bit is enough to be refused for.
        applicant.secret.logs[if log == C::Scalar::ZERO { last } else { last - 1 }..].fill(log);
        applicant.elements.truncate(3);
        applicant.elements.extend(applicant.secret.bit_elements(&this.bits(json!({})), &C::Scalar::ONE).await);
        assert_fails(this.check(&applicant.request(&mut rng("proof")).await, NOW).await, code, words);
    }
}

#[test]
fn a_small_order_key_gets_no_signature() {
    block_on(async {
        let this = Issuance::<Bls12_381>::new().await;
        let applicant = this.applicant(&this.offer, 1).await;
        let request = applicant.request(&mut rng("proof")).await;
        let first = <Bls12_381 as Curve>::G1::encode(&applicant.elements[3..4]);
        let at = request.windows(48).position(|window| window == first).unwrap();
        let request = reseal(&request, |contents| contents[at..at + 48].copy_from_slice(&ORDER_THREE));
        assert_fails(this.check(&request, NOW).await, Code::Malformed, "");
    });
}

async fn a_late_request_gets_no_signature<C: Curve>() {
    let this = Issuance::<C>::new().await;
    let request = this.applicant(&this.offer, 1).await.request(&mut rng("proof")).await;
    assert!(this.check(&request, NOW).await.is_ok());
    assert_fails(this.check(&request, NOW + 1).await, Code::Expired, "lapsed");
}

async fn claims_follow_the_nonce_and_the_link<C: Curve>() {
    let mut this = Issuance::<C>::new().await;
    let link = link_digest(&["eu", "alice", "2030"]);
    let terms = Terms {
        statement: statement(&this.issuer, json!({}), Some(link)),
        deadline: NOW,
        in_ledger: true,
        subject: None,
    };
    let offers = [(); 2].map(|()| this.issuer.offer(&terms, &mut this.rng).unwrap());
    assert_ne!(offers[0].1, offers[1].1);
    for (seed, (offer, id)) in [(1, &offers[0]), (2, &offers[0]), (3, &offers[1])] {
        let request = this.applicant(offer, seed).await.request(&mut this.rng).await;
        let proven = this.check(&request, NOW).await.unwrap();
        assert_eq!((proven.offer_claim, proven.link_claim), (*id, Some(this.issuer.key().link_claim::<Elh<C>>(&link))));
    }
}

async fn a_spoiled_response_is_refused<C: Curve>() {
    let this = Issuance::<C>::new().await;
    let applicant = this.applicant(&this.offer, 1).await;
    let response = this.check(&applicant.request(&mut rng("proof")).await, NOW).await.unwrap().sign().await.unwrap();
    let spoiled = reseal(&response, |contents| {
        contents.splice(contents.len() - C::G1::BYTES.., C::G1::encode(&[C::G1::generator()]));
    });
    assert_fails(applicant.finish(&spoiled, &mut rng("finish")).await, Code::PeerMisbehaved, "does not sign");
}

async fn damaged_messages_are_refused<C: Curve>() {
    let (this, rng) = (Issuance::<C>::new().await, &mut rng("damage"));
    let request = this.applicant(&this.offer, 1).await.request(rng).await;
    let response = this.check(&request, NOW).await.unwrap().sign().await.unwrap();
    for _ in 0..40 {
        let offer = reseal(&this.offer, |contents| damage(contents, rng));
        if let Ok(applicant) = Applicant::new(this.issuer.key().clone(), &offer, &[1; 32], None).await {
            assert_fails(this.check(&applicant.request(rng).await, NOW).await, Code::PeerMisbehaved, "other terms");
        }
        let damaged = reseal(&request, |contents| damage(contents, rng));
        assert_ne!(this.check(&damaged, NOW).await.err().unwrap().code, Code::Internal);
        let damaged = reseal(&response, |contents| damage(contents, rng));
        assert_ne!(
            this.applicant(&this.offer, 1).await.finish(&damaged, rng).await.err().unwrap().code,
            Code::Internal
        );
    }
}
