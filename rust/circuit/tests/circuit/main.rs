//! The builder, its arithmetic and the Bristol Fashion reader.

#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod arithmetic;
mod bristol;
mod builder;

use abke_circuit::{Bit, Builder, Circuit};
use abke_wire::block_on;

/// A finished circuit, or the constant that it folded to.
enum Built {
    Constant(bool),
    Circuit(Circuit, Vec<usize>),
}

impl Built {
    fn new(inputs: usize, build: impl FnOnce(&mut Builder) -> Bit) -> Self {
        let mut builder = Builder::new(inputs);
        match build(&mut builder) {
            constant @ (Bit::FALSE | Bit::TRUE) => Self::Constant(constant == Bit::TRUE),
            output => {
                let (circuit, inputs) = block_on(builder.finish(output)).unwrap();
                Self::Circuit(circuit, inputs)
            }
        }
    }

    /// Input i is bit i of `assignment`.
    fn run(&self, assignment: u64) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::Circuit(circuit, inputs) => {
                circuit.run(&inputs.iter().map(|index| assignment >> index & 1 == 1).collect::<Vec<_>>())
            }
        }
    }

    fn and_gates(&self) -> usize {
        if let Self::Circuit(circuit, _) = self { circuit.and_gates() } else { 0 }
    }
}

fn inputs(indices: core::ops::Range<usize>) -> Vec<Bit> {
    indices.map(Bit::input).collect()
}
