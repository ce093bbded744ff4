//! The `policy.*` operations. Each takes `{ text, schema, circuits }`, and keeps nothing between calls.

use abke_policy::{Circuits, Policy, Schema, Values, calendar};
use abke_wire::{Code, Data, Result, Rng};

pub async fn run(verb: &str, input: &Data, _rng: &mut Rng) -> Result<Data> {
    if verb == "outline" {
        return abke_policy::outline(input.get("text").text()?);
    }
    let schema = input.get("schema").optional().map(Schema::from_data).transpose()?;
    let circuits = Circuits::from_data(input.get("circuits")).await?;
    let policy = Policy::parse_with_circuits(input.get("text").text()?, schema.as_ref(), &circuits)?;
    let values = || Values::from_data(schema.as_ref(), input.get("values"));
    match verb {
        "parse" => Ok(Data::record([("text", policy.text().into()), ("schema", schema.map(|s| s.to_data()).into())])),
        "evaluate" => Ok(policy.evaluate(&values()?, now(input)?).into()),
        "explain" => Ok(policy.explain(&values()?, now(input)?).into()),
        _ => Err(crate::unknown_operation(verb)),
    }
}

fn now(input: &Data) -> Result<i64> {
    let now = input.get("now").text().ok().and_then(calendar::parse_time);
    now.ok_or_else(|| Code::InvalidArgument.error("now must be a Date, or an ISO 8601 time with Z or an offset"))
}
