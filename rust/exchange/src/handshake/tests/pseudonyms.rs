//! Holders who want a second pseudonym, and what two logins of one holder have in common.

use std::collections::BTreeSet;
use std::rc::Rc;

use abke_curves::{Bls12_381, Curve, Group, Scalar};
use abke_wire::{Code, Digest, Result, block_on};
use serde_json::json;

use super::{Site, splice};
use crate::ase::{Elh, ElhSecret};
use crate::handshake::client::Answer;
use crate::handshake::conversation::Step;
use crate::handshake::server::Challenged;
use crate::handshake::{Selection, Version};
use crate::pseudonym::{Scope, Showing};
use crate::tests::{ORDER_THREE, PSEUDONYMS, assert_fails, holder, issuer, issuer_with, rng, statement};
use crate::{Credential, Issuer, link_digest};

type A = Elh<Bls12_381>;
type G1 = <Bls12_381 as Curve>::G1;
type Fr = <Bls12_381 as Curve>::Scalar;

const H: usize = 1;
const U: usize = 2;
const RESERVED: usize = 3;
const FALSE_PROOF: &str = "not that of its credential";

fn gov() -> Issuer<A> {
    block_on(issuer_with("gov", PSEUDONYMS, &mut rng("gov")))
}

fn enrol(gov: &Issuer<A>, name: &str, link: Option<Digest>) -> Rc<Credential<A>> {
    let statement = statement(gov, json!({ "adult": true }), link);
    Rc::new(block_on(gov.issue_to(Some(&holder(name)), statement, &mut rng(&format!("to {name}")))).unwrap())
}

fn site(issuers: &[&Issuer<A>], origin: &str, policy: &'static str) -> Site<A> {
    let mut site = Site::new(Version::V2, issuers, policy);
    site.membership.pseudonym = Some(Scope::new("gov", origin, "").unwrap());
    site.rng = rng(origin);
    site
}

fn forum(gov: &Issuer<A>) -> Site<A> {
    site(&[gov], "https://chat.example", "adult")
}

impl Site<A> {
    /// What the server calls a client that shows these keys.
    async fn name_of(&mut self, selection: Selection<A>) -> Result<Digest> {
        let (client, server) = self.offered().await;
        let (client, key) = client.present(selection, &mut self.rng).await?;
        let (Challenged::V2(server), challenge) = self.challenge(server, &key.message).await? else {
            panic!("version 2")
        };
        let Answer::Finish(_, finish) = client.answer(&challenge, &mut self.rng).await? else { panic!("version 2") };
        Ok(server.accept(&finish)?.pseudonym.unwrap())
    }

    /// The body of an honest client's key message.
    async fn key_body(&mut self, credential: &Rc<Credential<A>>) -> Vec<u8> {
        let (client, mut server) = self.offered().await;
        let selection = self.choose(&client, &[credential]).await.unwrap();
        let (_, key) = client.present(selection, &mut self.rng).await.unwrap();
        server.conversation.open(Step::Key, &key.message).unwrap()
    }

    /// How the server takes this body in a new login.
    async fn takes(&mut self, body: &[u8]) -> Result<()> {
        let (mut client, server) = self.offered().await;
        server.read_keys::<A>(&client.conversation.seal(Step::Key, body)?).await.map(drop)
    }
}

/// The holder multiplies h and its signature alone, and so changes the logarithm of every 1 bit.
#[test]
fn a_scaled_h_gives_the_same_pseudonym() {
    let gov = gov();
    let (jo, mut site) = (enrol(&gov, "jo", None), forum(&gov));
    block_on(async {
        let [client, server] = site.login(&[&jo]).await.unwrap();
        assert_eq!(client.pseudonym, server.pseudonym);

        let (mut selection, factor) = (site.force(&[&jo]).await, Fr::from(7));
        let key = &mut selection.keys[0];
        key.public.elements[H] = key.public.elements[H] * factor;
        key.public.signatures[H] = key.public.signatures[H] * factor;
        let scaled = |(&log, &bit): (&Fr, _)| if bool::from(bit) { log * factor.invert() } else { log };
        let logs: Vec<_> = key.secret.logs.iter().zip(&key.bits).map(scaled).collect();
        key.secret = ElhSecret::new(&key.public.elements, logs.into());
        assert_eq!(site.name_of(selection).await.ok(), server.pseudonym);
    });
}

#[test]
fn a_k_that_is_not_in_y_fails() {
    let gov = gov();
    let (jo, mut site) = (enrol(&gov, "jo", None), forum(&gov));
    let mut selection = block_on(site.force(&[&jo]));
    *selection.keys[0].secret.logs.last_mut().unwrap() = Fr::from(7);
    assert_fails(block_on(site.cheat(selection)), Code::PeerMisbehaved, FALSE_PROOF);
}

