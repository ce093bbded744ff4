use abke_policy::tree::{self, Node};
use abke_policy::{Policy, Schema};
use abke_wire::{Code, Rng};
use serde_json::json;

use crate::random::Random;
use crate::support::*;

/// Gives a policy that nobody meets a way to be met, and so to be evaluated.
fn oracle(text: &str, schema: &Schema) -> Policy {
    parse(text, schema).or_else(|_| parse(&format!("({text}) or (a and not a)"), schema)).unwrap()
}

#[test]
fn the_circuit_agrees_with_the_evaluator() {
    let (schema, mut random) = (every_type(), Random { rng: Rng::from_seed(b"circuits"), is_login: true });
    let mut verdicts = [0; 2];
    for _ in 0..1000 {
        let text = random.policy(3);
        let (policy, compiled) = (oracle(&text, &schema), compile(&text, &schema));
        assert!(compiled.as_ref().err().is_none_or(|error| error.message.starts_with("Nobody")), "{text}");
        for _ in 0..16 {
            let values = random.holder(&schema);
            let verdict = policy.evaluate(&values, NOW);
            assert_eq!(compiled.as_ref().is_ok_and(|compiled| logs_in(compiled, &schema, &values)), verdict, "{text}");
            let explanation = policy.explain(&values, NOW);
            assert_eq!((explanation.satisfied, explanation.missing.is_empty() || !verdict), (verdict, true), "{text}");
            verdicts[usize::from(verdict)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 3000), "{verdicts:?}");
}

fn assert_well_formed(node: &Node, next_row: &mut usize) {
    let children = match node {
        Node::Row(row) => return assert_eq!(*row, core::mem::replace(next_row, row + 1)),
        Node::All(children) | Node::Any(children) => {
            assert!(children.iter().all(|child| core::mem::discriminant(child) != core::mem::discriminant(node)));
            children
        }
        Node::Threshold(count, children) => {
            assert!((2..children.len()).contains(count));
            children
        }
    };
    assert!(children.len() > 1);
    children.iter().for_each(|child| assert_well_formed(child, next_row));
}

#[test]
fn the_tree_agrees_with_the_evaluator() {
    let schema = for_encryption(&every_type());
    let mut random = Random { rng: Rng::from_seed(b"trees"), is_login: false };
    let mut verdicts = [0; 2];
    for _ in 0..1000 {
        let text = random.policy(3);
        let (policy, tree) = (oracle(&text, &schema), access_tree(&text, Some(&schema)));
        match &tree {
            Ok(tree) => assert_well_formed(&tree.root, &mut 0),
            Err(error) if error.message.contains("what its text is not") => continue,
            Err(error) => assert!(error.message.contains("Nobody") || error.message.contains("always"), "{text}"),
        }
        for _ in 0..12 {
            let values = random.holder(&schema);
            let passes =
                tree.as_ref().map_or_else(|e| e.message.contains("always"), |t| opens(t, Some(&schema), &values));
            assert_eq!(passes, policy.evaluate(&values, NOW), "{text}");
            verdicts[usize::from(passes)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 2000), "{verdicts:?}");
}

/// How many more brackets the text can go inside.
fn spare_levels(text: &str, schema: &Schema) -> usize {
    let fits = |levels: usize| parse(&format!("{}{text}{}", "(".repeat(levels), ")".repeat(levels)), schema).is_ok();
    (0..=256).rev().find(|&levels| fits(levels)).unwrap()
}

#[test]
fn canonical_text_parses_back_and_is_no_deeper() {
    with_deep_stack(check_canonical_text);
}

fn check_canonical_text() {
    let (schema, mut random) = (every_type(), Random { rng: Rng::from_seed(b"canonical"), is_login: true });
    for round in 0..1000 {
        let text = random.policy(3);
        let Ok(policy) = parse(&text, &schema) else { continue };
        let again = parse(policy.text(), &schema).unwrap();
        assert_eq!(again.text(), policy.text());
        for values in [(); 6].map(|()| random.holder(&schema)) {
            assert_eq!(again.explain(&values, NOW), policy.explain(&values, NOW), "{text}");
        }
        if round % 5 == 0 {
            assert!(spare_levels(policy.text(), &schema) >= spare_levels(&text, &schema), "{text}");
        }
    }
}

#[test]
fn every_comparison_at_small_widths() {
    type Holds = fn(&i64, &i64) -> bool;
    let operators: [(&str, Holds); 6] =
        [("<", i64::lt), ("<=", i64::le), (">", i64::gt), (">=", i64::ge), ("==", i64::eq), ("!=", i64::ne)];
    for (kind, bits) in ["uint", "int"].into_iter().flat_map(|kind| (1..=4).map(move |bits| (kind, bits))) {
        let schema = schema(json!({ "x": { "type": kind, "bits": bits, "optional": true } }));
        let universe = tree::universe(&schema).unwrap();
        let min = if kind == "int" { -(1 << (bits - 1)) } else { 0 };
        let range = min..min + (1i64 << bits);
        let check = |text: &str, max_rows: usize, holds: &dyn Fn(i64) -> bool| {
            let (compiled, tree) = (compile(text, &schema), access_tree(text, Some(&schema)));
            if !range.clone().any(holds) {
                return assert_eq!([compiled.unwrap_err().code, tree.unwrap_err().code], [Code::PolicyInvalid; 2]);
            }
            let (policy, compiled, tree) = (parse(text, &schema).unwrap(), compiled.unwrap(), tree.unwrap());
            assert!(tree.rows.len() <= if range.clone().all(holds) { 2 } else { max_rows }, "{text}");
            assert!(tree.rows.iter().all(|row| universe.binary_search(row).is_ok()));
            for x in range.clone().map(Some).chain([None]) {
                let values = values(&schema, json!({ "x": x }));
                let verdicts = [
                    policy.evaluate(&values, NOW),
                    logs_in(&compiled, &schema, &values),
                    opens(&tree, Some(&schema), &values),
                ];
                assert_eq!(verdicts, [x.is_some_and(holds); 3], "{text} with {x:?} in {bits} bits");
            }
        };
        let constants = range.start - 2..range.end + 2;
        for constant in constants.clone() {
            for (operator, holds) in operators {
                check(&format!("x {operator} {constant}"), bits, &|x| holds(&x, &constant));
                check(&format!("not {constant} {operator} x"), bits, &|x| !holds(&constant, &x));
            }
            for high in constants.clone() {
                check(&format!("x between {constant} and {high}"), 2 * bits, &|x| (constant..=high).contains(&x));
                check(&format!("x not in ({constant}, {high})"), 2 * bits, &|x| x != constant && x != high);
            }
        }
    }
}

#[test]
fn every_subset_of_small_enums() {
    for size in 1..=7 {
        let names: Vec<String> = (0..size).map(|index| format!("v{index}")).collect();
        let schema = schema(json!({ "e": { "type": "enum", "values": names } }));
        let universe = tree::universe(&schema).unwrap();
        for subset in 1..1 << size {
            let listed: Vec<&str> = (0..size).filter(|i| subset >> i & 1 == 1).map(|i| names[i].as_str()).collect();
            let text = format!("e in ({})", listed.join(", "));
            let (compiled, tree) = (compile(&text, &schema).unwrap(), access_tree(&text, Some(&schema)).unwrap());
            assert!(tree.rows.iter().all(|row| universe.binary_search(row).is_ok()));
            assert!(!opens(&tree, Some(&schema), &values(&schema, json!({}))));
            for name in &names {
                let values = values(&schema, json!({ "e": name }));
                let verdicts = [logs_in(&compiled, &schema, &values), opens(&tree, Some(&schema), &values)];
                assert_eq!(verdicts, [listed.contains(&name.as_str()); 2], "{text} with {name}");
            }
        }
    }
}
