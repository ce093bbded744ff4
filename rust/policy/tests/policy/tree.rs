use abke_policy::tree::{self, AccessTree, Node};
use abke_policy::{Policy, Values};
use abke_wire::{Code, Data};
use serde_json::json;

use crate::support::{access_tree, assert_refused, every_type, for_encryption, opens, schema, values};

#[test]
fn keeps_thresholds_and_repeated_attributes() {
    let tree = access_tree("a and (b and 2 of (a, c, false, d)) or 2 of (e, true, a)", None).unwrap();
    let rows = |rows: core::ops::Range<usize>| rows.map(Node::Row).collect::<Vec<_>>();
    let all = Node::All([rows(0..2), vec![Node::Threshold(2, rows(2..5))]].concat());
    assert_eq!(tree.root, Node::Any([vec![all], rows(5..7)].concat()));
    assert_eq!(tree.rows.iter().map(|row| row.field()).collect::<String>(), "abacdea");
}

#[test]
fn refuses_what_attributes_cannot_express() {
    for (text, reason) in [
        ("x + 1 > 3", "arithmetic on fields"),
        ("a or false and -x < 3", "arithmetic on fields"),
        ("x > y", "two fields"),
        ("x between 1 and y", "two fields"),
        ("3 between x and 5", "before `between`"),
        ("distance(place, point(0, 0)) < 1 km", "distance"),
        ("half_adder(x, 1) == 1", "circuit"),
        ("email != jo", "what its text is not"),
        ("not (a and email in (jo))", "what its text is not"),
        ("a or 1 < 2", "always true"),
    ] {
        assert_refused(access_tree(text, Some(&every_type())), Code::PolicyInvalid, reason);
    }
    for text in ["not a", "a == false", "a != true", "not 1 of (a, b)"] {
        assert_refused(access_tree(text, None), Code::PolicyInvalid, "only if the authority has a schema");
    }
    for text in ["not not a", "a != false", "not t != jo", "n != 3"] {
        access_tree(text, None).unwrap();
    }
    let unresolved = Policy::parse("born < today", Some(&every_type())).unwrap();
    assert_refused(AccessTree::compile(&unresolved), Code::PolicyInvalid, "`today`");
}

#[test]
fn with_no_schema_types_do_not_stand_in_for_each_other() {
    let kinds =
        [("f", json!(true)), ("f == 1", json!(1)), ("f == \"1\"", json!("1")), ("f == \"\\u0001\"", json!("\u{1}"))];
    for (text, _) in &kinds {
        for (own_text, value) in &kinds {
            let values = Values::from_data(None, &Data::from(&json!({ "f": value }))).unwrap();
            assert_eq!(opens(&access_tree(text, None).unwrap(), None, &values), text == own_text);
        }
    }
}

#[test]
fn a_key_holds_only_the_fields_that_were_kept() {
    let schema = for_encryption(&every_type());
    let values = values(&schema, json!({ "a": false, "b": false, "x": 5, "roles": ["audit"], "home": "FR" }));
    let held = tree::attributes(Some(&schema), &values.keep(&["b", "roles", "home"])).unwrap();
    let count = |name| held.iter().filter(|attribute| attribute.field() == name).count();
    assert_eq!(["a", "b", "x", "roles", "home"].map(count), [0, 1, 0, 3, 4]);
}

#[test]
fn a_large_enum_takes_few_rows() {
    let names: Vec<String> = (0..250).map(|index| format!("v{index}")).collect();
    let schema = schema(json!({ "e": { "type": "enum", "values": names } }));
    let rows = |text| access_tree(text, Some(&schema)).unwrap().rows.len();
    assert_eq!(["e == v77", "e in (v1, v99, v200)", "e != v77"].map(rows), [1, 3, 8]);
}

#[test]
fn locations_are_for_logins_and_text_needs_a_large_universe() {
    assert_refused(tree::check_schema(&every_type()), Code::InvalidArgument, "\"place\" is a location");
    assert_refused(tree::universe(&for_encryption(&every_type())), Code::InvalidArgument, "\"alias\" is text");
}
