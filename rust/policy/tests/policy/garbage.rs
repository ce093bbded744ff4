//! Seeded nonsense, which must be refused with a code or else work throughout.

use abke_policy::{Policy, Schema, Values, calendar, login};
use abke_wire::{Code, Data, Rng};

use crate::random::Random;
use crate::support::{NOW, access_tree, circuits, code, compile, every_type};

const PIECES: &str = "( ) ( ) , . + - * \" \\ \\u \\ud83d : == < ! & | and or not of in has between today now true years km \
                      0 1 0x 1.5 9223372036854775807 2040-02-29 T12:00Z a x land born place point distance gov half_adder \
                      é \u{301} \u{feff} \u{202e} \n 😀";

fn damage(text: &str, random: &mut Random) -> String {
    let pieces: Vec<&str> = PIECES.split(' ').chain([" ", ""]).collect();
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..=random.rng.below(2) {
        let start = random.rng.below(characters.len() + 1);
        let end = characters.len().min(start + random.rng.below(3));
        characters.splice(start..end, random.pick(&pieces).chars());
    }
    characters.into_iter().collect()
}

#[test]
fn damaged_policies() {
    let (schema, circuits) = (every_type(), circuits());
    let mut random = Random { rng: Rng::from_seed(b"damaged policies"), is_login: true };
    let mut accepted = 0;
    for _ in 0..20_000 {
        let text = damage(&random.policy(1), &mut random);
        assert_ne!(code(login::check_syntax(&text)), Some(Code::Internal));
        for scope in [Some(&schema), None] {
            let Ok(policy) = Policy::parse_with_circuits(&text, scope, &circuits) else { continue };
            accepted += 1;
            assert_eq!(Policy::parse_with_circuits(policy.text(), scope, &circuits).unwrap().text(), policy.text());
            let values = random.holder(&schema);
            assert_eq!(policy.explain(&values, NOW).satisfied, policy.evaluate(&values, NOW));
            assert_ne!(code(access_tree(&text, scope)), Some(Code::Internal), "{text}");
            assert_ne!(code(compile(&text, &schema)), Some(Code::Internal), "{text}");
        }
    }
    assert!(accepted > 500, "{accepted}");
}

#[test]
fn damaged_times() {
    let mut random = Random { rng: Rng::from_seed(b"damaged times"), is_login: true };
    for _ in 0..20_000 {
        if let Some(time) = calendar::parse_time(&damage("9999-12-31T23:59:59.123-01:30", &mut random)) {
            assert_eq!(calendar::parse_time(&calendar::format_time(time)), Some(time));
        }
    }
    assert_eq!([i64::MIN, i64::MAX].map(calendar::format_date), ["0000-01-01", "9999-12-31"]);
}

fn any_data(random: &mut Random, depth: usize) -> Data {
    let words = ["type", "bits", "values", "optional", "uint", "enum", "flag", "lat", "lon", "x", "place", "roles", ""];
    let count = random.rng.below(4);
    match random.rng.below(if depth == 0 { 4 } else { 8 }) {
        0 => Data::Bool(count == 0),
        1 => Data::Number(random.pick(&[0.0, 8.0, -1.0, 0.5, 1e300, f64::NAN, f64::NEG_INFINITY])),
        2 => Data::BigInt(random.pick(&["7", "-", "", "1e9"]).into()),
        3 => random.pick(&words).into(),
        4 => Data::List((0..count).map(|_| any_data(random, depth - 1)).collect()),
        _ => Data::record((0..count).map(|_| (random.pick(&words), any_data(random, depth - 1)))),
    }
}

#[test]
fn schemas_and_values_of_any_shape() {
    let (schema, mut random) = (every_type(), Random { rng: Rng::from_seed(b"shapes"), is_login: true });
    for _ in 0..20_000 {
        let data = any_data(&mut random, 3);
        let codes = [
            code(Schema::from_data(&data)),
            code(Values::given(Some(&schema), &data)),
            code(Values::given(None, &data)),
        ];
        assert!(codes.into_iter().flatten().all(|code| code == Code::InvalidArgument), "{data:?}");
    }
}
