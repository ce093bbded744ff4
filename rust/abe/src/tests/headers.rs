//! Headers that someone has changed, on the local path.

use abke_curves::{Bls12_381, Bn254, Curve, Group};
use abke_wire::{Code, Placement, Preamble, Rng, SchemeId, block_on};
use serde_json::json;

use super::{DEFAULT, Sealed, VARIANTS, World, code, flags, on_both_curves, with_a_large_stack, worlds};
use crate::points::{Column, Points};
use crate::{Context, Header, SecretKey};

on_both_curves!(
    a_changed_byte_is_noticed,
    a_replaced_point_is_noticed_in_unused_rows_too,
    a_point_outside_its_group_is_refused,
    rows_that_cancel_do_not_trap,
);

fn a_changed_byte_is_noticed<C: Curve>() {
    for (index, mut world) in worlds::<C>().enumerate() {
        let key = world.issue(json!(["a"]));
        let Sealed { bytes, access, .. } = world.seal("a or b");
        let authority = Preamble::BYTES + 4..Preamble::BYTES + 20;
        let policy = authority.end + 4..authority.end + 4 + access.policy.text().len();
        for offset in 0..bytes.len() {
            if VARIANTS[index] != DEFAULT && offset >= policy.end && world.rng.below(bytes.len()) >= 6 {
                continue;
            }
            let mut changed = bytes.clone();
            changed[offset] ^= 1 << world.rng.below(8);
            match code(world.open(&key, &changed)) {
                Some(Code::WrongAuthority) => assert!(authority.contains(&offset)),
                Some(Code::UnsupportedVersion) => assert!((4..Preamble::BYTES).contains(&offset)),
                Some(Code::NotSatisfied) => assert!(policy.contains(&offset)),
                other => assert!(matches!(other, Some(Code::Integrity | Code::Malformed)), "{other:?} at {offset}"),
            }
        }
    }
}

/// The points with one of them changed by `in_g1` or `in_g2`, for each that they will change.
pub fn each_point_changed<C: Curve>(
    points: &Points<C>,
    in_g1: impl Fn(C::G1) -> Option<C::G1>,
    in_g2: impl Fn(C::G2) -> Option<C::G2>,
) -> Vec<Points<C>> {
    fn variants<G: Group>(points: &[G], change: impl Fn(G) -> Option<G>) -> Vec<Vec<G>> {
        let with = |index| Some([&points[..index], &[change(points[index])?], &points[index + 1..]].concat());
        (0..points.len()).filter_map(with).collect()
    }
    let mut all = Vec::new();
    for (index, column) in points.0.iter().enumerate() {
        let columns: Vec<_> = match column {
            Column::G1(points) => variants(points, &in_g1).into_iter().map(Column::G1).collect(),
            Column::G2(points) => variants(points, &in_g2).into_iter().map(Column::G2).collect(),
        };
        all.extend(
            columns.into_iter().map(|new| Points([&points.0[..index], &[new], &points.0[index + 1..]].concat())),
        );
    }
    all
}

/// A point on the curve and outside the group, unless the group is the whole curve.
pub fn outsider<G: Group>() -> Option<G> {
    let mut bytes = G::encode(&[G::generator()]);
    (0..=u8::MAX).find_map(|byte| {
        bytes[G::BYTES / 2 - 1] = byte;
        G::decode_on_curve(&bytes).ok().filter(|_| G::decode(&bytes).is_err()).map(|points| points[0])
    })
}

fn a_replaced_point_is_noticed_in_unused_rows_too<C: Curve>() {
    for mut world in worlds::<C>() {
        let key = world.issue(json!(["a"]));
        let sealed = world.seal("a or b");
        assert_eq!(world.forge(&sealed, "a or b", &sealed.points), sealed.bytes);
        assert_eq!(world.open_as_authority(&sealed.bytes), Ok(sealed.file_key.clone()));
        let changed = each_point_changed(&sealed.points, |p| Some(-p), |q| Some(-q));
        for points in &changed {
            assert_eq!(code(world.open(&key, &world.forge(&sealed, "a or b", points))), Some(Code::Integrity));
        }
        let last = world.forge(&sealed, "a or b", changed.last().unwrap());
        assert_eq!(code(world.open_as_authority(&last)), Some(Code::Integrity));
        assert_eq!(code(world.open(&key, &world.forge(&sealed, "a or c", &sealed.points))), Some(Code::Integrity));
    }
}