/// With e₀′ = 2(u + e₀) − u and y′ = (1 + k′)(u + y) − u, both are signed, and y′ = k′·e₀′ for k′ = k/(2 − k).
#[test]
fn a_made_up_k_passes_the_signature_and_the_proof_but_never_finishes() {
    let gov = gov();
    let (jo, mut site) = (enrol(&gov, "jo", None), forum(&gov));
    block_on(async {
        let (mut selection, k) = (site.force(&[&jo]).await, *holder("jo").k::<Bls12_381>("gov"));
        let (key, made_up) = (&mut selection.keys[0], k * (Fr::from(2) - k).invert());
        let (u, y) = (key.public.elements[U], key.public.elements.len() - 1);
        for (place, factor) in [(RESERVED, Fr::from(2)), (y, Fr::ONE + made_up)] {
            key.public.elements[place] = (u + key.public.elements[place]) * factor - u;
            key.public.signatures[place] = key.public.signatures[place] * factor;
        }
        key.secret.logs[y - RESERVED] = made_up * key.secret.logs[0];

        let cheat = site.cheat(selection).await.expect("the server cannot tell before the finish");
        let labels = cheat.evaluate().await;
        assert_fails(cheat.prove(&labels), Code::PeerMisbehaved, "did not prove");
    });
}

#[test]
fn two_holders_cannot_mix_their_credentials() {
    let gov = gov();
    let (jo, ann, mut site) = (enrol(&gov, "jo", None), enrol(&gov, "ann", None), forum(&gov));
    block_on(async {
        let donor = site.force(&[&ann]).await.keys.remove(0);
        let mut selection = site.force(&[&jo]).await;
        for index in [0, gov.key().pseudonym_bit().unwrap()] {
            selection.keys[0] = splice(&selection.keys[0], &donor, index).await;
        }
        assert_fails(site.cheat(selection).await, Code::PeerMisbehaved, "not signed");

        // This y makes the message that was signed for Ann, but nobody knows its logarithm to Jo's e₀.
        let mut selection = site.force(&[&jo]).await;
        let (key, y) = (&mut selection.keys[0].public, donor.public.elements.len() - 1);
        key.elements[y] = donor.public.elements[U] + donor.public.elements[y] - key.elements[U];
        key.signatures[y] = donor.public.signatures[y];
        assert_fails(site.cheat(selection).await, Code::PeerMisbehaved, FALSE_PROOF);
    });
}

#[test]
fn one_holder_cannot_lend_a_pseudonym_to_another_issuers_credential() {
    let (gov, link) = (gov(), |name| Some(link_digest(&["eu", name, "1"])));
    block_on(async {
        let uni = issuer::<A>("uni", &mut rng("uni")).await;
        let student = uni.issue(statement(&uni, json!({ "student": true }), link("jo")), &mut rng("s")).await.unwrap();
        let mut site = site(&[&gov, &uni], "https://chat.example", "uni.student");
        let own = site.force(&[&enrol(&gov, "jo", link("jo")), &student]).await;
        site.name_of(own).await.unwrap();
        let lent = site.force(&[&enrol(&gov, "ann", link("ann")), &student]).await;
        assert_fails(site.cheat(lent).await, Code::PeerMisbehaved, "not linked");
    });
}

#[test]
fn a_replayed_or_missing_proof_or_a_bad_n_fails() {
    let gov = gov();
    let (jo, mut site) = (enrol(&gov, "jo", None), forum(&gov));
    block_on(async {
        let body = site.key_body(&jo).await;
        assert_fails(site.takes(&body).await, Code::PeerMisbehaved, FALSE_PROOF);

        let (keys, showing) = body.split_at(body.len() - Showing::<G1>::BYTES);
        assert_fails(site.takes(keys).await, Code::PeerMisbehaved, "broke the protocol");
        let (named, proof) = showing.split_at(G1::BYTES);
        let outside = G1::decode(named).unwrap()[0] + G1::decode_on_curve(&ORDER_THREE).unwrap()[0];
        for point in [G1::identity(), outside] {
            let body = [keys, &G1::encode(&[point]), proof].concat();
            assert_fails(site.takes(&body).await, Code::PeerMisbehaved, "broke the protocol");
        }
    });
}

#[test]
fn logins_share_no_element_across_sites_or_without_a_pseudonym() {
    let gov = gov();
    let jo = enrol(&gov, "jo", None);
    let mut plain = Site::new(Version::V2, &[&gov], "adult");
    assert_eq!(gov.key().pseudonym_place(&block_on(plain.program()).indices()[0]), None);

    let mut points = jo.key.public().elements.clone();
    for _ in 0..2 {
        points.extend(G1::decode_uncompressed(&block_on(plain.key_body(&jo))[36..]).unwrap());
    }
    let mut scalars = BTreeSet::new();
    for origin in ["https://one.example", "https://two.example"] {
        let body = block_on(site(&[&gov], origin, "adult").key_body(&jo));
        let (keys, showing) = body[36..].split_at(body.len() - 36 - Showing::<G1>::BYTES);
        points.extend([G1::decode_uncompressed(keys).unwrap(), G1::decode(&showing[..G1::BYTES]).unwrap()].concat());
        scalars.extend(showing[G1::BYTES..].chunks(32).map(<[u8]>::to_vec));
    }
    assert!(crate::batch::are_distinct(&points));
    assert_eq!(scalars.len(), 4);
}

#[test]
fn a_request_that_hides_text_or_names_no_offered_issuer_is_refused() {
    let gov = gov();
    for (issuer, topic) in [("uni", ""), ("gov", "poll\u{200b}"), ("gov", &"7".repeat(257))] {
        let mut site = forum(&gov);
        let scope = Scope { issuer: issuer.into(), site: "https://chat.example".into(), topic: topic.into() };
        let read = block_on(site.read_changed_offer(|offer| offer.extensions.membership.pseudonym = Some(scope)));
        assert_fails(read, Code::PeerMisbehaved, "pseudonym");
    }
}
