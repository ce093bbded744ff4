use abke_policy::{Schema, Values};
use abke_wire::{Code, Data, Reader, Rng, Writer};
use serde_json::json;

use crate::random::Random;
use crate::support::{assert_refused, code, every_type, schema, values};

#[test]
fn a_bad_schema_names_the_field() {
    for (definition, cause) in [
        (json!("boolean"), "one of these types"),
        (json!(7), "one of these types"),
        (json!("uint"), "needs `bits`"),
        (json!({ "type": "uint", "bits": 0 }), "needs `bits`"),
        (json!({ "type": "int", "bits": 513 }), "needs `bits`"),
        (json!({ "type": "int", "bits": 1.5 }), "needs `bits`"),
        (json!({ "type": "enum", "values": [] }), "needs `values`"),
        (json!({ "type": "enum", "values": ["a", 1] }), "needs `values`"),
        (json!({ "type": "set", "values": ["é", "e\u{301}"] }), "different strings"),
        (json!({ "type": "text", "optinal": true }), "\"optinal\""),
        (json!({ "type": "text", "bits": 8 }), "\"bits\""),
        (json!({ "type": "text", "optional": "yes" }), "true or false"),
    ] {
        let read = || Schema::from_data(&Data::from(&json!({ "f": definition })));
        assert_refused(read(), Code::InvalidArgument, cause);
        assert_refused(read(), Code::InvalidArgument, "field \"f\"");
    }
    for bad in [json!([]), json!({ "": "flag" }), json!({ "é": "flag", "e\u{301}": "flag" })] {
        assert_eq!(code(Schema::from_data(&Data::from(&bad))), Some(Code::InvalidArgument));
    }
}

#[test]
fn a_bad_value_names_the_field_and_never_the_value() {
    for (name, value) in [
        ("a", json!("SECRET")),
        ("x", json!(77_777)),
        ("x", json!(16)),
        ("x", json!(-1)),
        ("x", json!(1.5)),
        ("y", json!(-17)),
        ("land", json!("SECRET")),
        ("roles", json!(["admin", "SECRET"])),
        ("roles", json!("admin")),
        ("email", json!(77_777)),
        ("born", json!("1899-12-31")),
        ("born", json!("2201-01-01")),
        ("born", json!("2000-01-01T00:00:00Z")),
        ("seen", json!("2000-01-01T00:00:00")),
        ("seen", json!("1970-01-01T00:00:00+00:01")),
        ("place", json!({ "lat": 77_777, "lon": 0 })),
        ("place", json!({ "lat": 0, "lng": 0 })),
    ] {
        let error = Values::given(Some(&every_type()), &Data::from(&json!({ name: value }))).unwrap_err();
        assert!(!error.message.contains("SECRET") && !error.message.contains("777"), "{error}");
        assert_refused::<()>(Err(error), Code::InvalidArgument, &format!("\"{name}\" must be"));
    }
    for value in [json!(-1), json!(4_294_967_296u64), json!(["a"]), json!({ "lat": 0, "lon": 0 })] {
        assert_refused(Values::from_data(None, &Data::from(&json!({ "f": value }))), Code::InvalidArgument, "schema");
    }
}

#[test]
fn only_flags_sets_and_optional_fields_may_be_left_out() {
    let schema = schema(json!({
        "flag": "flag", "set": { "type": "set", "values": ["a"] }, "text": "text",
        "maybe": { "type": "flag", "optional": true },
    }));
    let read = |json| Values::from_data(Some(&schema), &Data::from(&json));
    assert_eq!(read(json!({ "text": "" })), Ok(values(&schema, json!({ "flag": false, "set": [], "text": "" }))));
    assert_refused(read(json!(["flag"])), Code::InvalidArgument, "\"text\" is missing");
    assert_refused(read(json!({ "text": null })), Code::InvalidArgument, "\"text\" is missing");
    assert_refused(read(json!({ "text": "", "falg": true })), Code::InvalidArgument, "Did you mean \"flag\"?");
}

#[test]
fn wide_integers_come_back_as_they_went_in() {
    let schema = schema(json!({ "n": { "type": "int", "bits": 512 } }));
    let lowest = -(num_bigint::BigInt::from(1) << 511u32);
    for (number, fits) in [(&lowest - 1, false), (-&lowest, false), (-&lowest - 1, true), (lowest, true)] {
        let data = Data::record([("n", Data::BigInt(num_bigint::BigInt::to_string(&number)))]);
        assert_eq!(Values::from_data(Some(&schema), &data).ok().map(|values| values.to_data()), fits.then_some(data));
    }
}

#[test]
fn schemas_and_values_have_one_encoding() {
    let (schema, mut random) = (every_type(), Random { rng: Rng::from_seed(b"encodings"), is_login: true });
    assert_eq!(Schema::from_data(&schema.to_data()).as_ref(), Ok(&schema));
    for round in 0..3000 {
        let values = random.holder(&schema).keep(&["a", "y", "land", "roles", "email", "born", "seen", "place"]);
        let write = |schema: &Schema, values: &Values| {
            Writer::collect(|writer| {
                schema.write(writer);
                values.write(writer);
            })
        };
        let mut bytes = write(&schema, &values);
        if round > 100 {
            let place = random.rng.below(bytes.len());
            bytes[place] ^= 1 << random.rng.below(8);
        }
        let mut reader = Reader::new(&bytes, "sample");
        match Schema::read(&mut reader).and_then(|read| Ok((Values::read(Some(&read), &mut reader)?, read))) {
            Ok((values, schema)) => assert_eq!(write(&schema, &values), bytes[..bytes.len() - reader.rest().len()]),
            Err(error) => assert!(round > 100 && error.code == Code::Malformed, "{error}"),
        }
    }
}
