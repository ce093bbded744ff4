//! A finished circuit with one output.

use abke_wire::{Code, Hash, Result, Writer};
use zeroize::Zeroizing;

const GATES_PER_HASH_INPUT: usize = 4096;

/// Inputs are wires `0..inputs`, and gate `i` writes wire `inputs + i`.
pub type Wire = u32;

/// One gate, with the wires that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// a ⊕ b, which adds nothing to a garbled circuit.
    Xor(Wire, Wire),
    /// a ∧ b, which adds 16 bytes to a garbled circuit.
    And(Wire, Wire),
    /// ¬a, which adds nothing to a garbled circuit.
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

    /// The output for these inputs, or false if their number is wrong. Every gate runs, and no branch reads a value.
    pub fn run(&self, inputs: &[bool]) -> bool {
        if inputs.len() != self.inputs {
            return false;
        }
        let mut wires = Zeroizing::new(Vec::with_capacity(self.inputs + self.gates.len()));
        wires.extend(inputs.iter().map(|&bit| u8::from(bit)));
        for gate in &self.gates {
            let value = match *gate {
                Gate::Xor(a, b) => wires[a as usize] ^ wires[b as usize],
                Gate::And(a, b) => wires[a as usize] & wires[b as usize],
                Gate::Not(a) => wires[a as usize] ^ 1,
            };
            wires.push(value);
        }
        wires[self.output as usize] == 1
    }

    /// Adds the whole circuit to a hash.
    pub fn hash_into(&self, hash: &mut Hash) {
        hash.number(self.inputs as u64).number(self.gates.len() as u64).number(self.output.into());
        for gates in self.gates.chunks(GATES_PER_HASH_INPUT) {
            let mut writer = Writer::new();
            for gate in gates {
                match *gate {
                    Gate::Xor(a, b) => writer.u8(0).u32(a).u32(b),
                    Gate::And(a, b) => writer.u8(1).u32(a).u32(b),
                    Gate::Not(a) => writer.u8(2).u32(a),
                };
            }
            hash.part(&writer.finish());
        }
    }
}
