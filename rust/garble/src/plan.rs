//! The order in which a circuit's gates are run. It changes no byte of a garbling.
//!
//! AND gates of equal depth are independent, so they go together and fill the hash's lanes. A wire's label lives in
//! a slot that is used again after its last reader, which keeps the labels in the processor's cache.

use core::ops::BitXor;

use abke_circuit::{Circuit, Gate};

use crate::Label;
use crate::hash::KEY_BYTES;

/// How many gates run between two pauses.
const SLICE: usize = 1 << 16;

/// A gate that reads the slots `a` and `b` and writes `out`. `row` counts the AND gates before it in the circuit.
#[derive(Clone, Copy, Default)]
pub struct SlotGate {
    pub a: u32,
    pub b: u32,
    pub out: u32,
    pub row: u32,
}

/// Independent AND gates, then XOR gates in order.
pub struct Step<'a> {
    pub ands: &'a [SlotGate],
    xors: &'a [SlotGate],
    pub ends_slice: bool,
}

impl Step<'_> {
    pub fn run_xors<T: Copy + BitXor<Output = T>>(&self, slots: &mut [T]) {
        for gate in self.xors {
            slots[gate.out as usize] = slots[gate.a as usize] ^ slots[gate.b as usize];
        }
    }
}

/// A circuit, arranged for garbling. Make it once, and keep it.
pub struct Plan {
    inputs: usize,
    and_gates: usize,
    /// The inputs take the first slots, and the constant 1 the next.
    slot_count: usize,
    output_slot: usize,
    gates: Vec<SlotGate>,
    /// Where each step's ANDs start, its XORs start, and it ends.
    steps: Vec<[usize; 3]>,
}

impl Plan {
    /// Arranges a circuit, in time linear in its size.
    pub fn new(circuit: &Circuit) -> Self {
        let (mut gates, starts) = sort_by_depth(circuit);
        let (slot_count, output_slot) = assign_slots(circuit, &mut gates);
        let mut steps = Vec::new();
        for depth in 0..starts.len() / 2 {
            let [ands, xors, end] = [0, 1, 2].map(|offset| starts[2 * depth + offset]);
            let cuts = (ands..end).step_by(SLICE).map(|start| [start, end.min(start + SLICE)]);
            steps.extend(cuts.map(|[start, end]| [start, xors.clamp(start, end), end]));
        }
        Self { inputs: circuit.inputs(), and_gates: circuit.and_gates(), slot_count, output_slot, gates, steps }
    }

    /// The number of input wires.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The length of a garbled circuit.
    pub fn garbled_bytes(&self) -> usize {
        KEY_BYTES + self.and_gates * Label::BYTES
    }

    /// The bytes of memory that this holds.
    pub fn weight(&self) -> usize {
        size_of_val(&*self.gates) + size_of_val(&*self.steps)
    }

    pub(crate) fn output_slot(&self) -> usize {
        self.output_slot
    }

    /// The slots before the first gate runs.
    pub(crate) fn slots<T: Copy>(&self, inputs: impl Iterator<Item = T>, one: T) -> Vec<T> {
        let mut slots = vec![one; self.slot_count];
        slots.iter_mut().zip(inputs).for_each(|(slot, input)| *slot = input);
        slots
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.steps.iter().map(|&[ands, xors, end]| Step {
            ands: &self.gates[ands..xors],
            xors: &self.gates[xors..end],
            ends_slice: ands / SLICE != end / SLICE,
        })
    }
}

/// The gates on wires, where one past the last wire is the constant 1. Also the start of each rank, then the end:
/// the ANDs of depth d have rank 2d, and the XORs that wait for them 2d + 1.
fn sort_by_depth(circuit: &Circuit) -> (Vec<SlotGate>, Vec<usize>) {
    let inputs = circuit.inputs();
    let one = (inputs + circuit.gates().len()) as u32;

    let mut ranks = vec![0_u32; inputs];
    ranks.reserve_exact(circuit.gates().len());
    for gate in circuit.gates() {
        ranks.push(match *gate {
            Gate::And(a, b) => (ranks[a as usize].max(ranks[b as usize]) | 1) + 1,
            Gate::Xor(a, b) => ranks[a as usize].max(ranks[b as usize]) | 1,
            Gate::Not(a) => ranks[a as usize] | 1,
        });
    }

    let ranks = &ranks[inputs..];
    let mut starts = vec![0; ranks.iter().max().map_or(0, |&rank| (rank | 1) as usize + 2)];
    ranks.iter().for_each(|&rank| starts[rank as usize + 1] += 1);
    (1..starts.len()).for_each(|rank| starts[rank] += starts[rank - 1]);

    let mut next = starts.clone();
    let mut sorted = vec![SlotGate::default(); ranks.len()];
    let mut row = 0;
    for ((gate, &rank), out) in circuit.gates().iter().zip(ranks).zip(inputs as u32..) {
        let (a, b) = match *gate {
            Gate::And(a, b) | Gate::Xor(a, b) => (a, b),
            Gate::Not(a) => (a, one),
        };
        sorted[next[rank as usize]] = SlotGate { a, b, out, row };
        next[rank as usize] += 1;
        row += u32::from(matches!(gate, Gate::And(..)));
    }
    (sorted, starts)
}

/// Turns wires into slots, and returns the number of slots and the output's.
///
/// It walks backwards: a wire takes a slot at its last reader, and frees it at its writer.
fn assign_slots(circuit: &Circuit, gates: &mut [SlotGate]) -> (usize, usize) {
    const NONE: u32 = u32::MAX;
    let inputs = circuit.inputs() as u32;
    let mut slot_of: Vec<u32> = (0..inputs).chain(gates.iter().map(|_| NONE)).chain([inputs]).collect();
    let mut slot_count = inputs + 1;
    let mut free = Vec::new();
    let mut slot = |wire: u32, free: &mut Vec<u32>| {
        if slot_of[wire as usize] == NONE {
            slot_of[wire as usize] = free.pop().unwrap_or(slot_count);
            slot_count = slot_count.max(slot_of[wire as usize] + 1);
        }
        slot_of[wire as usize]
    };

    let output_slot = slot(circuit.output(), &mut free);
    for gate in gates.iter_mut().rev() {
        gate.out = slot(gate.out, &mut free);
        free.push(gate.out);
        (gate.a, gate.b) = (slot(gate.a, &mut free), slot(gate.b, &mut free));
    }
    (slot_count as usize, output_slot as usize)
}
