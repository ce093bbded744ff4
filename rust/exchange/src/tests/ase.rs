use abke_curves::{Bls12_381, Curve, Group};
use abke_garble::Label;
use abke_wire::{Code, Rng, block_on};
use zeroize::Zeroizing;

use super::{assert_fails, rng};
use crate::ase::{Ase, Bits, Key, MasterKey, MasterSecret, Pads, bare};
use crate::bls::{self, Signed, SigningKeys};

suites!(
    a_key_opens_only_its_own_element,
    bare_forms_refuse_misfits;
    bare_forms_round_trip,
);

type G1 = <Bls12_381 as Curve>::G1;

async fn a_key_opens_only_its_own_element<A: Ase>() {
    // Both sides of the size at which ELH starts to use tables.
    for count in [3, 40] {
        let rng = &mut rng("own element");
        let bits: Vec<_> = (0..count).map(|index| index % 3 == 1).collect();
        let secret = MasterSecret::derive::<A>(&[1; 32], b"", count);
        let master = MasterKey::derive::<A>(&[1; 32], b"", count).await;
        let key = Key::<A>::certify(&secret, &master, &Bits::select(&bits, |_| true), None, rng).await.unwrap();
        let key = key.unlink(&7.into()).await.unlink(&11.into()).await;
        assert!(key.verify(&master, rng).await.unwrap());

        let sent = A::encapsulate(&master, key.public(), &mut Rng::from_seed(b"coins")).await.unwrap();
        let opened = A::decapsulate(&key, &sent.header).await.unwrap();
        let again = A::encapsulate_again(&master, &key, &opened, &mut Rng::from_seed(b"coins")).await.unwrap();
        assert!(sent.header == again.header && sent.shared == again.shared);
        assert_eq!(opened.len(), count);
        for ((opened, shared), bit) in opened.iter().zip(&sent.shared).zip(bits) {
            assert!(*opened == shared[usize::from(bit)] && *opened != shared[usize::from(!bit)]);
        }
    }
}

fn labels(count: usize, rng: &mut Rng) -> Vec<[Label; 2]> {
    (0..count).map(|_| [(); 2].map(|()| Label::from_bytes(rng.bytes()))).collect()
}

async fn bare_forms_round_trip<A: Ase>() {
    let rng = &mut rng("bare");
    let master = bare::setup::<A>(4, rng).await.unwrap();
    let key = bare::certify::<A>(&master.public, &master.secret, &[true, false, false, true], rng).await.unwrap();
    let projected = bare::project::<A>(&key.secret, &[1, 3]).await.unwrap();
    let shown = bare::unlink::<A>(&projected.secret, rng).await.unwrap();
    assert_ne!(shown.public, projected.public);
    assert!(bare::verify::<A>(&master.public, &shown.public, rng).await.unwrap());
    let other = bare::setup::<A>(4, rng).await.unwrap();
    assert!(!bare::verify::<A>(&other.public, &shown.public, rng).await.unwrap());

    let labels = labels(2, rng);
    let ciphertext = bare::encrypt::<A>(&master.public, &shown.public, &labels, rng).await.unwrap();
    let opened = bare::decrypt::<A>(&shown.secret, &ciphertext).await.unwrap();
    let opened: Vec<_> = opened.into_iter().map(Label::to_bytes).collect();
    assert_eq!(opened, [labels[0][0].to_bytes(), labels[1][1].to_bytes()]);
}

async fn bare_forms_refuse_misfits<A: Ase>() {
    let rng = &mut rng("misfits");
    let master = bare::setup::<A>(2, rng).await.unwrap();
    let key = bare::certify::<A>(&master.public, &master.secret, &[true, false], rng).await.unwrap();
    let too_few = bare::certify::<A>(&master.public, &master.secret, &[true], rng).await;
    assert_fails(too_few, Code::InvalidArgument, "Expected 2 bits");
    for indices in [&[1, 0][..], &[0, 0], &[2]] {
        assert_fails(bare::project::<A>(&key.secret, indices).await, Code::InvalidArgument, "ascending");
    }
    let three = labels(3, rng);
    assert_fails(bare::encrypt::<A>(&master.public, &key.public, &three, rng).await, Code::InvalidArgument, "pairs");
    assert_fails(bare::decrypt::<A>(&key.secret, &[]).await, Code::Malformed, "cut short");
    assert_fails(bare::setup::<A>(usize::MAX, rng).await, Code::LimitExceeded, "bits");
}

#[test]
fn every_input_changes_a_pad() {
    let sealed = |transcript: &[u8], place, group, index, element: u8| {
        let shared = [(); 2].map(|()| Zeroizing::new(vec![element]));
        Pads::new(transcript, place, group).seal(index, &shared, &[Label::default(); 2])
    };
    let all = [sealed(b"a", 0, 0, 0, 0), sealed(b"b", 0, 0, 0, 0), sealed(b"a", 1, 0, 0, 0)];
    let all = [&all[..], &[sealed(b"a", 0, 1, 0, 0), sealed(b"a", 0, 0, 1, 0), sealed(b"a", 0, 0, 0, 1)]].concat();
    let pads: std::collections::BTreeSet<_> = all.as_flattened().chunks(Label::BYTES).collect();
    assert_eq!(pads.len(), 2 * all.len());
}

/// Whether two signatures verify after `edit`.
fn verifies_after(edit: impl FnOnce(&mut [Signed<Bls12_381>])) -> bool {
    block_on(async {
        let keys = SigningKeys::<Bls12_381>::derive(&[1; 32], b"", 2);
        let messages: Vec<_> = G1::hash(&[b"a", b"b"], b"test").into_iter().enumerate().collect();
        let signatures = keys.sign(&messages).await.unwrap().into_iter();
        let signed = messages.into_iter().zip(signatures);
        let mut signed: Vec<_> = signed.map(|((key, message), signature)| Signed { key, message, signature }).collect();
        edit(&mut signed);
        bls::verify(&[(&keys.verifying_keys().await, &signed)], &mut rng("verify")).await.unwrap()
    })
}

#[test]
fn signatures_are_linear() {
    assert!(verifies_after(|signed| {
        signed[0].message = signed[0].message * 5.into();
        signed[0].signature = signed[0].signature * 5.into();
    }));
    assert!(!verifies_after(|signed| signed[0].key = 1));
}

#[test]
fn errors_that_cancel_in_a_sum_are_found() {
    assert!(!verifies_after(|signed| {
        signed[0].signature = signed[0].signature + G1::generator();
        signed[1].signature = signed[1].signature - G1::generator();
    }));
}

#[test]
fn the_identity_is_never_signed() {
    assert!(!verifies_after(|signed| (signed[0].message, signed[0].signature) = (G1::identity(), G1::identity())));
}
