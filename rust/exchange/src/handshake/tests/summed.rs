//! Clients that cheat with the one signature of version 2. Version 1 must refuse the same keys.

use abke_curves::{Bls12_381, Curve, Group};
use abke_wire::{Code, block_on};
use serde_json::json;

use super::{Site, in_each_version};
use crate::ase::{Ase, Elh, PublicKey};
use crate::handshake::Version;
use crate::link_digest;
use crate::tests::{ORDER_THREE, assert_fails, issue, issuer, rng, statement};

type A = Elh<Bls12_381>;
type G1 = <Bls12_381 as Curve>::G1;
type Forgery<'a> = &'a dyn Fn(&mut PublicKey<Bls12_381>);

#[test]
fn a_signature_with_a_part_missing_swapped_or_foreign_fails() {
    in_each_version(async |version| {
        let rng = &mut rng("parts");
        let gov = issuer::<A>("gov", rng).await;
        let values = json!({ "adult": true });
        let (own, other) = (issue(&gov, values.clone(), rng).await, issue(&gov, values, rng).await);
        let mut site = Site::new(version, &[&gov], "adult and not student");
        let foreign = site.force(&[&other]).await.keys.remove(0).public;
        let last = foreign.elements.len() - 1;
        for part in [1, last] {
            let forgeries: [Forgery; 4] = [
                &|key| key.signatures[part] = G1::identity(),
                &|key| key.signatures[part] = key.signatures[last - 1],
                &|key| (key.elements.swap(part, last - 1), key.signatures.swap(part, last - 1)).0,
                &|key| key.signatures[part] = foreign.signatures[part],
            ];
            for forge in forgeries {
                let mut selection = site.force(&[&own]).await;
                forge(&mut selection.keys[0].public);
                assert_fails(site.cheat(selection).await, Code::PeerMisbehaved, "");
            }
        }
    });
}

/// One issuer's error is the negative of the other's, so the two would pass in a plain sum.
#[test]
fn two_issuers_signatures_are_not_summed() {
    in_each_version(async |version| {
        let rng = &mut rng("two sums");
        let (gov, uni) = (issuer::<A>("gov", rng).await, issuer::<A>("uni", rng).await);
        let link = Some(link_digest(&["eu", "alice", "1"]));
        let adult = gov.issue(statement(&gov, json!({ "adult": true }), link), rng).await.unwrap();
        let student = uni.issue(statement(&uni, json!({ "student": true }), link), rng).await.unwrap();
        let mut site = Site::new(version, &[&gov, &uni], "gov.adult and uni.student");
        for errors in [[G1::generator(), -G1::generator()], [G1::identity(), G1::generator()]] {
            let mut selection = site.force(&[&adult, &student]).await;
            for (key, error) in selection.keys.iter_mut().zip(errors) {
                key.public.signatures[0] = key.public.signatures[0] + error;
            }
            assert_fails(site.cheat(selection).await, Code::PeerMisbehaved, "not signed");
        }
    });
}

/// With eⱼ = −u the message is the identity, so a sum that leaves its part out balances.
#[test]
fn a_bit_that_cancels_u_fails() {
    in_each_version(async |version| {
        let rng = &mut rng("cancel");
        let gov = issuer::<A>("gov", rng).await;
        let minor = issue(&gov, json!({}), rng).await;
        let mut site = Site::new(version, &[&gov], "adult");
        for signature in [G1::identity(), G1::generator()] {
            let mut selection = site.force(&[&minor]).await;
            let public = &mut selection.keys[0].public;
            (public.elements[3], public.signatures[3]) = (-public.elements[2], signature);
            assert_fails(site.cheat(selection).await, Code::PeerMisbehaved, "");
        }
    });
}

/// The pairing does not see such a part, but the server's products would show its scalars modulo 3.
#[test]
fn a_part_of_order_three_fails_wherever_it_is() {
    in_each_version(async |version| {
        let rng = &mut rng("order three");
        let gov = issuer::<A>("gov", rng).await;
        let adult = issue(&gov, json!({ "adult": true }), rng).await;
        let mut site = Site::new(version, &[&gov], "adult");
        let part = G1::decode_on_curve(&ORDER_THREE).unwrap()[0];
        let elements = A::elements(site.program().await.indices()[0].len());
        for place in [0, 1, 2, 3, elements - 1] {
            let mut selection = site.force(&[&adult]).await;
            selection.keys[0].public.elements[place] = selection.keys[0].public.elements[place] + part;
            assert_fails(site.cheat(selection).await, Code::PeerMisbehaved, "outside the group");
        }
        let mut selection = site.force(&[&adult]).await;
        selection.keys[0].public.signatures[0] = selection.keys[0].public.signatures[0] + part;
        assert_fails(site.cheat(selection).await, Code::PeerMisbehaved, "outside the group");
    });
}

/// Why an issuer refuses two equal elements. If keys i and j have both signed M, then M + σⱼ and M − σᵢ, which nobody
/// has signed, pass under the same sum.
#[test]
fn two_equal_elements_would_let_unsigned_ones_pass() {
    block_on(async {
        let rng = &mut rng("equal");
        let gov = issuer::<A>("gov", rng).await;
        let credential = issue(&gov, json!({}), rng).await;
        let mut site = Site::new(Version::V2, &[&gov], "adult");
        let mut selection = site.force(&[&credential]).await;
        let key = &mut selection.keys[0].public;
        key.elements[4] = key.elements[3];
        key.signatures = gov.master_secret().0.sign(&A::messages(&key.indices, &key.elements)).await.unwrap();
        (key.elements[3], key.elements[4]) = (key.elements[3] + key.signatures[4], key.elements[4] - key.signatures[3]);
        assert!(site.cheat(selection).await.is_ok());
    });
}
