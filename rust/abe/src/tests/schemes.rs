//! Each variant against its definition.

use abke_curves::{Bls12_381, Curve};
use abke_wire::{Code, Placement, SchemeId, block_on};
use serde_json::{Value, json};

use super::{DEFAULT, VARIANTS, World, code, flags, on_both_curves, worlds};
use crate::bases::PublicBases;
use crate::points::{Column, Points};
use crate::{Context, OptimizationGoal};

on_both_curves!(elements_are_counted_as_in_the_papers, delegates_narrow_and_delegate_again);

fn counts<C: Curve>(points: &Points<C>) -> [usize; 2] {
    points.0.iter().fold([0, 0], |[g1, g2], column| match column {
        Column::G1(points) => [g1 + points.len(), g2],
        Column::G2(points) => [g1, g2 + points.len()],
    })
}

/// Points in G1 and in G2, from ABE Squared's Definitions 5, 6, 9 to 12 and 15 to 19, and Zavattoni's Table I.
fn elements_are_counted_as_in_the_papers<C: Curve>() {
    // The key's attributes, the rows, the most uses of one attribute, and the universe.
    let (k, n, m, u) = (5, 7, 3, 10);
    // The public key as printed, without generators; the bases that delegation adds; the key; the header.
    let expected = [
        ([1, 0], [0, 1], [k, 2], [1 + n, m]),
        ([1, 0], [0, 0], [1 + k, 1], [n, 1 + m]),
        ([1 + u, 0], [0, 1 + u], [0, 2 + k], [1 + n + m, 0]),
        ([0, 1 + u], [1 + u, 0], [2 + k, 0], [0, 1 + n + m]),
        ([1 + u, 0], [0, 1], [k, 2], [1 + n, m]),
        ([1 + u, 0], [0, 1 + u], [0, 2 + k], [1 + 2 * n, 0]),
        ([0, 1 + u], [1 + u, 0], [2 + k, 0], [0, 1 + 2 * n]),
        ([1, 0], [0, 1], [k, 2], [1 + n, n]),
        ([1, 0], [0, 0], [1 + k, 1], [n, 1 + n]),
        ([0, 1], [0, 0], [1, 1 + k], [1 + n, n]),
        ([4, 0], [0, 4], [0, 2 + 2 * k], [1 + 3 * n, 0]),
        ([0, 4], [4, 0], [2 + 2 * k, 0], [0, 1 + 3 * n]),
    ];
    for (mut world, (printed, added, key, header)) in worlds::<C>().zip(expected) {
        assert_eq!(counts(&world.issue(json!(["a"])).holder.key.points), key);
        assert_eq!(counts(&world.seal("(a and b) or (a and c) or (a and d and e)").points), header);
        let PublicBases { g1, g2, .. } = &*world.authority.public_key().bases;
        let public = [g1.common.len() + g1.listed.len(), g2.common.len() + g2.listed.len()];
        assert_eq!(public, [printed[0] + added[0], printed[1] + added[1]]);
    }
}

#[test]
fn goals_pick_the_placements_of_the_paper() {
    use Placement::{Decrypt as OD, Encrypt as OE, Keygen as OK, Only};
    let goals = ["encrypt", "keygen", "decrypt", "keygen+encrypt", "encrypt+decrypt"];
    for (scheme, _) in VARIANTS {
        let expected = match scheme {
            SchemeId::Ac17 => [OE, OK, OD, OD, OD],
            SchemeId::Wat11IvG2 => [Only; 5],
            _ => [OE, OK, OE, OE, OE],
        };
        assert_eq!(goals.map(|goal| OptimizationGoal::from_name(goal).unwrap().placement(scheme)), expected);
    }
}

fn delegates_narrow_and_delegate_again<C: Curve>() {
    for mut world in worlds::<C>() {
        let key = world.issue(json!(["a", "b", "c"]));
        let first = world.delegate(&key, &["d", "a", "c"]);
        let second = world.delegate(&first, &["c"]);
        assert!(world.opens(&first, "a and c and not d"));
        assert!(!world.opens(&first, "b or not b or not e"));
        assert!(world.opens(&second, "c"));
        assert!(!world.opens(&second, "a or not d"));
        for lacked in ["b", "z"] {
            assert_eq!(
                code(block_on(first.delegate(&["a", lacked], &abke_wire::Data::Null, &mut world.rng))),
                Some(Code::InvalidArgument)
            );
        }
    }
}

#[test]
fn schemas_that_a_scheme_cannot_serve_are_refused_with_the_reason() {
    let context = Context::<Bls12_381>::with_every_scheme().into();
    for variant in VARIANTS {
        let refusal = |schema: Value| World::within(&context, variant, &schema, "").err();
        let mut cases = vec![(json!({ "home": "location" }), "home")];
        if matches!(variant.0, SchemeId::Ac17 | SchemeId::Wat11I) {
            cases.extend([(Value::Null, "needs a schema"), (json!({ "email": "text" }), "email")]);
        } else {
            assert!(refusal(Value::Null).is_none() && refusal(json!({ "email": "text" })).is_none());
        }
        for (schema, reason) in cases {
            let error = refusal(schema).unwrap();
            assert!(error.code == Code::InvalidArgument && error.message.contains(reason), "{error}");
        }
    }
}

#[test]
fn the_small_catalogue_has_the_default_scheme_alone() {
    let context = Context::<Bls12_381>::with_default_scheme().into();
    for variant in VARIANTS {
        assert_eq!(World::within(&context, variant, &flags(), "").is_ok(), variant.0 == DEFAULT.0);
    }
}
