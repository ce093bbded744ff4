//! Holders who try to leave blind issuance with another k than the one that they registered.

use abke_curves::{Bls12_381, Curve, Group, Scalar};
use abke_wire::{Code, Result, block_on};
use serde_json::json;

use super::{
    BOTH, NOW, ORDER_THREE, PSEUDONYMS, assert_fails, damage, holder, issuer_with, keyring, reseal, rng, statement,
};
use crate::ase::{Ase, Elh};
use crate::blind::{Applicant, ProvenRequest, Terms};
use crate::pseudonym::enrolment;
use crate::{Features, Issuer};

type A = Elh<Bls12_381>;
type G1 = <Bls12_381 as Curve>::G1;
type Fr = <Bls12_381 as Curve>::Scalar;

struct Enrolling {
    issuer: Issuer<A>,
    offer: Vec<u8>,
}

impl Enrolling {
    fn new(name: &str, key_seed: &str, features: Features, subject: &str) -> Self {
        let issuer = block_on(issuer_with(name, features, &mut rng(key_seed)));
        let statement = statement(&issuer, json!({}), None);
        let terms = Terms { statement, deadline: NOW, in_ledger: true, subject: Some(subject.into()) };
        Self { offer: issuer.offer(&terms, &mut rng("offer")).unwrap().0, issuer }
    }

    fn usual() -> Self {
        Self::new("gov", "key", PSEUDONYMS, "DE/1")
    }

    fn applicant(&self, name: &str) -> Applicant<'_, Bls12_381> {
        block_on(Applicant::new(self.issuer.key().clone(), &self.offer, &[1; 32], Some(&holder(name)))).unwrap()
    }

    fn check(&self, request: &[u8]) -> Result<ProvenRequest<Bls12_381>> {
        block_on(Issuer::<A>::from_stored(&self.issuer.to_stored(), &keyring::<A>())?.check_request(request, NOW))
    }

    fn submit(&self, applicant: &Applicant<Bls12_381>) -> Result<ProvenRequest<Bls12_381>> {
        self.check(&block_on(applicant.request(&mut rng("proof"))))
    }
}

#[test]
fn the_binding_follows_the_name_and_outlasts_the_key() {
    let binding = |name, key, features, subject, secret| {
        let this = Enrolling::new(name, key, features, subject);
        this.submit(&this.applicant(secret)).unwrap().binding.unwrap()
    };
    let first = binding("gov", "old", PSEUDONYMS, "Jos\u{e9}", "jo");
    assert_eq!(binding("gov", "new", BOTH, "Jose\u{301}", "jo"), first);
    let same = |other: crate::pseudonym::Binding| (other.holder == first.holder, other.subject == first.subject);
    assert_eq!(same(binding("gov", "old", PSEUDONYMS, "Ann", "jo")), (true, false));
    assert_eq!(same(binding("gov", "old", PSEUDONYMS, "Jos\u{e9}", "ann")), (false, true));
    assert_eq!(same(binding("uni", "old", PSEUDONYMS, "Jos\u{e9}", "jo")), (false, false));
}

#[test]
fn a_y_of_another_k_gets_no_signature() {
    let this = Enrolling::usual();
    let mut applicant = this.applicant("jo");
    applicant.k = this.applicant("second self").k;
    assert_fails(this.submit(&applicant), Code::PeerMisbehaved, "does not prove");
}

/// The holder commits with two masks, t for e₀ and t′ for G. It answers z = t + c·k, and solves z·G = t′·G + c·K for K.
#[test]
fn a_k_chosen_after_the_challenge_gets_no_signature() {
    let this = Enrolling::usual();
    let applicant = this.applicant("jo");
    let (k, base, reserved) = (**applicant.k.as_ref().unwrap(), enrolment::base::<G1>(), applicant.elements[3]);
    let bits =
        statement(&this.issuer, json!({}), None).bits(this.issuer.key(), &this.issuer.key().all_fields()).unwrap();
    let request = |mask: Fr, other_mask: Fr| {
        let ending = |challenge: Fr| {
            let response = mask + challenge * k;
            [&G1::encode(&[base * ((response - other_mask) * challenge.invert())])[..], &response.to_bytes()].concat()
        };
        let enrolment = Some([base * k, base * other_mask, reserved * mask]);
        block_on(applicant.prove_with(bits.values(), enrolment, &ending, &mut rng("proof")))
    };
    assert!(this.check(&request(5.into(), 5.into())).is_ok(), "with one mask, this is the honest proof");
    assert_fails(this.check(&request(5.into(), 6.into())), Code::PeerMisbehaved, "does not prove");
}

#[test]
fn a_y_that_is_the_reserved_element_gets_no_signature() {
    let this = Enrolling::usual();
    let mut applicant = this.applicant("jo");
    let y = applicant.secret.logs.len() - 1;
    A::embed_ratio(&mut applicant.elements, &mut applicant.secret, y, &Fr::ONE);
    applicant.k = Some(Fr::ONE.into());
    assert_fails(this.submit(&applicant), Code::PeerMisbehaved, "two bits");
}

#[test]
fn a_k_outside_the_group_gets_no_signature() {
    let this = Enrolling::usual();
    let request = block_on(this.applicant("jo").request(&mut rng("proof")));
    let at = request.len() - 16 - 32 - 48;
    for point in [&ORDER_THREE[..], &G1::encode(&[G1::identity()])] {
        let request = reseal(&request, |contents| contents[at..at + 48].copy_from_slice(point));
        assert_fails(this.check(&request), Code::Malformed, "");
    }
}

/// With K = k·G in G2, the issuer would test e(N, G) = e(B, K). In G1 there is nothing to pair it with.
#[test]
fn the_issuer_gets_k_only_times_a_base_in_g1() {
    let this = Enrolling::usual();
    let applicant = this.applicant("jo");
    let request = block_on(applicant.request(&mut rng("proof")));
    let base = enrolment::base::<G1>();
    assert_eq!(request[request.len() - 96..][..48], G1::encode(&[base * **applicant.k.as_ref().unwrap()]));
    assert_ne!(base, G1::generator(), "the generator has a twin in G2");
}

#[test]
fn the_subject_and_the_id_are_under_the_mac() {
    let this = Enrolling::new("gov", "key", BOTH, "DE/1");
    let subject = this.offer.windows(4).position(|window| window == b"DE/1").unwrap();
    for at in [subject + 3, subject - 6] {
        let offer = reseal(&this.offer, |contents| contents[at] ^= 2);
        let applicant = block_on(Applicant::new(this.issuer.key().clone(), &offer, &[1; 32], Some(&holder("jo"))));
        assert_fails(this.submit(&applicant.unwrap()), Code::PeerMisbehaved, "other terms");
    }
}

#[test]
fn damaged_requests_are_refused() {
    let (this, rng) = (Enrolling::new("gov", "key", BOTH, "DE/1"), &mut rng("damage"));
    let request = block_on(this.applicant("jo").request(rng));
    for _ in 0..30 {
        assert_ne!(this.check(&reseal(&request, |contents| damage(contents, rng))).err().unwrap().code, Code::Internal);
    }
}
