//! Policy text. Its canonical form parses back to itself, and both compilers agree with the evaluator.

use abke_policy::login::{self, Layout};
use abke_policy::tree::{self, AccessTree};
use abke_policy::{Circuits, Policy, Schema, Values, calendar};
use abke_wire::{Data, block_on};

use crate::{NOW, accepted, cases, encryption_fixtures, holders};

/// A schema or none, and some holders under it.
struct Setting {
    schema: Option<Schema>,
    holders: Vec<Values>,
}

thread_local! {
    static SETTINGS: Vec<Setting> = settings();
}

fn settings() -> Vec<Setting> {
    let (cases, fixture) = (cases(), &encryption_fixtures()[0]);
    let setting = |schema: Option<&serde_json::Value>, holders: &[serde_json::Value]| {
        let schema = schema.map(|schema| Schema::from_data(&Data::from(schema)).unwrap());
        let holders = holders.iter().filter_map(|values| Values::from_data(schema.as_ref(), &values.into()).ok());
        Setting { holders: holders.collect(), schema }
    };
    let some: Vec<_> = holders(&cases).step_by(12).collect();
    vec![
        setting(None, &some),
        setting(Some(&cases["schema"]), &some),
        setting(Some(&fixture["schema"]), &[fixture["values"].clone()]),
    ]
}

pub fn seeds() -> Vec<Vec<u8>> {
    let (cases, fixtures) = (cases(), encryption_fixtures());
    let all = [&cases["cases"], &fixtures[0]["files"]].into_iter().flat_map(|list| list.as_array().unwrap());
    all.map(|case| case["policy"].as_str().unwrap().into()).collect()
}

pub fn run(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    accepted(login::check_syntax(text));
    SETTINGS.with(|settings| settings.iter().for_each(|setting| _ = check(text, setting)));
}

fn check(text: &str, setting: &Setting) -> Option<()> {
    let schema = setting.schema.as_ref();
    let parsed = accepted(Policy::parse(text, schema))?;
    let resolved = accepted(parsed.resolve(NOW))?;
    for policy in [&parsed, &resolved] {
        let again = Policy::parse(policy.text(), schema).expect("canonical text parses");
        assert_eq!(again.text(), policy.text());
        for values in &setting.holders {
            assert_eq!(again.evaluate(values, NOW), parsed.evaluate(values, NOW));
        }
    }
    assert_eq!(Policy::parse_stored(resolved.text(), schema).expect("a header's text parses").text(), resolved.text());
    login::check_syntax(resolved.text()).expect("canonical text is fit to show");

    if let Some(tree) = accepted(AccessTree::compile(&resolved)) {
        for values in &setting.holders {
            let is_met = tree.is_met_by(&tree::attributes(schema, values).unwrap());
            assert_eq!(is_met, parsed.evaluate(values, NOW), "missing: {:?}", resolved.missing(values, NOW));
        }
    }

    let (layout, circuits, today) = (Layout::new(schema?, false).unwrap(), Circuits::new(), calendar::day_of(NOW));
    let offered = accepted(login::offer(text, &[("gov", schema?)], &circuits, NOW))?;
    let compiled = accepted(block_on(login::compile(&offered.text, &[("gov", &layout)], &circuits, today)))?;
    for values in &setting.holders {
        let passes = compiled.run(&[&layout.encode(values, today, None).unwrap()]);
        assert_eq!(passes, parsed.evaluate(values, NOW));
        resolved.explain(values, NOW);
    }
    Some(())
}
