//! Slips that people make, none of which may pass as something else.

use abke_policy::{Policy, Schema, Values};
use abke_wire::{Code, Data};
use serde_json::json;

use crate::support::{NOW, assert_refused, compile, every_type, parse, schema, values};

fn lapsing() -> Schema {
    schema(json!({ "until": { "type": "int", "bits": 32 } }))
}

#[test]
fn what_looks_like_a_date_is_never_subtraction() {
    let dates = "25-12-2026 12-25-2026 5-1-2027 2027-1-5 2027-01-5 2027-1-05 2027-13-5 2027-12-255 20277-01-05 25-12-26 \
                 5-1-27 27-01-5 99-12-31 31-12-9999 1447-1-5 2027-01 2027-12 12-2026 25/12/2026 25.12.2026 2027/1/5";
    for date in dates.split(' ') {
        for text in [format!("until >= {date}"), format!("{date}<=until"), format!("until between ({date}) and 9999")] {
            for schema in [Some(&lapsing()), None] {
                assert_refused(Policy::parse(&text, schema), Code::PolicySyntax, &format!("{date} looks like a date"));
            }
            assert_refused(compile(&text, &lapsing()), Code::PolicySyntax, "YYYY-MM-DD");
        }
    }
}

#[test]
fn real_subtraction_parses() {
    let schema = lapsing();
    for (typed, value) in [
        ("25 - 12 - 2026", -2013),
        ("2027 -1 -5", 2021),
        ("10-3-2", 5),
        ("100-20-5", 75),
        ("1000-50-5", 945),
        ("2026-18", 2008),
        ("2026-5", 2021),
        ("3*12-2000", -1964),
        ("7+1-2000", -1992),
        ("2026-12*2", 2002),
        ("0x10-1-2", 13),
        ("9999999999999-9999999999998-1", 0),
    ] {
        let policy = parse(&format!("until == {typed}"), &schema).unwrap();
        assert!(policy.evaluate(&values(&schema, json!({ "until": value })), NOW), "{typed}");
        assert_eq!(parse(policy.text(), &schema).unwrap().text(), policy.text());
    }
}

#[test]
fn a_header_that_was_made_from_a_loose_date_still_parses() {
    for text in ["until >= 25 - 12 - 2026", "until >= 2027 - 1 - 5"] {
        assert_eq!(Policy::parse_stored(text, Some(&lapsing())).unwrap().text(), text);
    }
}

#[test]
fn with_no_schema_a_leading_zero_is_refused() {
    for text in ["zip == 01067", "01067 == zip", "zip in (10115, 01067)", "zip between 01000 and 1999", "zip != 00"] {
        assert_refused(Policy::parse(text, None), Code::PolicyInvalid, "double quotes");
    }
    for text in ["zip == \"01067\"", "zip == 0", "zip == 0x0a", "zip == 1067"] {
        Policy::parse(text, None).unwrap();
    }
    assert_eq!(parse("x == 007", &every_type()).unwrap().text(), "x == 7");
}

#[test]
fn a_policy_gets_the_advice_that_fits() {
    for (text, advice) in [
        ("land == DE-BY", "double quotes, as \"DE-BY\""),
        ("email == jo-ann", "double quotes, as \"jo-ann\""),
        ("email == 555-1234", "double quotes, as \"555-1234\""),
        ("roles has two-words", "double quotes"),
        ("email == 3.5", "double quotes"),
        ("on-duty", "If \"on-duty\" is one name"),
        ("first-name == jo", "If \"first-name\" is one name"),
        ("address.country == DE", "not nested"),
        ("email == example.org", "double quotes, as \"example.org\""),
        ("x >= 3.5", "smaller unit"),
        ("x >= \"3\"", "without quotes"),
        ("y in (1, \"-3\")", "without quotes"),
        ("a == \"true\"", "without quotes"),
        ("born < \"1987-00-00\"", "no day"),
    ] {
        assert_refused(compile(text, &every_type()), Code::PolicyInvalid, advice);
        assert_refused(parse(text, &every_type()), Code::PolicyInvalid, advice);
    }
    for text in ["land in (DE-BY)", "email == New York", "email == 3b", "(email == a.b.c)"] {
        assert_refused(parse(text, &every_type()), Code::PolicySyntax, "double quotes");
    }
    for (text, advice) in [
        ("level >= \"3\"", "without quotes"),
        ("version == 3.5", "double quotes"),
        ("grade >= 3.5", "smaller unit"),
        ("on-duty", "is one name"),
    ] {
        assert_refused(Policy::parse(text, None), Code::PolicyInvalid, advice);
    }
    assert!(!parse("x >= 3.5", &every_type()).unwrap_err().message.contains("quotes"));
}

#[test]
fn a_value_gets_the_advice_that_fits() {
    let schema = every_type();
    for (schema, given, advice) in [
        (Some(&schema), json!({ "born": "1987-00-00" }), "no such day"),
        (Some(&schema), json!({ "x": "3" }), "without quotes"),
        (Some(&schema), json!({ "a": "true" }), "without quotes"),
        (Some(&schema), json!({ "email": 1987 }), "in quotes"),
        (Some(&schema), json!({ "x": 3.5 }), "smaller unit"),
        (Some(&schema), json!({ "address": { "country": "DE" } }), "cannot be nested"),
        (None, json!({ "grade": 3.5 }), "smaller unit"),
        (None, json!({ "address": { "country": "DE" } }), "cannot be nested"),
    ] {
        let error = Values::given(schema, &Data::from(&given)).unwrap_err();
        assert!(!error.message.contains("1987"), "{error}");
        assert_refused::<()>(Err(error), Code::InvalidArgument, advice);
    }
    let nested = Data::from(&json!({ "address": { "country": "text" } }));
    assert_refused(Schema::from_data(&nested), Code::InvalidArgument, "cannot be nested");
}

#[test]
fn only_a_related_name_is_offered() {
    let schema = schema(json!({ "doctor": "flag", "age": "flag", "clearance": "flag", "x": "flag" }));
    let hint = |name: &str| Some(parse(name, &schema).unwrap_err().message.split_once("Did you mean ")?.1.to_owned());
    for (typed, meant) in
        [("DOCTOR", "doctor"), ("aeg", "age"), ("claerence", "clearance"), ("clearance_level", "clearance")]
    {
        assert_eq!(hint(typed), Some(format!("\"{meant}\"?")));
    }
    for unrelated in ["pilot", "sector", "language", "y", "zip"] {
        assert_eq!(hint(unrelated), None);
    }
}
