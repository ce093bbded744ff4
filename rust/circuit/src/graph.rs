//! The gates of a circuit in the making, each held once.

use core::ops::Not;

use abke_wire::{Result, pause};

use crate::{Circuit, Gate, Wire};

const NODES_PER_SLICE: usize = 1 << 20;
const NONE: u32 = u32::MAX;

/// A constant, an input or a gate's result, perhaps negated: twice its node's number, plus one if negated.
///
/// Node 0 is false, the inputs come next, and then the gates in the order they were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    /// Always 0.
    pub const FALSE: Self = Self(0);
    /// Always 1.
    pub const TRUE: Self = Self(1);

    /// The input with this index.
    pub fn input(index: usize) -> Self {
        Self::of_node(1 + index)
    }

    /// This bit, negated if `negate` is set.
    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    pub(crate) fn is_constant(self) -> bool {
        self.node() == 0
    }

    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn without_negation(self) -> Self {
        Self(self.0 & !1)
    }

    fn of_node(node: usize) -> Self {
        Self(2 * node as u32)
    }

    fn node(self) -> usize {
        (self.0 >> 1) as usize
    }
}

impl From<bool> for Bit {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// What a gate reads. The order gives its kind: ascending for AND, descending for XOR.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Operands(pub Bit, pub Bit);

impl Operands {
    fn is_and(self) -> bool {
        self.0 < self.1
    }
}

struct Node {
    operands: Operands,
    /// The first gate whose newer operand is this one.
    first_reader: u32,
}

/// Finds an equal gate before it makes a new one.
///
/// Most gates are the first to read the newer of their operands, and are found there, in memory that is still warm.
/// Only the rest go into the hash table.
pub(crate) struct Graph {
    first_gate: usize,
    gates: Vec<Node>,
    and_gates: usize,
    table: Vec<u32>,
    table_entries: usize,
}

impl Graph {
    pub fn new(inputs: usize) -> Self {
        Self { first_gate: 1 + inputs, gates: Vec::new(), and_gates: 0, table: vec![NONE; 64], table_entries: 0 }
    }

    pub fn inputs(&self) -> usize {
        self.first_gate - 1
    }

    /// Dead gates count too.
    pub fn and_gates(&self) -> usize {
        self.and_gates
    }

    /// The result of the gate with these operands.
    #[inline]
    pub fn gate(&mut self, operands: Operands) -> Bit {
        let fresh = self.gates.len() as u32;
        let newer = operands.0.max(operands.1).node().checked_sub(self.first_gate);
        let index = match newer.map(|newer| (newer, self.gates[newer].first_reader)) {
            Some((newer, NONE)) => {
                self.gates[newer].first_reader = fresh;
                fresh
            }
            Some((_, reader)) if self.gates[reader as usize].operands == operands => reader,
            _ => self.find_or_enter(operands, fresh),
        };
        if index == fresh {
            self.gates.push(Node { operands, first_reader: NONE });
            self.and_gates += usize::from(operands.is_and());
        }
        Bit::of_node(self.first_gate + index as usize)
    }

    fn find_or_enter(&mut self, operands: Operands, fresh: u32) -> u32 {
        if 2 * self.table_entries >= self.table.len() {
            let larger = vec![NONE; 2 * self.table.len()];
            for index in core::mem::replace(&mut self.table, larger).into_iter().filter(|&index| index != NONE) {
                let slot = self.slot(self.gates[index as usize].operands);
                self.table[slot] = index;
            }
        }
        let slot = self.slot(operands);
        if self.table[slot] == NONE {
            self.table[slot] = fresh;
            self.table_entries += 1;
        }
        self.table[slot]
    }

    /// Double hashing, since a policy's author could choose gates that pile up under linear probing.
    fn slot(&self, operands: Operands) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = (u64::from(operands.0.0) << 32 | u64::from(operands.1.0)).wrapping_mul(GOLDEN_RATIO);
        let hash = (mixed ^ mixed >> 32).wrapping_mul(GOLDEN_RATIO);
        let mask = self.table.len() - 1;
        let (mut slot, step) = ((hash >> 38) as usize & mask, (hash >> 12) as usize & mask | 1);
        while self.table[slot] != NONE && self.gates[self.table[slot] as usize].operands != operands {
            slot = (slot + step) & mask;
        }
        slot
    }

    /// Which nodes `output` depends on, and how many of those are AND gates.
    pub async fn live_nodes(&self, output: Bit) -> (Vec<bool>, usize) {
        let mut is_live = vec![false; self.first_gate + self.gates.len()];
        is_live[output.node()] = true;
        let mut and_gates = 0;
        for (index, &Node { operands, .. }) in self.gates.iter().enumerate().rev() {
            if is_live[self.first_gate + index] {
                is_live[operands.0.node()] = true;
                is_live[operands.1.node()] = true;
                and_gates += usize::from(operands.is_and());
            }
            if (index + 1).is_multiple_of(NODES_PER_SLICE) {
                pause().await;
            }
        }
        (is_live, and_gates)
    }

    /// The live gates in the order they were made, and the indices of the live inputs. `output` is not a constant.
    pub async fn into_circuit(mut self, output: Bit, is_live: &[bool]) -> Result<(Circuit, Vec<usize>)> {
        self.table = Vec::new();
        let inputs: Vec<usize> = (0..self.inputs()).filter(|index| is_live[1 + index]).collect();
        let mut wiring = Wiring { inputs: inputs.len(), gates: Vec::new(), wires: vec![NONE; 2 * is_live.len()] };
        for (wire, &index) in inputs.iter().enumerate() {
            wiring.wires[Bit::input(index).0 as usize] = wire as Wire;
        }
        for (node, &Node { operands, .. }) in (self.first_gate..).zip(&self.gates) {
            if is_live[node] {
                let (a, b) = (wiring.read(operands.0.min(operands.1)), wiring.read(operands.0.max(operands.1)));
                wiring.write(Bit::of_node(node), if operands.is_and() { Gate::And(a, b) } else { Gate::Xor(a, b) });
            }
            if node.is_multiple_of(NODES_PER_SLICE) {
                pause().await;
            }
        }
        let output = wiring.read(output);
        Ok((Circuit::new(inputs.len(), wiring.gates, output)?, inputs))
    }
}

/// Gives bits their wires. A negated bit gets a NOT gate just before it is first read.
struct Wiring {
    inputs: usize,
    gates: Vec<Gate>,
    wires: Vec<Wire>,
}

impl Wiring {
    fn read(&mut self, bit: Bit) -> Wire {
        if self.wires[bit.0 as usize] == NONE {
            self.write(bit, Gate::Not(self.wires[(!bit).0 as usize]));
        }
        self.wires[bit.0 as usize]
    }

    fn write(&mut self, bit: Bit, gate: Gate) {
        self.wires[bit.0 as usize] = (self.inputs + self.gates.len()) as Wire;
        self.gates.push(gate);
    }
}
