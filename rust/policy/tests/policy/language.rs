use abke_policy::{Policy, Values, calendar};
use abke_wire::{Code, Data};
use serde_json::json;

use crate::support::{NOW, assert_refused, every_type, parse, schema, values};

#[test]
fn canonical_text() {
    for (typed, canonical) in [
        ("((a)) && (b & !maybe) || (\"a\" | b)", "a and b and not maybe or a or b"),
        ("NOT (a OR b) AND (a or 2of(a,b,maybe))", "not (a or b) and (a or 2 of (a, b, maybe))"),
        (
            "land:DE or land = \"a\" or land == 01 or land != \"IN\"",
            "land == DE or land == \"a\" or land == \"01\" or land != \"IN\"",
        ),
        ("not x in (0xF, +1) or not x between 1 and 2", "x not in (15, 1) or x not between 1 and 2"),
        ("x < 18446744073709551616 and y > -(0x10)", "x < 0x10000000000000000 and y > -16"),
        ("(x*y)+(z-(-x))*-(2) - \"odd name\" > x", "x * y + (z - -x) * -2 - \"odd name\" > x"),
        ("email == jo or email == 007 or email == alias", "email == \"jo\" or email == \"007\" or email == alias"),
        (
            "email == \"\u{202e}\\u0065\\u0301\\n\\/\u{a0}\u{e0041}\\ud83d\\ude00\"",
            "email == \"\\u202eé\\n/\\u00a0\\udb40\\udc41😀\"",
        ),
        ("born <= TODAY-1 Years+2 month - -3 days", "born <= today - 1 year + 2 months + 3 days"),
        (
            "born > \"2000-02-29\" and seen < 2030-01-01T00:30+01:00",
            "born > 2000-02-29 and seen < 2029-12-31T23:30:00Z",
        ),
        ("Distance(place, POINT(+52.520, -0.00000005)) < 2500m", "distance(place, point(52.52, -0.0000001)) < 2.5 km"),
        ("0.25 km >= distance(point(0, 180), place)", "250 m >= distance(point(0, 180), place)"),
    ] {
        assert_eq!(parse(typed, &every_type()).unwrap().text(), canonical);
    }
}

#[test]
fn syntax_errors_give_their_place_and_cause() {
    for (text, line, column, cause) in [
        ("", 1, 1, "the end of the text"),
        ("\u{feff}a b", 1, 3, "expected `and`, `or`"),
        ("a and\r\n\r  é)", 3, 4, "never opened"),
        ("x in (2-5)", 1, 8, "between"),
        ("x in ()", 1, 7, "a name or a value"),
        ("1 < x < 3", 1, 7, "expected `and`"),
        ("land == IN", 1, 9, "double quotes"),
        ("email == jo@example.org", 1, 12, "double quotes"),
        ("email == \"a\nb\"", 1, 10, "not closed"),
        ("email == \"\\ud800\"", 1, 11, "escape"),
        ("email == \"\\q\"", 1, 11, "escape"),
        ("a\u{200b}", 1, 2, "\\u200b"),
        ("a\u{3164}", 1, 2, "\\u3164"),
        ("born > 2100-02-29", 1, 8, "no day 2100-02-29"),
        ("seen > 2030-01-01T12:00:00", 1, 8, "not a time"),
        ("seen > 2030-01-01T24:00:00Z", 1, 8, "not a time"),
        ("born > today - 3 hours", 1, 18, "years, months or days"),
        ("a not b", 1, 7, "`in` or `between`"),
    ] {
        let error = parse(text, &every_type()).unwrap_err();
        assert_eq!(
            error.details,
            [("line", Data::Number(line.into())), ("column", Data::Number(column.into()))],
            "{text}"
        );
        assert_refused::<()>(Err(error), Code::PolicySyntax, cause);
    }
}

