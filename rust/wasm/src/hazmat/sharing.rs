//! The secret sharing of `abke/abe`, with each attribute under its label.

use std::collections::BTreeSet;

use abke_abe::Access;
use abke_curves::Scalar;
use abke_policy::tree::{self, Attribute};
use abke_policy::{Policy, Schema, Values};
use abke_wire::limits::KEY_ATTRIBUTES;
use abke_wire::{Code, Data, Result, Rng};

use super::{Zr, read_scalar};

pub async fn run(verb: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    let schema = input.get("schema").optional().map(Schema::from_data).transpose()?;
    let schema = schema.as_ref();
    schema.map(tree::check_schema).transpose()?;
    let policy = || Policy::parse(input.get("policy").text()?, schema);
    // As in encryption, both sides compile the canonical text, so that they agree on the rows.
    let compile = |policy: Policy| Access::compile(policy.text(), schema, 0);
    match verb {
        "attributes" => {
            let attributes = tree::attributes(schema, &Values::from_data(schema, input.get("values"))?)?;
            Ok(Data::list(labels(&attributes)?))
        }
        "share" => {
            let access = compile(policy()?.resolve(input.get("now").integer()?)?)?;
            share(&access, read_scalar(input.get("secret"))?, rng).await
        }
        "coefficients" => coefficients(&compile(policy()?)?, input.get("attributes")).await,
        _ => Err(crate::unknown_operation(verb)),
    }
}

fn labels(attributes: &[Attribute]) -> Result<Vec<String>> {
    attributes.iter().map(Attribute::label).collect()
}

async fn share(access: &Access, secret: Zr, rng: &mut Rng) -> Result<Data> {
    let shares = access.sharing.share(secret, rng).await;
    let rows = labels(&access.rows)?.into_iter().zip(&access.occurrences).zip(shares);
    let rows = rows.map(|((label, &occurrence), share)| {
        Data::record([
            ("attribute", label.into()),
            ("occurrence", occurrence.into()),
            ("share", share.to_bytes().into()),
        ])
    });
    Ok(Data::record([("policy", access.policy.text().into()), ("rows", Data::list(rows))]))
}

async fn coefficients(access: &Access, attributes: &Data) -> Result<Data> {
    KEY_ATTRIBUTES.check(attributes.items()?.len())?;
    let mut held = BTreeSet::new();
    held.extend(attributes.each(Data::text)?);
    let labels = labels(&access.rows)?;
    let is_held = |row: usize| held.contains(labels[row].as_str());
    let Some(choice) = access.sharing.cheapest(is_held) else {
        let missing = (0..labels.len()).filter(|&row| access.occurrences[row] == 0 && !is_held(row));
        let error = Code::NotSatisfied.error("These attributes do not meet the policy");
        return Err(error.with("missing", Data::list(missing.map(|row| labels[row].as_str()))));
    };
    Ok(Data::list(choice.weights::<Zr>().await.into_iter().map(|(row, weight)| {
        let attribute = labels[row].as_str().into();
        Data::record([("row", row.into()), ("attribute", attribute), ("coefficient", weight.to_bytes().into())])
    })))
}
