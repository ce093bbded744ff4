//! Revocation lists, their code and their circuit.

use std::collections::BTreeSet;

use abke_curves::Bls12_381;
use abke_wire::{Code, Rng, block_on};

use super::{CURRENT, NOW, REVOCABLE, assert_fails, damage, issuer, issuer_with, reseal, rng};
use crate::Issuer;
use crate::ase::{Ase, Elh};
use crate::limits::{REVOCATION_LIST_BYTES, REVOKED_IDS};
use crate::revocation::{ListCircuit, RevocationList, coding};

type A = Elh<Bls12_381>;
const LAST: u32 = (1 << 24) - 1;

fn gov(seed: &str) -> Issuer<A> {
    block_on(issuer_with("gov", REVOCABLE, &mut rng(seed)))
}

fn random_ids(count: usize, rng: &mut Rng) -> BTreeSet<u32> {
    let mut ids = BTreeSet::new();
    while ids.len() < count {
        ids.insert(rng.below(1 << 24) as u32);
    }
    ids
}

fn passes(list: &ListCircuit, id: u32) -> bool {
    list.circuit.run(&list.inputs.iter().map(|bit| id >> bit & 1 == 1).collect::<Vec<_>>())
}

#[test]
fn the_circuit_agrees_with_a_plain_set() {
    let (gov, rng) = (gov("gov"), &mut rng("sets"));
    let mut sets: Vec<BTreeSet<u32>> = vec![[0].into(), [LAST].into(), [0, 1, LAST - 1, LAST].into()];
    // A whole value of the high half with its neighbours, and one low half under every high half.
    sets.extend([(4095..=8192).collect(), (0..4096).map(|high| high << 12 | 7).collect()]);
    for count in [1, 2, 3, 10, 100, 1000, 20_000] {
        let ids = random_ids(count, rng);
        let runs = ids.iter().flat_map(|&id| [id, id ^ 1, id ^ 4096]).chain([0, LAST]).collect();
        sets.extend([ids, runs]);
    }
    for set in sets {
        let ids: Vec<_> = set.iter().copied().collect();
        let stored = gov.revocation_list(&ids, CURRENT).unwrap().to_stored(A::SUITE);
        let list = RevocationList::from_stored(&stored, A::SUITE).unwrap();
        assert_eq!(list.ids().unwrap(), ids);
        let circuit = &block_on(list.circuit()).unwrap();

        let mut probes = vec![0, 1, LAST - 1, LAST];
        for listed in [ids[0], ids[ids.len() - 1]].into_iter().chain([(); 6].map(|()| ids[rng.below(ids.len())])) {
            probes.extend([listed, listed.saturating_sub(1), LAST.min(listed + 1)]);
            probes.extend((0..24).map(|bit| listed ^ 1 << bit));
        }
        probes.extend(random_ids(20, rng));
        for &id in &probes {
            assert_eq!(passes(circuit, id), !set.contains(&id), "id {id} in a list of {}", ids.len());
        }
        assert!(probes[..8].iter().all(|id| list.contains(*id).unwrap() == set.contains(id)));
    }
}

#[test]
fn the_longest_list_is_small_and_a_longer_one_is_refused() {
    let gov = gov("gov");
    let ids: Vec<u32> = (0..REVOKED_IDS.max as u32).map(|step| LAST - 67 * step).rev().collect();
    let list = gov.revocation_list(&ids, CURRENT).unwrap();
    assert!(list.to_stored(A::SUITE).len() <= REVOCATION_LIST_BYTES.max);
    assert!(block_on(list.circuit()).unwrap().circuit.and_gates() < 8400);

    let longer = [&[0], &ids[..]].concat();
    assert_fails(gov.revocation_list(&longer, CURRENT), Code::LimitExceeded, "250000");
    let signed = gov.sign_list(longer.len(), coding::encode(&longer).unwrap(), CURRENT).unwrap();
    assert_fails(RevocationList::from_stored(&signed.to_stored(A::SUITE), A::SUITE), Code::LimitExceeded, "250000");
}

#[test]
fn ids_that_do_not_ascend_are_neither_written_nor_read() {
    assert!(passes(&block_on(ListCircuit::new(&[5, 5, 9])).unwrap(), 5), "an id that comes twice cancels");
    let gov = gov("gov");
    for ids in [[5, 5, 9], [6, 5, 9], [5, 9, LAST + 1]] {
        assert_fails(gov.revocation_list(&ids, CURRENT), Code::Malformed, "ascend");
        let signed = gov.sign_list(3, coding::encode_unchecked(&ids), CURRENT).unwrap();
        assert_fails(block_on(signed.circuit()), Code::Malformed, "ascend");
    }
    // Enough steps of the high part to wrap 32 bits back to 0.
    assert_fails(coding::decode(&[vec![0; 32], vec![0x80, 0, 0, 0]].concat(), 1), Code::Malformed, "24 bits");
}

#[test]
fn each_list_has_one_code() {
    let rng = &mut rng("codes");
    for count in [0, 1, 7, 50].repeat(100) {
        let mut coded = coding::encode(&Vec::from_iter(random_ids(count, rng))).unwrap();
        if coded.is_empty() {
            coded.push(0)
        } else {
            damage(&mut coded, rng)
        }
        if let Ok(ids) = coding::decode(&coded, count) {
            assert_eq!(coding::encode(&ids).unwrap(), coded);
        }
    }
}

#[test]
fn only_the_issuer_signs_and_every_byte_is_signed() {
    let (gov, other, rng) = (gov("gov"), gov("other"), &mut rng("damage"));
    let list = gov.revocation_list(&[3, 70_000], CURRENT).unwrap();
    assert!(list.is_signed_by(gov.key()) && !list.is_signed_by(other.key()));
    assert_eq!([NOW + 59, NOW + 60].map(|now| list.has_lapsed(now)), [false, true]);

    let stored = list.to_stored(A::SUITE);
    for _ in 0..300 {
        let changed = RevocationList::from_stored(&reseal(&stored, |contents| damage(contents, rng)), A::SUITE);
        assert!(!changed.is_ok_and(|changed| changed.is_signed_by(gov.key())));
    }
    let plain = block_on(issuer::<A>("gov", rng));
    assert_fails(plain.revocation_list(&[], CURRENT), Code::InvalidArgument, "not revocable");
}
