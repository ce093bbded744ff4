//! A finished circuit with one output.

use abke_wire::{Code, Result};

/// Inputs are wires `0..inputs`, and gate `i` writes wire `inputs + i`.
pub type Wire = u32;

/// One gate, with the wires that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// Free to garble.
    Xor(Wire, Wire),
    /// Costs 16 bytes to garble.
    And(Wire, Wire),
    /// Free to garble.
    Not(Wire),
}

/// Gates in an order where each wire is written before it is read. There are no constants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    inputs: usize,
    gates: Vec<Gate>,
    output: Wire,
    and_gates: usize,
}

impl Circuit {
    /// Checks that every wire is written before it is read.
    pub fn new(inputs: usize, gates: Vec<Gate>, output: Wire) -> Result<Self> {
        let is_ordered = gates.iter().enumerate().all(|(index, gate)| match *gate {
            Gate::Xor(a, b) | Gate::And(a, b) => (a.max(b) as usize) < inputs + index,
            Gate::Not(a) => (a as usize) < inputs + index,
        });
        if !is_ordered || output as usize >= inputs + gates.len() {
            return Err(Code::InvalidArgument.error("A circuit reads a wire before it is written"));
        }
        let and_gates = gates.iter().filter(|gate| matches!(gate, Gate::And(..))).count();
        Ok(Self { inputs, gates, output, and_gates })
    }

    /// The number of input wires.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The gates, in order.
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// The wire that carries the result.
    pub fn output(&self) -> Wire {
        self.output
    }

    /// The number of AND gates.
    pub fn and_gates(&self) -> usize {
        self.and_gates
    }
}
