use abke_circuit::Gate;
use abke_policy::Schema;
use abke_policy::login::{self, Circuits, Compiled, Layout};
use abke_wire::{Code, Data, block_on};
use serde_json::json;

use crate::support::{NOW, TODAY, assert_refused, circuits, code, compile, every_type, schema, values};

#[test]
fn the_reserved_bit_and_the_expiry_always_count() {
    let schema = every_type();
    let (layout, values) = (Layout::new(&schema, false).unwrap(), values(&schema, json!({ "a": true })));
    for text in ["true", "a", "a or not a", "x >= 0"] {
        let compiled = compile(text, &schema).unwrap();
        for expires in [-25_567, TODAY - 1, TODAY, TODAY + 1, 84_370] {
            let mut bits = layout.encode(&values, expires, None).unwrap();
            assert_eq!(compiled.run(&[&bits]), expires >= TODAY);
            bits[Layout::RESERVED_BIT] = false;
            assert!(!compiled.run(&[&bits]));
        }
        let circuit = &compiled.groups[0].circuit;
        assert_eq!(compiled.groups[0].inputs[0].bit, Layout::RESERVED_BIT);
        assert!(matches!(circuit.gates().last(), Some(Gate::And(0, _))));
    }
    assert_eq!(code(layout.encode(&values, 84_371, None)), Some(Code::InvalidArgument));
}

#[test]
fn a_policy_that_folds_to_false_is_invalid() {
    for text in ["a and b and not a", "x + z > 22", "x > x", "not (a or not a)", "born > today + 200 years"] {
        assert_refused(compile(text, &every_type()), Code::PolicyInvalid, "Nobody");
    }
}

#[test]
fn asks_only_for_the_bits_that_are_left() {
    let schema = every_type();
    let base = compile("true", &schema).unwrap();
    for (text, input_bits, and_gates) in [
        ("x >= 0 or a", 0, 0),
        ("x >= 8", 1, 1),
        ("x >= 3", 4, 4),
        ("x >= 3 and (x > 2 or b and false)", 4, 4),
        ("x + 100 >= 103", 4, 4),
        ("z == 5", 4, 4),
        ("home == 01", 1, 1),
        ("roles has audit", 1, 1),
        ("2 of (a, b, roles has admin)", 3, 2),
        ("alias == jo", 128, 128),
        ("born <= 2014-02-28", 17, 17),
    ] {
        let compiled = compile(text, &schema).unwrap();
        let cost = (compiled.input_bits() - base.input_bits(), compiled.and_gates() - base.and_gates());
        assert_eq!(cost, (input_bits, and_gates), "{text}");
    }
    let nearby = compile("distance(place, point(52.52, 13.405)) <= 25 km", &schema).unwrap();
    assert_eq!(nearby.input_bits() - base.input_bits(), 63);
    assert_eq!(
        compile("x >= 0 or a", &schema).unwrap().fields,
        [["a", "x"].map(|name| schema.index_of(name).unwrap())]
    );
}