#[test]
fn invalid_policies_say_why() {
    for (text, cause) in [
        ("emial == a", "Did you mean \"email\"?"),
        ("x > Y", "Did you mean \"y\"?"),
        ("land == fr", "Did you mean \"FR\"?"),
        ("roles has amdin", "Did you mean \"admin\"?"),
        ("land == a", "both a field and a value"),
        ("email in (alias)", "literal values"),
        ("x in (y)", "literal values"),
        ("x == \"y\"", "is text"),
        ("x == 1.5", "fraction"),
        ("email < \"m\"", "needs ==, != or `in`"),
        ("roles == admin", "needs `has`"),
        ("born > now", "Write a date"),
        ("born > \"2001-02-29\"", "Write a date"),
        ("seen > 2030-01-01", "Write a time"),
        ("born + 1 > 3", "need integers"),
        ("born > today - 1000001 years", "million years"),
        ("(a or b) == true", "is a condition"),
        ("gov.a", "only a login has issuers"),
        ("place == place", "only `distance`"),
        ("distance(place, point(0, 0)) < 5", "Write a distance"),
        ("distance(place, point(0, 0)) == 5 km", "needs <"),
        ("distance(place, point(90.1, 0)) < 5 km", "latitude"),
        ("distance(place, x) < 5 km", "two places"),
        ("distance(place, place) > -1 m", "from 0"),
        ("half_addr(x, x) == 1", "Did you mean \"half_adder\"?"),
        ("half_adder(x) == 1", "takes 2 arguments"),
        ("half_adder(x, 16) == 1", "at most 4 bits"),
        ("half_adder(x, -1) == 1", "at most 4 bits"),
        ("half_adder(y, x) == 1", "uint field"),
        ("99999999999999999999999 of (a, b)", "from 1 to 2"),
        ("a and 1 > 2", "Nobody"),
        ("home not in (DE, FR, \"IN\", \"a\", 01)", "Nobody"),
    ] {
        assert_refused(parse(text, &every_type()), Code::PolicyInvalid, cause);
    }
}

#[test]
fn today_and_now_follow_the_calendar() {
    for (typed, resolved) in [
        ("born <= today", "born <= 2032-02-29"),
        ("born <= today - 18 years", "born <= 2014-02-28"),
        ("born <= today + 4 years", "born <= 2036-02-29"),
        ("born <= today + 31 days + 1 month", "born <= 2032-04-30"),
        ("born <= today - 14 months", "born <= 2030-12-29"),
        ("born <= today + 900000 years", "born <= 9999-12-31"),
        ("born >= today - 900000 years", "born >= 0000-01-01"),
        ("seen >= now - 1 year - 13 hours + 1 minute", "seen >= 2031-02-27T23:01:00Z"),
    ] {
        assert_eq!(parse(typed, &every_type()).unwrap().resolve(NOW).unwrap().text(), resolved);
    }
}

#[test]
fn the_calendar_counts_every_day() {
    let mut day = -25_567;
    for (year, month) in (1900..=2200).flat_map(|year| (1..=12).map(move |month| (year, month))) {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + i32::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1];
        for date in (1..=length).map(|date| format!("{year}-{month:02}-{date:02}")) {
            assert_eq!((calendar::parse_date(&date), calendar::format_date(day)), (Some(day), date));
            day += 1;
        }
        assert_eq!(calendar::parse_date(&format!("{year}-{month:02}-{}", length + 1)), None);
    }
    assert_eq!(calendar::DATES, -25_567..=day - 1);
    assert_eq!(calendar::format_date(calendar::one_year_on(calendar::day_of(NOW))), "2033-02-28");
}

#[test]
fn with_no_schema_a_field_is_typed_by_its_use() {
    let holder = json!({ "nurse": true, "off": false, "level": 7, "ward": "icu", "zip": "7" });
    let values = Values::from_data(None, &Data::from(&holder)).unwrap();
    for (text, verdict) in [
        ("nurse and level >= 7 and ward == icu and not off", true),
        ("ward == nurse or zip == 7 or level == \"7\" or level", false),
        ("not stranger", false),
        ("not level == \"7\"", false),
        ("level < 4294967296", true),
    ] {
        assert_eq!(Policy::parse(text, None).unwrap().evaluate(&values, NOW), verdict, "{text}");
    }
    for text in ["born < 2000-01-01", "seen > now", "roles has admin", "distance(home, point(0, 0)) < 1 km"] {
        assert_refused(Policy::parse(text, None), Code::PolicyInvalid, "schema");
    }
}

#[test]
fn unreserved_words_and_any_script_can_be_names() {
    let schema = schema(json!({ "distance": "flag", "km": "flag", "नर्स": "flag", "看護師": "flag", "or": "flag" }));
    let policy = parse("distance and km and नर्स and 看護師 and \"or\"", &schema).unwrap();
    assert_eq!(policy.text(), "distance and km and \"नर्स\" and 看護師 and \"or\"");
}

#[test]
fn an_explanation_leaves_out_parts_that_are_met() {
    let schema = every_type();
    let policy = parse("(a or b) and not (x < 3 or land == DE) and 2 of (b, x >= 2, b)", &schema).unwrap();
    let explanation = policy.explain(&values(&schema, json!({ "a": true, "b": false, "x": 2 })), NOW);
    let conditions: Vec<_> = explanation.conditions.iter().map(|c| (c.text.as_str(), c.holds, c.absent)).collect();
    assert_eq!(conditions[..2], [("a", true, false), ("b", false, false)]);
    assert_eq!(conditions[2..4], [("not x < 3", false, false), ("not land == DE", false, true)]);
    assert_eq!(explanation.missing, ["not x < 3", "not land == DE", "b"]);
}
