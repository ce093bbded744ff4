//! Revoked holders who want to get in, and servers that want to find an id.

use std::rc::Rc;

use abke_curves::Bls12_381;
use abke_wire::{Code, block_on};
use serde_json::json;

use super::{Site, splice};
use crate::ase::{Ase, Elh};
use crate::handshake::Version;
use crate::handshake::client::ExpectOffer;
use crate::handshake::server::Greeted;
use crate::revocation::{RevocationList, Validity, coding};
use crate::tests::{CURRENT, NOW, REVOCABLE, assert_fails, issue, issuer, issuer_with, reseal, rng, suites};
use crate::{Credential, Issuer};

type A = Elh<Bls12_381>;

const STOLEN: u32 = 0x12_3456;
const LAPSED: Validity = Validity { lapses: NOW as u64 * 1000, ..CURRENT };

suites!(a_client_that_skips_its_own_check_fails);

fn gov<A: Ase>(seed: &str) -> Issuer<A> {
    block_on(issuer_with("gov", REVOCABLE, &mut rng(seed)))
}

fn with_id<A: Ase>(gov: &Issuer<A>, id: u32) -> Rc<Credential<A>> {
    block_on(issue(gov, json!({ "adult": true, "id": id }), &mut rng(&id.to_string())))
}

fn list<A: Ase>(gov: &Issuer<A>, ids: &[u32]) -> Rc<RevocationList> {
    Rc::new(gov.revocation_list(ids, CURRENT).unwrap())
}

/// A list that names the key of `victim`, and is signed by another.
fn forged(victim: &Issuer<A>, forger: &Issuer<A>, ids: &[u32]) -> Rc<RevocationList> {
    let stored = list(forger, ids).to_stored(A::SUITE);
    let renamed = reseal(&stored, |contents| contents[9..41].copy_from_slice(victim.key().id()));
    Rc::new(RevocationList::from_stored(&renamed, A::SUITE).unwrap())
}

fn site<A: Ase>(issuers: &[&Issuer<A>], lists: &[Rc<RevocationList>]) -> Site<A> {
    let mut site = Site::new(Version::V2, issuers, "adult");
    site.membership.lists = lists.to_vec();
    site
}

async fn a_client_that_skips_its_own_check_fails<A: Ase>() {
    let gov = gov::<A>("gov");
    let (stolen, neighbour) = (with_id(&gov, STOLEN), with_id(&gov, STOLEN + 1));
    let mut site = site(&[&gov], &[list(&gov, &[7, STOLEN])]);
    let honest = site.force(&[&neighbour]).await;
    site.admits(honest).await.unwrap();

    for credential in [&*stolen, &stolen.delegate(&["adult"], &mut rng("delegate")).await.unwrap()] {
        let selection = site.force(&[credential]).await;
        assert_fails(site.admits(selection).await, Code::PeerMisbehaved, "did not prove");
    }
    // A friend lends the one bit in which their ids differ.
    let (mut selection, donor) = (site.force(&[&stolen]).await, site.force(&[&neighbour]).await);
    selection.keys[0] = splice(&selection.keys[0], &donor.keys[0], gov.key().revocation_bits().start).await;
    assert_fails(site.admits(selection).await, Code::PeerMisbehaved, "");
}

#[test]
fn a_key_is_not_taken_over_version_1_or_without_a_current_list() {
    let (gov, plain) = (gov::<A>("gov"), block_on(issuer::<A>("gov", &mut rng("plain"))));
    let (stolen, lapsed) = (with_id(&gov, STOLEN), Rc::new(gov.revocation_list(&[], LAPSED).unwrap()));
    let cases = [
        (Version::V1, vec![list(&gov, &[STOLEN])], Code::UnsupportedVersion),
        (Version::V2, vec![], Code::Busy),
        (Version::V2, vec![lapsed], Code::Busy),
    ];
    for (version, lists, code) in cases {
        let mut both = Site { version, ..site(&[&plain, &gov], &lists) };
        let selection = block_on(both.force(&[&stolen]));
        assert_fails(block_on(both.admits(selection)), Code::PeerMisbehaved, "not offered");

        let (alone, rng) = (Site { version, ..site(&[&gov], &lists) }, &mut rng("hello"));
        let greeted = Greeted::new(version, &ExpectOffer::new(None, rng).hello(version).message, rng).unwrap();
        assert_fails(greeted.offer::<A>(block_on(alone.demand()), None), code, "");
    }
}

