//! Circuits in Bristol Fashion, as functions that a policy can call.

mod lines;
mod reader;

use abke_wire::{Digest, Result};
use num_bigint::BigInt;

use crate::{Bit, Builder};

const STEPS_PER_CHECKPOINT: usize = 4096;

/// The index of the step that gives a value.
type Slot = u32;

/// Only the input wires that are read have a step, so the work of a call follows its gates and not its header.
#[derive(Clone, Copy)]
enum Step {
    Constant(bool),
    Input { argument: u32, bit: u32 },
    Xor(Slot, Slot),
    And(Slot, Slot),
}

/// A circuit file that has been read and checked. Its result is its first output.
pub struct Bristol {
    inputs: Vec<usize>,
    steps: Vec<Step>,
    result: Vec<Slot>,
    gates: usize,
    digest: Digest,
}

impl Bristol {
    /// Reads a file. An error names the line and the cause.
    pub async fn parse(text: &str) -> Result<Self> {
        reader::read(text).await
    }

    /// The width of each input, in bits.
    pub fn inputs(&self) -> &[usize] {
        &self.inputs
    }

    /// The width of the result, in bits.
    pub fn result_bits(&self) -> usize {
        self.result.len()
    }

    /// The gates in the file, counting each AND of a MAND.
    pub fn gates(&self) -> usize {
        self.gates
    }

    /// A hash of the file's numbers and gate names, whatever its spacing.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// The bytes of memory that this holds.
    pub fn weight(&self) -> usize {
        size_of_val(&*self.steps) + size_of_val(&*self.result) + size_of_val(&*self.inputs)
    }

    /// The result for these arguments, none of them negative.
    pub fn run(&self, arguments: &[BigInt]) -> BigInt {
        let mut values: Vec<bool> = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            values.push(match *step {
                Step::Constant(value) => value,
                Step::Input { argument, bit } => arguments.get(argument as usize).is_some_and(|a| a.bit(bit.into())),
                Step::Xor(a, b) => values[a as usize] ^ values[b as usize],
                Step::And(a, b) => values[a as usize] & values[b as usize],
            });
        }
        let mut result = BigInt::ZERO;
        for (index, &slot) in self.result.iter().enumerate() {
            result.set_bit(index as u64, values[slot as usize]);
        }
        result
    }

    /// Builds a copy of the circuit on these arguments, lowest bit first. A short argument has zeros above it.
    pub async fn build(&self, arguments: &[Vec<Bit>], builder: &mut Builder) -> Result<Vec<Bit>> {
        let input = |argument: u32, bit: u32| arguments.get(argument as usize)?.get(bit as usize).copied();
        let mut bits: Vec<Bit> = Vec::with_capacity(self.steps.len());
        for steps in self.steps.chunks(STEPS_PER_CHECKPOINT) {
            for step in steps {
                bits.push(match *step {
                    Step::Constant(value) => value.into(),
                    Step::Input { argument, bit } => input(argument, bit).unwrap_or(Bit::FALSE),
                    Step::Xor(a, b) => builder.xor(bits[a as usize], bits[b as usize]),
                    Step::And(a, b) => builder.and(bits[a as usize], bits[b as usize]),
                });
            }
            builder.checkpoint().await?;
        }
        Ok(self.result.iter().map(|&slot| bits[slot as usize]).collect())
    }
}
