//! Holders who skip the policy check and compute with the points that they have.

use abke_curves::{Curve, Group, Scalar};
use abke_policy::Values;
use abke_wire::{Code, block_on};
use serde_json::{Value, json};

use super::sharing::determines_secret;
use super::{Sealed, VARIANTS, World, code, on_both_curves, worlds};
use crate::access::Access;
use crate::holder::{Holder, attributes_of};
use crate::points::{Column, Points, Scrutiny};
use crate::product::Sum;
use crate::schemes::{K_PRIME, Pick};
use crate::{Header, SecretKey};

on_both_curves!(
    a_failing_key_recovers_nothing,
    two_keys_do_not_splice,
    two_delegates_do_not_recombine,
    a_repeated_attribute_gets_a_coin_of_its_own,
);

/// Whether decrypting with the rows in `claimed` gives A^s. For a row that the key lacks, `substitute` names the
/// point to use instead, or leaves the row out.
fn recovers<C: Curve>(key: &SecretKey<C>, sealed: &Sealed<C>, claimed: &[usize], substitute: Option<usize>) -> bool {
    let Sealed { access, points, blinding, .. } = sealed;
    let weights = block_on(access.sharing.cheapest(|row| claimed.contains(&row)).unwrap().weights());
    let position = |row: usize| key.holder.position(&access.rows[row]).or(substitute);
    let pick = |(row, weight)| Some(Pick { row, weight, attribute: position(row)? });
    let picks: Vec<_> = weights.into_iter().filter_map(pick).collect();
    let factors = key.public.realm.scheme.factors(access, &picks);
    block_on(key.holder.key.product(points, &factors)).unwrap() == *blinding
}

fn a_failing_key_recovers_nothing<C: Curve>() {
    for mut world in worlds::<C>() {
        let (failing, passing) = (world.issue(json!(["a", "b", "d"])), world.issue(json!(["a", "b", "c", "d", "e"])));
        let sealed = world.seal("3 of (a, b, c) or 2 of (d, e, c)");
        assert!(!determines_secret(&sealed.access.sharing, &[0, 1, 3], &mut world.rng));
        for claimed in [&[0, 1, 2][..], &[3, 4]] {
            assert!(recovers(&passing, &sealed, claimed, None));
            assert!(!recovers(&failing, &sealed, claimed, None));
            assert!(!recovers(&failing, &sealed, claimed, Some(0)));
        }
    }
}

/// A key that claims `values`, with K and K′ from the first donor, and each attribute from the first that has it.
fn splice<C: Curve>(donors: [&SecretKey<C>; 2], values: Value) -> SecretKey<C> {
    let public = donors[0].public.clone();
    let values = Values::from_data(public.schema(), &(&values).into()).unwrap().keep(&["a", "b"]);
    let attributes = attributes_of(&public.realm, &values).unwrap();
    let source = |attribute| (0..2).find_map(|donor| Some((donor, donors[donor].holder.position(attribute)?))).unwrap();
    let sources: Vec<_> = attributes.iter().map(source).collect();

    let mut columns = donors[0].holder.key.points.0.clone();
    for (index, column) in columns.iter_mut().enumerate().skip(K_PRIME + 1) {
        *column = match donors.map(|donor| &donor.holder.key.points.0[index]) {
            [Column::G1(x), Column::G1(y)] => Column::G1(sources.iter().map(|&(d, i)| [x, y][d][i]).collect()),
            [Column::G2(x), Column::G2(y)] => Column::G2(sources.iter().map(|&(d, i)| [x, y][d][i]).collect()),
            _ => panic!("the donors differ in shape"),
        };
    }
    SecretKey { holder: Holder::new(&public.realm, values, attributes, Points(columns)).into(), public }
}

fn assert_useless<C: Curve>(world: &mut World<C>, key: &SecretKey<C>, sealed: &Sealed<C>) {
    assert!(!recovers(key, sealed, &[0, 1], None));
    assert_eq!(code(world.open(key, &sealed.bytes)), Some(Code::Integrity));
    let stored = block_on(key.to_bytes());
    assert_eq!(code(block_on(SecretKey::from_bytes(&world.context, &stored, &mut world.rng))), Some(Code::Malformed));
}

