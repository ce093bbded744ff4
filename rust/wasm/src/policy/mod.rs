//! The `policy.*` operations.

use abke_wire::{Data, Result, Rng};

pub async fn run(verb: &str, _input: &Data, _rng: &mut Rng) -> Result<Data> {
    Err(crate::unknown_operation(verb))
}
