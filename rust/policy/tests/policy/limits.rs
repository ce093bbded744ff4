//! Each limit on both sides of its edge, and policies that a hostile server might send.

use abke_policy::login::{Circuits, Layout};
use abke_policy::{Policy, Schema, Values, tree};
use abke_wire::{Code, Data, Result, block_on};
use serde_json::{Value as Json, json};

use crate::support::*;

#[track_caller]
fn assert_edge<T>(max: usize, counts: &str, attempt: impl Fn(usize) -> Result<T>) {
    assert_eq!(attempt(max).err(), None);
    assert_refused(attempt(max + 1), Code::LimitExceeded, counts);
}

fn joined(count: usize, separator: &str, term: impl Fn(usize) -> String) -> String {
    (0..count).map(term).collect::<Vec<_>>().join(separator)
}

fn object(count: usize, value: impl Fn(usize) -> Json) -> Data {
    Data::from(&(0..count).map(|index| (format!("f{index}"), value(index))).collect::<Json>())
}

/// Fields `f0`, `f1` and so on, with `bits` between them.
fn wide_schema(bits: usize) -> Schema {
    let field = |index: usize| json!({ "type": "uint", "bits": (bits - 512 * index).min(512) });
    Schema::from_data(&object(bits.div_ceil(512), field)).unwrap()
}

#[test]
fn policy_text() {
    assert_edge(256 * 1024, "bytes of policy text", |bytes| {
        Policy::parse(&format!("a{}", " ".repeat(bytes - 1)), None)
    });
}

#[test]
fn canonical_text_is_compact_where_it_must_be() {
    let schema = every_type();
    let long = joined(7000, "|", |index| format!("!a&x*2000 -10 -10<-1{index}&(b|y=1)"));
    assert_eq!(parse(&long, &schema).unwrap().text(), long);
    let grows = |terms| parse(&joined(terms, "|", |_| "email=q".into()), &schema);
    assert_edge(26_214, "written in full", grows);
}

#[test]
fn nesting() {
    with_deep_stack(check_nesting);
}

fn check_nesting() {
    let schema = every_type();
    let nested: [&dyn Fn(usize) -> String; 7] = [
        &|levels| format!("{}a{}", "(".repeat(levels), ")".repeat(levels)),
        &|levels| format!("{}a", "not ".repeat(levels)),
        &|levels| format!("{}a{}", "a or b and (".repeat(levels), ")".repeat(levels)),
        &|levels| format!("{}a{}", "2 of (b, maybe, ".repeat(levels), ")".repeat(levels)),
        &|levels| format!("{}x not in (1)", "!".repeat(levels - 2)),
        &|levels| format!("{}(x + 1) * 2 not between 1 and 3", "!".repeat(levels - 1)),
        &|levels| format!("{}x{} > 0", "1 + 1 * -(".repeat(levels), ")".repeat(levels)),
    ];
    for (index, text) in nested.into_iter().enumerate() {
        assert_edge(256, "levels of nesting", |levels| compile(&text(levels), &schema));
        assert_eq!(access_tree(&text(256), Some(&schema)).is_ok(), index < 5);
        assert_refused(parse(&text(10_000), &schema), Code::LimitExceeded, "levels of nesting");
    }
}

#[test]
fn numbers() {
    let schema = every_type();
    let literal = |bits: usize| format!("x < 0x{}{}", 1 << ((bits - 1) % 4), "0".repeat((bits - 1) / 4));
    assert_edge(16_384, "bits in a number", |bits| compile(&literal(bits), &schema));
    assert_edge(16_384, "bits in a number", |twos| compile(&format!("x < 1{}", "*2".repeat(twos)), &schema));
    compile(&format!("x < {}7 and email == {}", "0".repeat(100_000), "9".repeat(100_000)), &schema).unwrap();
    for hostile in [format!("x < {}", "9".repeat(262_000)), format!("{} of (a)", "9".repeat(262_000))] {
        assert_refused(compile(&hostile, &schema), Code::LimitExceeded, "bits in a number");
    }
}

#[test]
fn input_bits() {
    let reserved = compile("true", &wide_schema(1)).unwrap().input_bits();
    assert_edge(4096, "input bits", |bits| {
        let schema = wide_schema(bits - reserved);
        let compiled = compile(&joined(schema.fields().len(), " and ", |index| format!("f{index} == 0")), &schema)?;
        assert_eq!(compiled.input_bits(), bits);
        Ok(())
    });
}