fn a_point_outside_its_group_is_refused<C: Curve>() {
    let (p, q) = (outsider::<C::G1>(), outsider::<C::G2>().unwrap());
    for mut world in worlds::<C>().take(2) {
        let key = world.issue(json!(["a", "b"]));
        let sealed = world.seal("2 of (a, b, c)");
        let outcomes = |all: Vec<Points<C>>, expected| {
            for points in all {
                let header = world.forge(&sealed, sealed.access.policy.text(), &points);
                assert_eq!(code(world.open(&key, &header)), Some(expected));
                assert_eq!(code(world.open_as_authority(&header)), Some(expected));
            }
        };
        outcomes(each_point_changed(&sealed.points, |_| p, |_| Some(q)), Code::Malformed);
        outcomes(
            each_point_changed(&sealed.points, |_| Some(Group::identity()), |_| Some(Group::identity())),
            Code::Malformed,
        );
    }
}

/// (0, 2) has order 3 and pairs to 1, so adding it leaves A^s and m as they were. The error must not show whether m
/// was right, so it is the same as for a point that is replaced.
#[test]
fn a_point_of_order_three_is_malformed_whether_or_not_it_changes_m() {
    let mut encoded = [0; 48];
    encoded[0] = 0x80;
    let small = <Bls12_381 as Curve>::G1::decode_on_curve(&encoded).unwrap()[0];
    let mut world = World::<Bls12_381>::new(DEFAULT, &flags());
    let key = world.issue(json!(["a", "b"]));
    let sealed = world.seal("2 of (a, b, c)");
    let added = each_point_changed(&sealed.points, |p| Some(p + small), |_| None);
    for points in added.into_iter().chain(each_point_changed(&sealed.points, |_| Some(small), |_| None)) {
        let header = world.forge(&sealed, sealed.access.policy.text(), &points);
        assert_eq!(code(world.open(&key, &header)), Some(Code::Malformed));
    }
}

/// Valid points whose sum is the identity, which then reaches the pairing.
fn rows_that_cancel_do_not_trap<C: Curve>() {
    for mut world in worlds::<C>() {
        let key = world.issue(json!(["a", "b"]));
        let sealed = world.seal("a and b");
        let mut points = sealed.points.clone();
        match &mut points.0[1] {
            Column::G1(rows) => rows[1] = -rows[0],
            Column::G2(rows) => rows[1] = -rows[0],
        }
        assert_eq!(code(world.open(&key, &world.forge(&sealed, "a and b", &points))), Some(Code::Integrity));
    }
}

#[test]
fn a_bad_policy_in_a_header_is_damage() {
    with_a_large_stack(|| {
        let mut world = World::<Bn254>::new(DEFAULT, &json!({ "a": "flag", "b": "flag", "born": "date" }));
        let key = world.issue(json!({ "a": true, "born": "1990-04-01" }));
        let sealed = world.seal("a or b");
        let (deep, long, wide) = ("(".repeat(300), "a".repeat(300_000), vec!["a"; 10_001].join(" or "));
        assert_eq!(code(Header::from_bytes(&world.forge(&sealed, &long, &sealed.points))), Some(Code::Malformed));
        let not_canonical = ["a  or b", "a OR b", "(a or b)", "a || b", "born <= today"];
        for policy in
            ["", "a or", "a or z", "true", "a", "a or b or a", &deep, &long, &wide].into_iter().chain(not_canonical)
        {
            let header = world.forge(&sealed, policy, &sealed.points);
            assert_eq!(code(world.open(&key, &header)), Some(Code::Malformed), "{policy:.20}");
            assert_eq!(
                code(Header::from_bytes(&header).and_then(|header| key.check(&world.context, &header))),
                Some(Code::Malformed)
            );
        }
    });
}

