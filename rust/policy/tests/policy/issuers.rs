//! Policies over several issuers.

use abke_policy::login::{self, Circuits, Layout};
use abke_policy::{Schema, Values};
use abke_wire::{Code, Data, Rng, block_on};
use num_bigint::BigInt;
use serde_json::json;

use crate::support::{NOW, TODAY, assert_refused, parse, schema};

#[test]
fn a_bare_word_that_is_another_issuers_field_is_reported() {
    let number = json!({ "type": "uint", "bits": 4 });
    let gov = schema(json!({ "role": "text", "title": "text", "age": number }));
    let uni = schema(json!({ "admin": "text", "student": "flag", "limit": number }));
    let offer = |text: &str| login::offer(text, &[("gov", &gov), ("uni", &uni)], &Circuits::new(), NOW).unwrap();

    assert_eq!(offer("gov.role == admin and uni.student").text, "gov.role == uni.admin and uni.student");
    for (text, advice) in [
        ("gov.role == admin and uni.student", "Write uni.admin to mean that field, or put it in double quotes"),
        ("not role != (admin)", "column 14: \"admin\" is a field of another issuer"),
        ("uni.admin == title", "Write gov.title"),
        ("gov.age + 1 between 2 and limit", "Write uni.limit"),
    ] {
        assert_refused::<()>(Err(offer(text).ambiguity.unwrap()), Code::PolicyInvalid, advice);
    }
    for text in ["role == \"admin\"", "role == uni.admin", "role == title", "role == boss and student", "3 < limit"] {
        assert_eq!(offer(text).ambiguity, None, "{text}");
    }
}

const ISSUERS: [&str; 3] = ["bank", "gov", "uni"];
/// Each issuer has these integers. Their widths lie around the edges of machine words, and reach the widest.
const INTEGERS: [(&str, &str, usize); 6] =
    [("p", "uint", 33), ("q", "int", 64), ("r", "uint", 65), ("s", "int", 129), ("t", "uint", 257), ("u", "int", 512)];

/// An issuer's schema, or with prefixes, one that stands for all the issuers together.
fn fields(prefixes: &[String]) -> Schema {
    let mut fields = json!({});
    for prefix in prefixes {
        fields[format!("{prefix}flag")] = json!("flag");
        fields[format!("{prefix}name")] = json!({ "type": "text", "optional": true });
        for (name, kind, bits) in INTEGERS {
            fields[format!("{prefix}{name}")] = json!({ "type": kind, "bits": bits, "optional": bits == 65 });
        }
    }
    schema(fields)
}

struct Wide(Rng);