fn issuers() -> [(&'static str, Schema); 3] {
    [
        ("gov", schema(json!({ "born": "date", "name": "text", "resident": "flag" }))),
        ("my uni", schema(json!({ "student": "flag", "name": "text" }))),
        ("bank", schema(json!({ "rich": "flag" }))),
    ]
}

fn offer(text: &str) -> abke_wire::Result<login::Offered> {
    login::offer(text, &issuers().each_ref().map(|(name, schema)| (*name, schema)), &circuits(), NOW)
}

/// What a client does, which knows only the issuers that the offer lists.
fn compile_offer(text: &str, has_serial: bool) -> (Compiled, Vec<Layout>) {
    let (offered, all) = (offer(text).unwrap(), issuers());
    let layouts: Vec<Layout> = offered.issuers.iter().map(|&i| Layout::new(&all[i].1, has_serial).unwrap()).collect();
    let needed: Vec<_> = offered.issuers.iter().map(|&index| all[index].0).zip(&layouts).collect();
    (block_on(login::compile(&offered.text, &needed, &circuits(), TODAY)).unwrap(), layouts)
}

#[test]
fn an_offer_names_the_issuer_of_each_field() {
    let offered = offer("born <= today - 18 years and (true or student) and half_adder(1, 1) == 2").unwrap();
    assert_eq!(offered.text, "gov.born <= 2014-02-28 and (true or \"my uni\".student) and half_adder(1, 1) == 2");
    assert_eq!(offered.issuers, [0, 1]);
    assert_eq!(offered.circuits, [("half_adder".into(), circuits().digest("half_adder").unwrap())]);
    assert_eq!(compile_offer("rich", false).0.groups.len(), 1);

    assert_refused(offer("name == jo"), Code::PolicyInvalid, "Say which");
    assert_refused(offer("gvo.born > today"), Code::PolicyInvalid, "Did you mean \"gov\"?");
    assert_refused(offer("gov.rich"), Code::PolicyInvalid, "no field \"rich\"");
    assert_refused(offer("true"), Code::PolicyInvalid, "must read a field");
    assert_refused(login::offer("true", &[], &circuits(), NOW), Code::InvalidArgument, "issuer");
}

#[test]
fn two_keys_with_one_name_are_one_issuer() {
    let schema = every_type();
    let offered = login::offer("a and gov.b", &[("gov", &schema), ("gov", &schema)], &circuits(), NOW).unwrap();
    assert_eq!((offered.text.as_str(), offered.issuers), ("a and gov.b", vec![0]));
}

fn members(compiled: &Compiled) -> Vec<Vec<usize>> {
    let mut members: Vec<Vec<usize>> =
        compiled.groups.iter().map(|group| group.inputs.iter().map(|input| input.issuer).collect()).collect();
    members.iter_mut().for_each(Vec::dedup);
    members
}

#[test]
fn terms_are_grouped_by_the_issuers_that_they_read() {
    for (text, groups) in [
        ("resident and (student and rich)", vec![vec![0], vec![1], vec![2]]),
        ("not (resident or student)", vec![vec![0], vec![1]]),
        ("resident or student", vec![vec![0], vec![1], vec![0, 1]]),
        ("resident or student or true", vec![vec![0], vec![1]]),
        (
            "2 of (resident, student, rich) and (rich or student)",
            vec![vec![0], vec![1], vec![2], vec![1, 2], vec![0, 1, 2]],
        ),
    ] {
        assert_eq!(members(&compile_offer(text, false).0), groups, "{text}");
    }
    assert_eq!(members(&compile_offer("resident and student and rich", true).0)[3..], [[0, 1], [0, 2], [1, 2]]);
}

#[test]
fn every_issuer_needs_a_live_credential_with_the_same_serial() {
    let (compiled, layouts) = compile_offer("rich or gov.name == \"my uni\".name", true);
    let holder = [json!({ "name": "Jo" }), json!({ "name": "Jo" }), json!({ "rich": false })];
    let credential = |issuer: usize, expires, serial: &[u8; 16]| {
        layouts[issuer]
            .encode(&values(layouts[issuer].schema(), holder[issuer].clone()), expires, Some(serial))
            .unwrap()
    };
    let honest = [0, 1, 2].map(|issuer| credential(issuer, TODAY, &[7; 16]));
    assert!(compiled.run(&honest.each_ref().map(Vec::as_slice)));
    assert!(!compiled.run(&[&honest[0], &honest[1]]));
    for issuer in 0..3 {
        let flipped = [Layout::RESERVED_BIT].into_iter().chain(layouts[issuer].serial()).map(|bit| {
            let mut bits = honest[issuer].clone();
            bits[bit] = !bits[bit];
            bits
        });
        for other in flipped.chain([credential(issuer, TODAY - 1, &[7; 16])]) {
            let mut mixed = honest.each_ref().map(Vec::as_slice);
            mixed[issuer] = &other;
            assert!(!compiled.run(&mixed));
        }
    }
    let (alone, layouts) = compile_offer("rich", true);
    assert!(alone.bits[0].iter().all(|bit| !layouts[0].serial().contains(bit)));
}

#[test]
fn offered_text_must_be_fit_to_show() {
    login::check_syntax("gov.unknown == \"\\u202e now\" and f(x) > 1").unwrap();
    for text in ["a and\nb", "\u{feff}a", "t == \"\u{202e}\"", "t == \"\u{200b}\"", "t == \"\u{1b}[2J\"", "a and"] {
        assert_eq!(code(login::check_syntax(text)), Some(Code::PolicySyntax), "{text}");
    }
    let layout = Layout::new(&every_type(), false).unwrap();
    for text in ["born < today", "not seen in (NOW)"] {
        assert_refused(login::check_syntax(text), Code::PolicyInvalid, "`today`");
        let compiled = block_on(login::compile(text, &[("gov", &layout)], &circuits(), TODAY));
        assert_refused(compiled, Code::PolicyInvalid, "`today`");
    }
}

#[test]
fn missing_lists_conditions_with_their_issuers() {
    let [(_, gov), (_, uni), _] = issuers();
    let (resident, staff) = (values(&gov, json!({ "resident": true })), values(&uni, json!({ "student": false })));
    let holder = [("gov", &gov, &resident), ("my uni", &uni, &staff)];
    let missing = login::missing(&offer("resident and student").unwrap().text, &holder, &circuits());
    assert_eq!(missing, ["\"my uni\".student"]);
}

#[test]
fn a_circuit_cannot_take_a_built_in_name() {
    for name in ["", "distance", "Point"] {
        let circuits = block_on(Circuits::from_data(&Data::record([(name, "0 1\n1 1\n1 1".into())])));
        assert_refused(circuits, Code::InvalidArgument, "cannot be named");
    }
}