#[test]
fn inspecting_refuses_what_no_key_could_open_or_is_unsafe_to_show() {
    let mut world = World::<Bn254>::new(DEFAULT, &flags());
    let sealed = world.seal("a");
    let inspect = |header: &[u8]| code(Header::from_bytes(header).unwrap().inspect(&world.context));
    assert_eq!(inspect(&sealed.bytes), None);
    let misplaced = [&sealed.bytes[..8], &[Placement::Decrypt as u8], &sealed.bytes[9..]].concat();
    assert_eq!(inspect(&misplaced), Some(Code::Malformed));
    for policy in ["a or", "a\r or b", "\"\u{9b}2J\""] {
        assert_eq!(inspect(&world.forge(&sealed, policy, &sealed.points)), Some(Code::Malformed));
    }
}

#[test]
fn another_authority_is_named_as_such_whatever_its_suite() {
    let mut world = World::<Bls12_381>::new(DEFAULT, &flags());
    let key = world.issue(json!(["a"]));
    let twin = World::within(&world.context, DEFAULT, &flags(), "twin").unwrap().seal("a").bytes;
    let other_scheme = World::within(&world.context, VARIANTS[11], &flags(), "").unwrap().seal("a").bytes;
    let other_curve = World::<Bn254>::new(DEFAULT, &flags()).seal("a").bytes;
    for header in [twin, other_scheme, other_curve] {
        assert_eq!(code(world.open(&key, &header)), Some(Code::WrongAuthority));
        assert_eq!(code(world.open_as_authority(&header)), Some(Code::WrongAuthority));
    }

    // For one row these two schemes have the same shape, so only the suite tells them apart.
    let mut relabelled = world.seal("a").bytes;
    relabelled[7] = SchemeId::Wat11Iv as u8;
    assert_eq!(code(key.check(&world.context, &Header::from_bytes(&relabelled).unwrap())), Some(Code::Malformed));
}

#[test]
fn a_cut_or_lengthened_header_is_damage() {
    let mut world = World::<Bn254>::new(DEFAULT, &flags());
    let key = world.issue(json!(["a"]));
    let bytes = world.seal("a").bytes;
    for length in (0..bytes.len()).chain([bytes.len() + 1, bytes.len() + 32]) {
        let mut changed = bytes.clone();
        changed.resize(length, 0);
        assert_eq!(code(world.open(&key, &changed)), Some(Code::Malformed));
        if let Some(rest) = length.checked_sub(13) {
            changed[9..13].copy_from_slice(&(rest as u32).to_be_bytes());
            assert_eq!(code(world.open(&key, &changed)), Some(Code::Malformed));
        }
    }
}

#[test]
fn a_header_depends_on_the_file_key_and_the_policy_and_not_on_any_cache() {
    let mut world = World::<Bn254>::new(DEFAULT, &flags());
    let stored = block_on(world.issue(json!(["a", "b"])).to_bytes());
    let sealed = world.seal("a and b");
    let cold = Context::<Bn254>::with_default_scheme();
    let key = block_on(SecretKey::from_bytes(&cold, &stored, &mut Rng::from_seed(b"cold"))).unwrap();
    let wrap = |policy| block_on(key.public_key().wrap(&cold, policy, 0, &sealed.file_key)).unwrap();
    assert_eq!(wrap("a && (b)"), sealed.bytes);

    let points = |header: &[u8]| Header::from_bytes(header).unwrap().stanzas[0].points.to_vec();
    for other in [wrap("a and c"), world.seal("a and b").bytes] {
        assert!(points(&other).chunks(32).zip(points(&sealed.bytes).chunks(32)).all(|(x, y)| x != y));
    }
}