impl Wide {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.0.below(items.len())]
    }

    /// A value of this type. Most are at or beside an edge, so that carries run far and equalities hold.
    fn integer(&mut self, kind: &str, bits: usize) -> BigInt {
        let size = BigInt::from(1) << bits;
        let min = if kind == "int" { -(&size >> 1u8) } else { BigInt::ZERO };
        let near = match self.0.below(5) {
            0 => min.clone(),
            1 => &min + &size,
            2 => BigInt::ZERO,
            3 => BigInt::from(1) << self.pick(&[32, 63, 64, 128]),
            _ => &min + BigInt::from_bytes_le(num_bigint::Sign::Plus, &self.0.bytes::<64>()) % &size,
        };
        (near + self.pick(&[-1i32, 0, 1])).clamp(min.clone(), min + size - 1)
    }

    /// A field whose place in `INTEGERS` is below `end`.
    fn field(&mut self, end: usize) -> String {
        format!("{}.{}", self.pick(&ISSUERS), self.pick(&INTEGERS[..end]).0)
    }

    fn number(&mut self) -> String {
        let (_, kind, bits) = self.pick(&INTEGERS);
        match self.0.below(8) {
            0..=2 => self.field(6),
            3 | 4 => self.integer(kind, bits).to_string(),
            5 => format!("{} {} {}", self.field(6), self.pick(&["+", "-"]), self.integer(kind, bits)),
            6 => format!("{} - {} * {}", self.field(6), self.field(5), self.pick(&[-3, 10, 1 << 30])),
            _ => format!("{} * {}", self.field(1), self.field(3)),
        }
    }

    fn policy(&mut self, depth: usize) -> String {
        match self.0.below(if depth == 0 { 5 } else { 11 }) {
            0 => format!("{}.flag", self.pick(&ISSUERS)),
            1 => format!("{}.name == {}.name", self.pick(&ISSUERS), self.pick(&ISSUERS)),
            2 => format!("{} between {} and {}", self.field(6), self.number(), self.number()),
            3 | 4 => format!("{} {} {}", self.number(), self.pick(&["<", "<=", ">", ">=", "==", "!="]), self.number()),
            5 => format!("not ({})", self.policy(depth - 1)),
            6 => format!("2 of ({}, {}, {})", self.policy(0), self.policy(0), self.policy(depth - 1)),
            _ => format!("({}) {} ({})", self.policy(depth - 1), self.pick(&["and", "or"]), self.policy(depth - 1)),
        }
    }

    fn holder(&mut self) -> Vec<(String, Data)> {
        let name = self.pick(&[Some("Jo"), Some("Jo"), Some("Al"), None]);
        let mut values = vec![("flag".into(), self.pick(&[true, false]).into()), ("name".into(), name.into())];
        for (name, kind, bits) in INTEGERS {
            let is_absent = bits == 65 && self.0.below(4) == 0;
            let value = if is_absent { Data::Null } else { Data::BigInt(self.integer(kind, bits).to_string()) };
            values.push((name.into(), value));
        }
        values
    }
}

#[test]
fn the_circuits_agree_with_the_evaluator_over_several_issuers_and_wide_integers() {
    let (each, together) = (fields(&[String::new()]), fields(&ISSUERS.map(|name| format!("{name}_"))));
    let (mut random, circuits) = (Wide(Rng::from_seed(b"several issuers")), Circuits::new());
    let (mut verdicts, mut joint_groups) = ([0; 2], 0);
    for round in 0..200 {
        let text = random.policy(2);
        let layout = Layout::new(&each, round % 2 == 0).unwrap();
        // The evaluator sees one schema with all the fields, and so knows nothing of issuers or groups.
        let oracle = parse(&format!("({}) or gov_flag and not gov_flag", text.replace('.', "_")), &together).unwrap();
        let login = login::offer(&text, &ISSUERS.map(|name| (name, &each)), &circuits, NOW).and_then(|offered| {
            let needed: Vec<_> = offered.issuers.iter().map(|&index| (ISSUERS[index], &layout)).collect();
            Ok((block_on(login::compile(&offered.text, &needed, &circuits, TODAY))?, offered.issuers))
        });
        match &login {
            Ok((compiled, needed)) => joint_groups += compiled.groups.len() - needed.len(),
            Err(error) if error.message.starts_with("Nobody") => {}
            Err(error) if error.message.contains("input bits") || error.message.contains("must read a field") => {
                continue;
            }
            Err(error) => panic!("{text}: {error}"),
        }
        for _ in 0..8 {
            let holder = ISSUERS.map(|_| random.holder());
            let prefixed = ISSUERS.iter().zip(&holder).flat_map(|(issuer, values)| {
                values.iter().map(move |(name, value)| (format!("{issuer}_{name}"), value.clone()))
            });
            let verdict =
                oracle.evaluate(&Values::given(Some(&together), &Data::Record(prefixed.collect())).unwrap(), NOW);
            let credentials = holder.map(|values| {
                layout
                    .encode(&Values::given(Some(&each), &Data::Record(values)).unwrap(), TODAY, Some(&[7; 16]))
                    .unwrap()
            });
            let passes = login.as_ref().is_ok_and(|(compiled, needed)| {
                compiled.run(&needed.iter().map(|&index| &credentials[index][..]).collect::<Vec<_>>())
            });
            assert_eq!(passes, verdict, "{text}");
            verdicts[usize::from(verdict)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 400) && joint_groups > 100, "{verdicts:?}, {joint_groups}");
}
