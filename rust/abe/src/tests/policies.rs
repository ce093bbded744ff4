//! Decryption against the plain evaluator, and the limits.

use abke_curves::{Bls12_381, Bn254, Curve};
use abke_policy::Policy;
use abke_wire::{Code, Data, Rng, SchemeId};
use serde_json::{Value, json};

use super::{DEFAULT, NOW, VARIANTS, World, code, flags, on_both_curves, with_a_large_stack};
use crate::Context;

on_both_curves!(the_cases_give_their_verdicts, random_policies_follow_the_evaluator);

const SAMPLED_CASES: usize = 4;

/// All the cases on the default scheme, and a sample on the others.
fn the_cases_give_their_verdicts<C: Curve>() {
    let file: Value = serde_json::from_str(include_str!("../../../../test/cases/policies.json")).unwrap();
    let context = Context::<C>::with_every_scheme().into();
    for variant in VARIANTS {
        let mut cases: Vec<_> =
            file["cases"].as_array().unwrap().iter().filter(|case| case["only"] != "login").collect();
        let mut schema = file["schema"].clone();
        if matches!(variant.0, SchemeId::Ac17 | SchemeId::Wat11I) {
            schema.as_object_mut().unwrap().retain(|_, field| field["type"] != "text");
            cases.retain(|case| !["email", "zip"].iter().any(|field| case.to_string().contains(field)));
        }
        let mut world = World::within(&context, variant, &schema, C::ID.name()).unwrap();
        if variant != DEFAULT {
            cases.retain(|case| case["expect"].is_boolean());
            cases = (0..SAMPLED_CASES).map(|_| cases[world.rng.below(cases.len())]).collect();
        }
        for case in cases {
            let policy = case["policy"].as_str().unwrap();
            let Some(verdict) = case["expect"].as_bool() else {
                assert_eq!(code(world.try_seal(policy)).map(Code::name), case["expect"].as_str(), "{policy}");
                continue;
            };
            let mut values = file["defaults"].as_object().unwrap().clone();
            values.extend(case["values"].as_object().unwrap().clone());
            let key = world.issue(values.into());
            assert_eq!(world.opens(&key, policy), verdict, "{case}");
        }
    }
}

