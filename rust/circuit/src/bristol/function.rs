//! A circuit file as a list of steps, which can be run on numbers or built into a larger circuit.

use core::ops::Range;

use abke_wire::{Digest, Result};
use num_bigint::BigInt;

use crate::{Bit, Builder};

const STEPS_PER_CHECKPOINT: usize = 4096;

/// The index of the step that gives a value.
pub type Slot = u32;

/// Only the input wires that are read have a step, so the work of a call follows its gates and not its header.
#[derive(Clone, Copy)]
pub enum Step {
    Constant(bool),
    Input { argument: u32, bit: u32 },
    Xor(Slot, Slot),
    And(Slot, Slot),
}

/// A circuit file that has been read and checked. Its result is its first output.
pub struct Bristol {
    pub(super) inputs: Vec<usize>,
    pub(super) steps: Vec<Step>,
    /// The result's lowest bits, where they are input wires. A range, since a header alone can ask for millions.
    pub(super) passed_wires: Range<usize>,
    /// The rest of the result, which gates write.
    pub(super) result: Vec<Slot>,
    pub(super) gates: usize,
    pub(super) digest: Digest,
}

impl Bristol {
    /// The width of each input, in bits.
    pub fn inputs(&self) -> &[usize] {
        &self.inputs
    }

    /// The width of the result, in bits.
    pub fn result_bits(&self) -> usize {
        self.passed_wires.len() + self.result.len()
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
        let input = |argument: u32, bit: u32| arguments.get(argument as usize).is_some_and(|a| a.bit(bit.into()));
        let mut values: Vec<bool> = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            values.push(match *step {
                Step::Constant(value) => value,
                Step::Input { argument, bit } => input(argument, bit),
                Step::Xor(a, b) => values[a as usize] ^ values[b as usize],
                Step::And(a, b) => values[a as usize] & values[b as usize],
            });
        }
        let mut result = BigInt::ZERO;
        let passed = self.passed_inputs().into_iter().map(|(argument, bit)| input(argument, bit));
        for (index, value) in passed.chain(self.result.iter().map(|&slot| values[slot as usize])).enumerate() {
            result.set_bit(index as u64, value);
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
        let passed = self.passed_inputs().into_iter().map(|(argument, bit)| input(argument, bit).unwrap_or(Bit::FALSE));
        Ok(passed.chain(self.result.iter().map(|&slot| bits[slot as usize])).collect())
    }

    /// The argument and the bit of each input wire that is part of the result.
    fn passed_inputs(&self) -> Vec<(u32, u32)> {
        let (mut passed, mut start) = (Vec::new(), 0);
        for (argument, width) in (0..).zip(&self.inputs) {
            for wire in self.passed_wires.start.max(start)..self.passed_wires.end.min(start + width) {
                passed.push((argument, (wire - start) as u32));
            }
            start += width;
        }
        passed
    }
}