fn two_keys_do_not_splice<C: Curve>() {
    for mut world in worlds::<C>() {
        let [first, second, both] = [json!(["a"]), json!(["b"]), json!(["a", "b"])].map(|flags| world.issue(flags));
        let sealed = world.seal("a and b");
        assert!(recovers(&splice([&both, &both], json!(["a", "b"])), &sealed, &[0, 1], None));
        assert_useless(&mut world, &splice([&first, &second], json!(["a", "b"])), &sealed);
        assert_useless(&mut world, &splice([&second, &first], json!(["a", "b"])), &sealed);
    }
}

fn two_delegates_do_not_recombine<C: Curve>() {
    fn shift<G: Group>(own: &mut [G], first: &[G], second: &[G]) {
        own[1] = own[1] + first[1] - second[1];
    }
    for mut world in worlds::<C>() {
        let key = world.issue(json!(["a", "b", "c"]));
        let (first, second) = (world.delegate(&key, &["a", "c"]), world.delegate(&key, &["b", "c"]));
        let sealed = world.seal("a and b");
        let spliced = splice([&first, &second], json!(["a", "b"]));
        assert_useless(&mut world, &spliced, &sealed);

        // Were RW13's coin for c not renewed, the difference of their points for c would move b from one r to the other.
        let [of_first, of_second] = [&first, &second].map(|key| &key.holder.key.points.0[K_PRIME + 1]);
        let mut points = spliced.holder.key.points.clone();
        match (&mut points.0[K_PRIME + 1], of_first, of_second) {
            (Column::G1(own), Column::G1(first), Column::G1(second)) => shift(own, first, second),
            (Column::G2(own), Column::G2(first), Column::G2(second)) => shift(own, first, second),
            _ => panic!("the delegates differ in shape"),
        }
        let Holder { realm, values, attributes, .. } = &*spliced.holder;
        let holder = Holder::new(realm, values.clone(), attributes.clone(), points).into();
        assert!(!recovers(&SecretKey { holder, ..spliced }, &sealed, &[0, 1], None));
    }
}

/// If the two rows of `a` had one coin, row 2 − row 0 would be (λ₂ − λ₁)·B, and twice row 1 would make that s·B.
fn a_repeated_attribute_gets_a_coin_of_its_own<C: Curve>() {
    const POLICY: &str = "(a or b) and (a or c)";
    for mut world in worlds::<C>().take(VARIANTS.iter().filter(|(scheme, _)| scheme.name().starts_with("ac17")).count())
    {
        let key = world.issue(json!(["b"]));
        let Sealed { file_key, access, blinding, .. } = world.seal(POLICY);
        let public = world.authority.public_key();
        let b_alone_opens = |access: &Access| {
            let bytes = block_on(public.build_header(access, &file_key)).unwrap();
            let (mut reader, shape) = (
                Header::from_bytes(&bytes).unwrap().stanzas[0].point_reader(),
                public.realm.scheme.header_shape(access),
            );
            let points = block_on(Points::read(&mut reader, &shape, Scrutiny::OnCurve)).unwrap();
            let (one, two) = (C::Scalar::ONE, C::Scalar::from(2));
            let pick = Pick { row: 1, attribute: key.holder.position(&access.rows[1]).unwrap(), weight: two };
            let mut factors = public.realm.scheme.factors(access, &[pick]);
            factors[1].header = Sum::of(factors[1].header.column, [(0, -one), (1, two), (2, one)]);
            block_on(key.holder.key.product(&points, &factors)).unwrap() == blinding
        };
        assert!(!b_alone_opens(&access));
        assert!(b_alone_opens(&Access {
            occurrences: vec![0; 4],
            ..Access::compile(POLICY, public.schema(), 0).unwrap()
        }));
    }
}