#[test]
fn each_key_meets_only_its_own_list() {
    let (old, new) = (gov::<A>("old"), gov::<A>("new"));
    let (stolen, namesake) = (with_id(&old, STOLEN), with_id(&new, STOLEN));
    block_on(async {
        let mut site = site(&[&new, &old], &[list(&new, &[7]), list(&old, &[STOLEN])]);
        site.login(&[&namesake]).await.unwrap();
        assert_fails(site.login(&[&stolen]).await, Code::Revoked, "revoked");

        // The thief evaluates the new key's list, under the old key's id and then under the new one's.
        let selection = site.force(&[&stolen]).await;
        assert_fails(site.admits(selection).await, Code::PeerMisbehaved, "");
        let mut selection = site.force(&[&stolen]).await;
        selection.issuers[0] = new.key().clone();
        assert_fails(site.admits(selection).await, Code::PeerMisbehaved, "not signed");
    });
}

#[test]
fn a_bad_list_is_declined_whether_or_not_it_has_the_id() {
    let (gov, forger) = (gov::<A>("gov"), gov::<A>("forger"));
    let jo = with_id(&gov, STOLEN);
    let mut site = site(&[&gov], &[list(&gov, &[])]);
    for id in [STOLEN, 7] {
        let lapsed = Rc::new(gov.revocation_list(&[id], LAPSED).unwrap());
        let repeated = Rc::new(gov.sign_list(2, coding::encode_unchecked(&[id, id]), CURRENT).unwrap());
        for lists in [vec![forged(&gov, &forger, &[id])], vec![lapsed], vec![repeated], vec![]] {
            let client = block_on(site.read_changed_offer(|offer| offer.extensions.membership.lists = lists)).unwrap();
            assert_fails(block_on(site.choose(&client, &[&jo])), Code::PeerMisbehaved, "revocation list");
        }
    }
}

#[test]
fn a_list_for_a_key_that_is_not_shown_changes_nothing() {
    let (gov, decoy) = (gov::<A>("gov"), gov::<A>("decoy"));
    let jo = with_id(&gov, STOLEN);
    let lengths = [&[STOLEN][..], &[7, 8, 9], &[]].map(|ids| {
        let mut site = site(&[&decoy, &gov], &[list(&decoy, ids), list(&gov, &[1])]);
        block_on(site.login(&[&jo])).unwrap();
        site.traffic[2..].iter().map(Vec::len).collect::<Vec<_>>()
    });
    assert!(lengths.iter().all(|each| *each == lengths[0]));
}

#[test]
fn garbling_another_list_than_was_shown_fails_alike_for_every_id() {
    let gov = gov::<A>("gov");
    let jo = with_id(&gov, STOLEN);
    let errors = [STOLEN, STOLEN + 1].map(|guess| {
        block_on(async {
            let mut site = site(&[&gov], &[list(&gov, &[guess])]);
            let (mut client, server) = site.offered().await;
            client.offer.extensions.membership.lists = vec![list(&gov, &[7])];
            let selection = site.choose(&client, &[&jo]).await.unwrap();
            let (client, key) = client.present(selection, &mut site.rng).await.unwrap();
            let (_, challenge) = site.challenge(server, &key.message).await.unwrap();
            client.answer(&challenge, &mut site.rng).await.err().unwrap()
        })
    });
    assert!(errors[0] == errors[1] && errors[0].message.contains("Nothing was revealed"));
}

#[test]
fn an_offer_with_a_stray_or_repeated_list_is_refused() {
    let (gov, other) = (gov::<A>("gov"), gov::<A>("other"));
    let mut site = site(&[&gov], &[list(&gov, &[])]);
    for lists in [vec![list(&other, &[])], vec![list(&gov, &[]), list(&gov, &[7])]] {
        let read = block_on(site.read_changed_offer(|offer| offer.extensions.membership.lists = lists));
        assert_fails(read, Code::PeerMisbehaved, "do not fit");
    }
}
