//! New input is normalised, within a limit. Stored text is not.

use abke_policy::login::{self, Circuits, Layout};
use abke_policy::{Policy, Schema, Values, nfc, tree};
use abke_wire::{Code, Data, Reader, Writer, block_on};
use serde_json::json;

use crate::support::{NOW, TODAY, assert_refused, opens};

#[test]
fn a_run_of_combining_characters_is_limited() {
    for mark in ["\u{316}", "\u{1161}", "\u{113c2}", "\u{16d67}"] {
        let run = |length| format!("x{}", mark.repeat(length));
        nfc(&run(512).repeat(3)).unwrap();
        assert_refused(nfc(&run(513)), Code::LimitExceeded, "combining marks");
    }
    // This mark splits in two.
    assert_refused(nfc(&"\u{344}".repeat(257)), Code::LimitExceeded, "combining marks");
    nfc(&["é", "語", "😀", "한", "7"].map(|character| character.repeat(2000)).concat()).unwrap();
}

#[test]
fn the_limit_holds_wherever_new_text_comes_in() {
    let long = format!("x{}", "\u{316}".repeat(513));
    let fields =
        Data::from(&json!({ "e": { "type": "enum", "values": ["a"] }, "s": { "type": "set", "values": ["a"] } }));
    let schema = Schema::from_data(&fields).unwrap();
    let circuits = Data::record([(long.as_str(), "0 1\n1 1\n1 1".into())]);
    for error in [
        Policy::parse(&format!("t == {long}"), None).err(),
        Policy::parse(&format!("t == \"x{}\"", "\\u0316".repeat(513)), None).err(),
        Schema::from_data(&Data::from(&json!({ &long: "flag" }))).err(),
        Schema::from_data(&Data::from(&json!({ "e": { "type": "enum", "values": [long] } }))).err(),
        Values::given(None, &Data::from(&json!({ "t": long }))).err(),
        Values::given(None, &Data::from(&json!([long]))).err(),
        Values::given(Some(&schema), &Data::from(&json!({ "e": long }))).err(),
        Values::given(Some(&schema), &Data::from(&json!({ "s": [long] }))).err(),
        schema.index_of(&long).err(),
        block_on(Circuits::from_data(&circuits)).err(),
    ] {
        assert_refused::<()>(Err(error.unwrap()), Code::LimitExceeded, "combining marks");
    }
}

#[test]
fn stored_text_is_read_as_it_is() {
    // A platform from before Unicode 16 leaves this pair as it is.
    let name = "n\u{16d67}\u{16d67}";
    assert_ne!(nfc(name).unwrap(), name);
    for text in [name.to_owned(), format!("x{}", "\u{316}".repeat(5000))] {
        let stored = Writer::collect(|writer| {
            writer.count(2).text("e").u8(3).bool(false).count(1).text(name).text(name).u8(5).bool(false);
            writer.count(2).text("e").u8(2).text(name).text(name).u8(2).text(&text);
        });
        let mut reader = Reader::new(&stored, "sample");
        let schema = Schema::read(&mut reader).unwrap();
        let values = Values::read(Some(&schema), &mut reader).unwrap();
        assert_eq!((schema.index_of(name), values.keep(&["e", name])), (Ok(1), values.clone()));

        let text = format!("e == \"{name}\" and \"{name}\" == \"{text}\"");
        let policy = Policy::parse_stored(&text, Some(&schema)).unwrap();
        assert!(policy.text() == text && policy.evaluate(&values, NOW));
        assert!(opens(&tree::AccessTree::compile(&policy).unwrap(), Some(&schema), &values));

        let (offered, layout) = (format!("\"{name}\".{text}"), Layout::new(&schema, false).unwrap());
        login::check_syntax(&offered).unwrap();
        let compiled = block_on(login::compile(&offered, &[(name, &layout)], &Circuits::new(), TODAY)).unwrap();
        assert!(compiled.run(&[&layout.encode(&values, TODAY, None).unwrap()]));
    }
}
