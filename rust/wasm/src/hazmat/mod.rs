//! The `hazmat.*` operations: the protocols' own building blocks, from bytes to bytes.

mod ase;
mod form;
mod garbling;
mod groups;
mod scalars;
mod sharing;
mod signatures;

use abke_curves::{Curve, Scalar};
use abke_exchange::ase::{Elh, Ibe};
use abke_garble::Label;
use abke_wire::{Data, Result, Rng};

use crate::SelectedCurve;
use form::Form;

type Zr = <SelectedCurve as Curve>::Scalar;
type G1 = <SelectedCurve as Curve>::G1;
type G2 = <SelectedCurve as Curve>::G2;
type Gt = <SelectedCurve as Curve>::Gt;

pub async fn run(verb: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    let (form, verb) = verb.strip_prefix("decoded.").map_or((Form::Compressed, verb), |verb| (Form::Decoded, verb));
    match verb.split_once('.') {
        Some(("g1", verb)) => groups::points::<G1>(verb, input, form),
        Some(("g2", verb)) => groups::points::<G2>(verb, input, form),
        Some(("gt", verb)) => groups::target(verb, input, form),
        Some(("scalar", verb)) => scalars::run(verb, input, rng),
        Some(("sharing", verb)) => sharing::run(verb, input, rng).await,
        Some(("signatures", verb)) => signatures::run(verb, input, rng).await,
        Some(("elh", verb)) => ase::run::<Elh<SelectedCurve>>(verb, input, rng).await,
        Some(("ibe", verb)) => ase::run::<Ibe<SelectedCurve>>(verb, input, rng).await,
        Some(("garbling", verb)) => garbling::run(verb, input, rng).await,
        _ => Err(crate::unknown_operation(verb)),
    }
}

fn read_scalar(data: &Data) -> Result<Zr> {
    Zr::from_bytes(data.bytes()?)
}

fn read_label(data: &Data) -> Result<Label> {
    data.array().map(Label::from_bytes)
}

fn read_label_pair(data: &Data) -> Result<[Label; 2]> {
    let pair = data.each(read_label)?.try_into();
    pair.map_err(|_| abke_wire::Code::InvalidArgument.error("Each input takes two labels: one for 0 and one for 1"))
}

fn labels_to_data(labels: &[Label]) -> Data {
    Data::list(labels.iter().map(|label| label.to_bytes()))
}
