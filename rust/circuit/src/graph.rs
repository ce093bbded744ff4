//! The gates of a circuit in the making, each held once.

use abke_wire::{Result, pause};

use crate::nodes::{Nodes, Operands};
use crate::{Bit, Circuit, Gate, Wire};

const NODES_PER_SLICE: usize = 1 << 20;
const NONE: u32 = u32::MAX;
/// An entry of the table is a gate's index under a tag of seven bits of its hash, which spares most probes a look at
/// the gate.
const INDEX_MASK: u32 = (1 << 25) - 1;
const PLAIN: u8 = 1;
const NEGATED: u8 = 2;

/// Finds an equal gate before it makes a new one.
///
/// Most gates are the first to read the newer of their operands, and are found there, in memory that is still warm.
/// Only the rest go into the hash table.
pub(crate) struct Graph {
    first_gate: usize,
    gates: Nodes,
    and_gates: usize,
    table: Vec<u32>,
    table_entries: usize,
}

impl Graph {
    pub fn new(inputs: usize) -> Self {
        Self { first_gate: 1 + inputs, gates: Nodes::default(), and_gates: 0, table: vec![NONE; 64], table_entries: 0 }
    }

    pub fn inputs(&self) -> usize {
        self.first_gate - 1
    }

    /// The AND gates made so far, including those that the output will turn out not to need.
    pub fn and_gates(&self) -> usize {
        self.and_gates
    }

    /// The result of the gate with these operands.
    #[inline]
    pub fn gate(&mut self, operands: Operands) -> Bit {
        let fresh = self.gates.len();
        let newer = operands.0.max(operands.1).node().checked_sub(self.first_gate);
        let index = match newer.and_then(|newer| self.gates.first_reader(newer)) {
            Some(reader) if reader == fresh || self.gates.operands(reader) == operands => reader,
            _ => self.find_or_enter(operands, fresh as u32) as usize,
        };
        if index == fresh {
            self.gates.push(operands);
            self.and_gates += usize::from(operands.is_and());
        }
        Bit::of_node(self.first_gate + index)
    }

    fn find_or_enter(&mut self, operands: Operands, fresh: u32) -> u32 {
        if 4 * self.table_entries >= 3 * self.table.len() {
            self.grow_table();
        }
        let (slot, tag) = self.slot(operands);
        if self.table[slot] == NONE {
            self.table[slot] = tag | fresh;
            self.table_entries += 1;
        }
        self.table[slot] & INDEX_MASK
    }

    /// Enters the gates again in the order they were made, since reading them in the table's order misses the cache.
    fn grow_table(&mut self) {
        let mut is_entered = vec![0u64; self.gates.len().div_ceil(64)];
        for index in self.table.iter().filter(|&&entry| entry != NONE).map(|entry| entry & INDEX_MASK) {
            is_entered[index as usize / 64] |= 1 << (index % 64);
        }
        let length = 2 * core::mem::take(&mut self.table).len();
        self.table = vec![NONE; length];
        for (word, mut bits) in is_entered.into_iter().enumerate() {
            while bits != 0 {
                let index = 64 * word + bits.trailing_zeros() as usize;
                let (slot, tag) = self.slot(self.gates.operands(index));
                self.table[slot] = tag | index as u32;
                bits &= bits - 1;
            }
        }
    }

    /// The place in the table that holds these operands, or the free one where they belong, and their tag.
    ///
    /// It probes by double hashing, since a policy's author could choose gates that pile up under linear probing.
    fn slot(&self, operands: Operands) -> (usize, u32) {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = (u64::from(operands.0.0) << 32 | u64::from(operands.1.0)).wrapping_mul(GOLDEN_RATIO);
        let hash = (mixed ^ mixed >> 32).wrapping_mul(GOLDEN_RATIO);
        let (mask, tag) = (self.table.len() - 1, (mixed >> 32) as u32 & !INDEX_MASK);
        let (mut slot, step) = ((hash >> 38) as usize & mask, (hash >> 12) as usize & mask | 1);
        loop {
            let entry = self.table[slot];
            if entry == NONE
                || entry & !INDEX_MASK == tag && self.gates.operands((entry & INDEX_MASK) as usize) == operands
            {
                return (slot, tag);
            }
            slot = (slot + step) & mask;
        }
    }

    /// Finds what `output`, which is not a constant, depends on.
    pub async fn prune(mut self, output: Bit) -> Pruned {
        self.table = Vec::new();
        let mut uses = vec![0; self.first_gate + self.gates.len()];
        let read = |uses: &mut [u8], bit: Bit| uses[bit.node()] |= if bit.is_negated() { NEGATED } else { PLAIN };
        read(&mut uses, output);
        let (mut live_gates, mut and_gates) = (0, 0);
        for index in (0..self.gates.len()).rev() {
            if uses[self.first_gate + index] != 0 {
                let operands = self.gates.operands(index);
                read(&mut uses, operands.0);
                read(&mut uses, operands.1);
                live_gates += 1;
                and_gates += usize::from(operands.is_and());
            }
            if (index + 1).is_multiple_of(NODES_PER_SLICE) {
                pause().await;
            }
        }
        let inputs = (0..self.inputs()).filter(|index| uses[1 + index] != 0).collect();
        Pruned { graph: self, output, uses, live_gates, and_gates, inputs }
    }
}

/// A graph whose live part is known, so that limits can be checked before a circuit is made of it.
pub(crate) struct Pruned {
    graph: Graph,
    output: Bit,
    /// For each node, whether a live gate or the output reads it [`PLAIN`], [`NEGATED`], both ways or not at all.
    uses: Vec<u8>,
    live_gates: usize,
    pub and_gates: usize,
    /// The indices of the live inputs, ascending.
    pub inputs: Vec<usize>,
}

impl Pruned {
    /// The live gates in the order they were made, and the indices of the live inputs.
    pub async fn into_circuit(self) -> Result<(Circuit, Vec<usize>)> {
        let Self { graph, output, uses, live_gates, inputs, .. } = self;
        let not_gates = uses.iter().filter(|&&used| used & NEGATED != 0).count();
        let gates = Vec::with_capacity(live_gates + not_gates);
        let mut wiring = Wiring { inputs: inputs.len(), gates, wires: vec![NONE; 2 * uses.len()] };
        for (wire, &index) in inputs.iter().enumerate() {
            wiring.wires[Bit::input(index).0 as usize] = wire as Wire;
        }
        for (node, &used) in uses.iter().enumerate().skip(graph.first_gate) {
            if used != 0 {
                let operands = graph.gates.operands(node - graph.first_gate);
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