fn random_policy(rng: &mut Rng, depth: usize) -> String {
    let pick = |rng: &mut Rng, choices: &[&'static str]| choices[rng.below(choices.len())];
    if depth == 0 {
        let comparison = pick(rng, &["<", "<=", "==", "!=", ">=", ">"]);
        return match rng.below(5) {
            0 => format!("n {comparison} {}", rng.below(8)),
            1 => format!("i {comparison} {}", rng.below(4) as i64 - 2),
            2 => format!("colour == {}", pick(rng, &["red", "green", "blue"])),
            3 => format!("roles has {}", pick(rng, &["x", "y"])),
            _ => pick(rng, &["a", "b"]).to_owned(),
        };
    }
    let terms: Vec<_> = (0..2 + rng.below(3)).map(|_| (rng.below(depth), rng.below(4))).collect();
    let term = |&(depth, sign)| format!("{}({})", if sign == 0 { "not " } else { "" }, random_policy(rng, depth));
    let terms: Vec<_> = terms.iter().map(term).collect();
    match rng.below(3) {
        0 => terms.join(" and "),
        1 => terms.join(" or "),
        _ => format!("{} of ({})", 1 + rng.below(terms.len()), terms.join(", ")),
    }
}

fn random_policies_follow_the_evaluator<C: Curve>() {
    let schema = json!({
        "a": "flag",
        "b": "flag",
        "n": { "type": "uint", "bits": 3 },
        "i": { "type": "int", "bits": 2, "optional": true },
        "colour": { "type": "enum", "values": ["red", "green", "blue"], "optional": true },
        "roles": { "type": "set", "values": ["x", "y"] },
    });
    let context = Context::<C>::with_every_scheme().into();
    let mut verdicts = [0; 2];
    for variant in VARIANTS {
        let mut world = World::within(&context, variant, &schema, C::ID.name()).unwrap();
        for _ in 0..if variant == DEFAULT { 60 } else { 4 } {
            let mut pick = |choices: Value| choices[world.rng.below(choices.as_array().unwrap().len())].clone();
            let mut values = json!({
                "a": pick(json!([true, false])),
                "b": pick(json!([true, false])),
                "n": pick(json!([0, 1, 2, 3, 4, 5, 6, 7])),
                "i": pick(json!([null, -2, -1, 0, 1])),
                "colour": pick(json!([null, "red", "green", "blue"])),
                "roles": pick(json!([[], ["x"], ["y"], ["x", "y"]])),
            });
            values.as_object_mut().unwrap().retain(|_, value| !value.is_null());
            let mut key = world.issue(values);
            if world.rng.below(4) == 0 {
                key = world.delegate(&key, &["a", "roles"]);
            }
            let text = random_policy(&mut world.rng, 2);
            if code(world.authority.public_key().cost(&context, &text, NOW)) == Some(Code::PolicyInvalid) {
                continue;
            }
            let verdict = Policy::parse(&text, key.public_key().schema()).unwrap().evaluate(key.values(), NOW);
            assert_eq!(world.opens(&key, &text), verdict, "{text}");
            verdicts[usize::from(verdict)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count >= 20), "{verdicts:?}");
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("a{index}")).collect()
}

#[test]
fn a_thousand_rows_open() {
    let mut world = World::<Bls12_381>::new(DEFAULT, &Value::Null);
    let key = world.issue(names(1000).into());
    assert!(world.opens(&key, &names(1000).join(" and ")));
    assert!(!world.opens(&key, &names(1001).join(" and ")));
}

/// More pairs than one multi-pairing takes, and more key points than keep their lines.
#[test]
fn hundreds_of_pairings_open_twice() {
    let mut world = World::<Bn254>::new(VARIANTS[10], &Value::Null);
    let key = world.issue(names(150).into());
    let sealed = world.seal(&format!("140 of ({})", names(160).join(", ")));
    for _ in 0..2 {
        assert_eq!(world.open(&key, &sealed.bytes), Ok(sealed.file_key.clone()));
    }
}

#[test]
fn cost_is_the_size_of_a_real_header() {
    let mut world = World::<Bls12_381>::new(DEFAULT, &Value::Null);
    let policy = names(100).join(" and ");
    let cost = world.authority.public_key().cost(&world.context, &policy, NOW).unwrap();
    assert_eq!((cost.rows, cost.header_bytes), (100, world.seal(&policy).bytes.len()));
    assert!(cost.header_bytes <= 6500);
}

#[test]
fn rows_and_attributes_stop_at_their_limits() {
    let mut world = World::<Bn254>::new(DEFAULT, &Value::Null);
    let key = world.issue(names(10_000).into());
    assert!(world.opens(&key, &names(10_000).join(" or ")));
    assert_eq!(code(world.try_issue(&names(10_001).into())), Some(Code::LimitExceeded));
    assert_eq!(code(world.try_seal(&names(10_001).join(" or "))), Some(Code::LimitExceeded));
}

#[test]
fn policy_text_stops_at_its_limit() {
    let mut world = World::<Bn254>::new(DEFAULT, &Value::Null);
    let key = world.issue(json!(["a"]));
    let of_length = |length: usize| format!("a or t == {}", "b".repeat(length - "a or t == ".len()));
    assert!(world.opens(&key, &of_length(256 << 10)));
    assert_eq!(code(world.try_seal(&of_length((256 << 10) + 1))), Some(Code::LimitExceeded));
    // Each hidden character takes six bytes in the header, where no reader would accept so many.
    assert_eq!(code(world.try_seal(&format!("a or t == \"{}\"", "\u{ad}".repeat(50_000)))), Some(Code::LimitExceeded));
}

#[test]
fn nesting_stops_at_its_limit() {
    with_a_large_stack(|| {
        let mut world = World::<Bn254>::new(DEFAULT, &flags());
        let key = world.issue(json!(["a"]));
        let wrap = |inner: String, level: usize| format!("{} ({inner})", ["a and", "b or"][level % 2]);
        assert!(world.opens(&key, &(0..256).fold("b or a".to_owned(), wrap)));
        assert_eq!(code(world.try_seal(&(0..257).fold("b or a".to_owned(), wrap))), Some(Code::LimitExceeded));
    });
}

#[test]
fn a_refusal_names_what_is_missing() {
    let mut world = World::<Bn254>::new(DEFAULT, &Value::Null);
    let key = world.issue(json!({ "nurse": true, "clearance": 2 }));
    let header = world.seal("nurse and on_duty and clearance >= 3").bytes;
    let error = world.open(&key, &header).unwrap_err();
    assert_eq!(error.details, [("missing", Data::list(["on_duty", "clearance >= 3"]))]);
    assert!(error.code == Code::NotSatisfied && error.message.ends_with("on_duty; clearance >= 3"), "{error}");
}
