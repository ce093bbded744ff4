//! A schema or none, then values: as the JSON `[schema, values]`, or in their stored forms.

use abke_policy::login::Layout;
use abke_policy::{Schema, Values, tree};
use abke_wire::{Data, Reader, Result, Writer};
use serde_json::{Value, json};

use crate::{accepted, cases, encryption_fixtures, holders};

type Pair = (Option<Schema>, Values);

pub fn seeds() -> Vec<Vec<u8>> {
    let (cases, fixture) = (cases(), &encryption_fixtures()[0]);
    let mut pairs = vec![json!([fixture["schema"], fixture["values"]])];
    pairs.push(json!([{ "home": "location" }, { "home": { "lat": 52.5, "lon": 13.4 } }]));
    for values in holders(&cases).step_by(8) {
        pairs.extend([json!([cases["schema"], values]), json!([null, values])]);
    }
    let stored = pairs.iter().filter_map(|pair| from_json(pair).ok()).map(|pair| write(&pair));
    pairs.iter().map(|pair| pair.to_string().into()).chain(stored).collect()
}

pub fn run(input: &[u8]) {
    let pair = match serde_json::from_slice(input) {
        Ok(json) => accepted(from_json(&json)),
        Err(_) => accepted(read(input)).inspect(|pair| assert_eq!(write(pair), input, "one encoding")),
    };
    let Some(pair @ (schema, values)) = &pair else { return };
    assert!(read(&write(pair)).unwrap() == *pair);
    assert!(Values::given(schema.as_ref(), &values.to_data()).unwrap() == *values);

    let held = accepted(tree::attributes(schema.as_ref(), values));
    let Some(schema) = schema else { return };
    assert!(Schema::from_data(&schema.to_data()).unwrap() == *schema);
    if let Some((held, universe)) = held.zip(accepted(tree::universe(schema))) {
        assert!(held.iter().all(|attribute| universe.binary_search(attribute).is_ok()));
    }
    if let Some(layout) = accepted(Layout::new(schema, true)) {
        assert_eq!(layout.encode(values, 0, None).unwrap().len(), layout.bits());
    }
}

fn from_json(pair: &Value) -> Result<Pair> {
    let schema = Data::from(&pair[0]).optional().map(Schema::from_data).transpose()?;
    Values::from_data(schema.as_ref(), &Data::from(&pair[1])).map(|values| (schema, values))
}

fn write((schema, values): &Pair) -> Vec<u8> {
    Writer::collect(|writer| {
        writer.option(schema.as_ref(), |writer, schema| schema.write(writer));
        values.write(writer);
    })
}

fn read(bytes: &[u8]) -> Result<Pair> {
    let mut reader = Reader::new(bytes, "input");
    let schema = reader.option(Schema::read)?;
    let values = Values::read(schema.as_ref(), &mut reader)?;
    reader.finish().map(|()| (schema, values))
}