#[test]
fn costly_policies_are_refused_before_any_gate_is_built() {
    // 16,000 gates that fold away, so only the count before folding can refuse them.
    let gates = joined(16_000, "\n", |index| format!("1 1 {index} {} INV", index + 1));
    let file = Data::record([("f", format!("16000 16001\n1 1\n1 1\n{gates}").into())]);
    let (schema, circuits) = (every_type(), block_on(Circuits::from_data(&file)).unwrap());
    let calls = |count| joined(count, " or ", |_| "f(\"odd name\") == 1".into());
    assert_edge(1000, "gates", |count| Policy::parse_with_circuits(&calls(count), Some(&schema), &circuits));
    compile_with(&calls(999), &schema, &circuits).unwrap();

    for product in [joined(100_000, "*", |_| "x".into()), joined(10_000, "+", |_| "x*x*x*x*x*x*x*x".into())] {
        assert_refused(parse(&format!("{product} > 1"), &schema), Code::LimitExceeded, "gates");
    }
    let distances = joined(7000, "|", |_| "distance(place,point(1,1))<1m".into());
    assert_refused(parse(&distances, &schema), Code::LimitExceeded, "gates");
}

#[test]
fn and_gates() {
    assert_refused(compile("f0 * f1 * f2 * f3 > 12345", &wide_schema(2048)), Code::LimitExceeded, "AND gates");
}

#[test]
fn twenty_thousand_flat_terms_log_in_but_do_not_encrypt() {
    let schema =
        schema(json!({ "n": { "type": "uint", "bits": 32 }, "t": "text", "s": { "type": "uint", "bits": 2 } }));
    let holder = |n: usize| values(&schema, json!({ "n": n, "t": n.to_string(), "s": n % 4 }));
    let equalities = |field: &str, separator| joined(20_000, separator, |index| format!("{field}={index}"));
    for (text, passes, fails) in [
        (equalities("n", "|"), 19_999, 20_000),
        (equalities("t", "|"), 19_999, 20_000),
        (format!("10000 of ({})", joined(20_000, ",", |index| format!("n>{index}"))), 10_000, 9999),
        (format!("{} == 60000", joined(20_000, " + ", |_| "s".into())), 3, 2),
    ] {
        let compiled = compile(&text, &schema).unwrap();
        assert!(logs_in(&compiled, &schema, &holder(passes)) && !logs_in(&compiled, &schema, &holder(fails)));
    }
    assert_refused(access_tree(&equalities("t", "|"), Some(&schema)), Code::LimitExceeded, "rows");
}

#[test]
fn rows_and_attributes() {
    let flags = |count| joined(count, " and ", |index| format!("f{index}"));
    assert_edge(10_000, "rows", |rows| access_tree(&flags(rows), None));
    assert_edge(10_000, "rows", |rows| access_tree(&format!("n == 1 and {}", flags(rows - 32)), None));
    assert_edge(10_000, "attributes in a key", |count| {
        let values = object(count - 31, |index| if index == 0 { json!(1) } else { json!(true) });
        tree::attributes(None, &Values::from_data(None, &values)?)
    });
}

#[test]
fn schemas() {
    let read = |json: Json| Schema::from_data(&Data::from(&json));
    assert_edge(16_384, "fields", |count| Schema::from_data(&object(count, |_| json!("flag"))));
    assert_edge(1024, "bytes in a name", |bytes| read(json!({ "n".repeat(bytes): "flag" })));
    assert_edge(1024, "bytes in a name", |bytes| {
        read(json!({ "e": { "type": "enum", "values": ["v".repeat(bytes)] } }))
    });
    assert_edge(65_536, "enum and set values", |count| {
        let values: Vec<String> = (1..count).map(|index| index.to_string()).collect();
        read(json!({ "e": { "type": "enum", "values": values }, "s": { "type": "set", "values": ["v"] } }))
    });
    assert_edge(16_384, "bits in the fields", |bits| Layout::new(&wide_schema(bits), true));
    assert_edge(16_384, "possible attributes", |bits| tree::universe(&wide_schema(bits)));
}
