use abke_policy::Values;
use abke_wire::{Data, Result};
use serde_json::Value as Json;

use crate::support::{NOW, access_tree, compile, logs_in, opens, parse, schema};

#[test]
fn each_case_holds_for_the_evaluator_the_circuit_and_the_tree() {
    let file: Json = serde_json::from_str(include_str!("../../../../test/cases/policies.json")).unwrap();
    let schema = schema(file["schema"].clone());
    let cases = file["cases"].as_array().unwrap();
    assert!(cases.len() > 80);
    for case in cases {
        let mut given = file["defaults"].clone();
        given.as_object_mut().unwrap().extend(case["values"].as_object().unwrap().clone());
        let values = Values::from_data(Some(&schema), &Data::from(&given)).unwrap();
        let text = case["policy"].as_str().unwrap();
        let check = |outcome: Result<bool>| {
            assert_eq!(outcome.map_or_else(|error| error.code.name().into(), Json::from), case["expect"], "{text}");
        };
        if case["only"] != "encryption" {
            check(parse(text, &schema).map(|policy| policy.evaluate(&values, NOW)));
            check(compile(text, &schema).map(|compiled| logs_in(&compiled, &schema, &values)));
        }
        if case["only"] != "login" {
            check(access_tree(text, Some(&schema)).map(|tree| opens(&tree, Some(&schema), &values)));
        }
    }
}
