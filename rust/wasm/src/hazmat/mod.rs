//! The `hazmat.*` operations: the protocols' own building blocks, from bytes to bytes.

mod ase;
mod garbling;
mod groups;
mod signatures;

use abke_curves::Curve;
use abke_exchange::ase::{Elh, Ibe};
use abke_garble::Label;
use abke_wire::{Data, Result, Rng};

use crate::SelectedCurve;

type G1 = <SelectedCurve as Curve>::G1;
type G2 = <SelectedCurve as Curve>::G2;

pub async fn run(verb: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    match verb.split_once('.') {
        Some(("g1", verb)) => groups::points::<G1>(verb, input),
        Some(("g2", verb)) => groups::points::<G2>(verb, input),
        Some(("gt", verb)) => groups::target(verb, input),
        Some(("scalar", verb)) => groups::scalars(verb, rng),
        Some(("signatures", verb)) => signatures::run(verb, input, rng).await,
        Some(("elh", verb)) => ase::run::<Elh<SelectedCurve>>(verb, input, rng).await,
        Some(("ibe", verb)) => ase::run::<Ibe<SelectedCurve>>(verb, input, rng).await,
        Some(("garbling", verb)) => garbling::run(verb, input, rng).await,
        _ => Err(crate::unknown_operation(verb)),
    }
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
