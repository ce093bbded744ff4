use abke_policy::login::{self, Circuits, Compiled, Layout};
use abke_policy::tree::{self, AccessTree};
use abke_policy::{Policy, Schema, Values, calendar};
use abke_wire::{Code, Data, Result, block_on};
use serde_json::{Value as Json, json};

/// 2032-02-29T12:00:00Z.
pub const NOW: i64 = TODAY * calendar::DAY + 12 * 3600;
pub const TODAY: i64 = 22_704;

pub fn schema(json: Json) -> Schema {
    Schema::from_data(&Data::from(&json)).unwrap()
}

pub fn values(schema: &Schema, json: Json) -> Values {
    Values::given(Some(schema), &Data::from(&json)).unwrap()
}

/// A field of each type, and some that are optional.
pub fn every_type() -> Schema {
    schema(json!({
        "a": "flag", "b": "flag", "maybe": { "type": "flag", "optional": true },
        "x": { "type": "uint", "bits": 4 }, "y": { "type": "int", "bits": 5 },
        "z": { "type": "uint", "bits": 3, "optional": true }, "odd name": { "type": "uint", "bits": 1 },
        "land": { "type": "enum", "values": ["DE", "FR", "IN", "a", "01"], "optional": true },
        "home": { "type": "enum", "values": ["DE", "FR", "IN", "a", "01"] },
        "roles": { "type": "set", "values": ["admin", "audit", "two words"] },
        "email": { "type": "text", "optional": true }, "alias": "text",
        "born": "date", "seen": { "type": "time", "optional": true }, "place": "location",
    }))
}

/// `half_adder(a, b)` of two 4-bit numbers is the sum of their lowest bits.
pub fn circuits() -> Circuits {
    let file = "2 10\n2 4 4\n1 2\n2 1 0 4 8 XOR\n2 1 0 4 9 AND\n";
    block_on(Circuits::from_data(&Data::record([("half_adder", file.into())]))).unwrap()
}

pub fn parse(text: &str, schema: &Schema) -> Result<Policy> {
    Policy::parse_with_circuits(text, Some(schema), &circuits())
}

/// Offers a policy and compiles the offer, as a server with one issuer does.
pub fn compile(text: &str, schema: &Schema) -> Result<Compiled> {
    compile_with(text, schema, &circuits())
}

pub fn compile_with(text: &str, schema: &Schema, circuits: &Circuits) -> Result<Compiled> {
    let offered = login::offer(text, &[("gov", schema)], circuits, NOW)?;
    login::check_syntax(&offered.text).unwrap();
    block_on(login::compile(&offered.text, &[("gov", &Layout::new(schema, false)?)], circuits, TODAY))
}

pub fn logs_in(compiled: &Compiled, schema: &Schema, values: &Values) -> bool {
    compiled.run(&[&Layout::new(schema, false).unwrap().encode(values, TODAY, None).unwrap()])
}

pub fn access_tree(text: &str, schema: Option<&Schema>) -> Result<AccessTree> {
    AccessTree::compile(&Policy::parse_with_circuits(text, schema, &circuits())?.resolve(NOW)?)
}

pub fn opens(tree: &AccessTree, schema: Option<&Schema>, values: &Values) -> bool {
    tree.is_met_by(&tree::attributes(schema, values).unwrap())
}

/// The schema without its locations, as an authority can have it.
pub fn for_encryption(schema: &Schema) -> Schema {
    let Data::Record(mut fields) = schema.to_data() else { panic!() };
    fields.retain(|(_, kind)| *kind != "location".into());
    Schema::from_data(&Data::Record(fields)).unwrap()
}

pub fn code<T>(result: Result<T>) -> Option<Code> {
    result.err().map(|error| error.code)
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, code: Code, cause: &str) {
    let error = result.err().unwrap_or_else(|| panic!("accepted, though it should fail with: {cause}"));
    assert!(error.code == code && error.message.contains(cause), "expected {code:?} with {cause}, got {error:?}");
}

/// Unoptimised frames are many times the shipped ones. A JavaScript test nests policies on WebAssembly's own stack.
pub fn with_deep_stack(test: fn()) {
    std::thread::Builder::new().stack_size(16 << 20).spawn(test).unwrap().join().unwrap();
}
