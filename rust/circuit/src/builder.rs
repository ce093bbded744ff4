//! Makes gates, folding constants as it goes.

use abke_wire::limits::{AND_GATES, GATES, LOGIN_INPUT_BITS};
use abke_wire::{Code, Result, pause};

use crate::graph::Graph;
use crate::nodes::Operands;
use crate::{Bit, Circuit};

const GATES_PER_SLICE: usize = 400_000;

/// Dead gates are known only at the end. Building stops early once the AND limit is passed by this many.
const SPARE_AND_GATES: usize = 100_000;

/// Builds circuits over one set of inputs, one after another, under one set of limits.
pub struct Builder {
    graph: Graph,
    /// Gates asked for, before folding and sharing.
    requests: usize,
    next_pause: usize,
    finished_and_gates: usize,
    finished_inputs: usize,
}

impl Builder {
    /// A builder whose gates may read [`Bit::input`] of `0..inputs`.
    pub fn new(inputs: usize) -> Self {
        Self {
            graph: Graph::new(inputs),
            requests: 0,
            next_pause: GATES_PER_SLICE,
            finished_and_gates: 0,
            finished_inputs: 0,
        }
    }

    /// a ∧ b.
    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        self.requests += 1;
        let (low, high) = (a.min(b), a.max(b));
        if low == Bit::FALSE || low == !high {
            Bit::FALSE
        } else if low == Bit::TRUE || low == high {
            high
        } else {
            self.graph.gate(Operands(low, high))
        }
    }

    /// a ⊕ b. Negations move to the result, so that all four forms share one gate.
    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        self.requests += 1;
        let (low, high) = (a.min(b).without_negation(), a.max(b).without_negation());
        let plain = if low == high {
            Bit::FALSE
        } else if low == Bit::FALSE {
            high
        } else {
            self.graph.gate(Operands(high, low))
        };
        plain.negated_if(a.is_negated() != b.is_negated())
    }

    /// a ∨ b.
    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    /// `one` if `choice` is set, else `zero`, with one AND.
    pub fn select(&mut self, choice: Bit, zero: Bit, one: Bit) -> Bit {
        match (zero, one) {
            (Bit::FALSE, _) => self.and(choice, one),
            (Bit::TRUE, _) => self.or(!choice, one),
            (_, Bit::FALSE) => self.and(!choice, zero),
            (_, Bit::TRUE) => self.or(choice, zero),
            _ => {
                let difference = self.xor(zero, one);
                let change = self.and(choice, difference);
                self.xor(zero, change)
            }
        }
    }

    /// Whether two of the three are set, with one AND: a ⊕ ((a ⊕ c) ∧ (a ⊕ b)).
    pub fn majority(&mut self, a: Bit, b: Bit, c: Bit) -> Bit {
        match [(a, b, c), (b, a, c), (c, a, b)].into_iter().find(|(first, ..)| first.is_constant()) {
            Some((Bit::FALSE, x, y)) => self.and(x, y),
            Some((_, x, y)) => self.or(x, y),
            None => {
                let (c_differs, b_differs) = (self.xor(a, c), self.xor(a, b));
                let outvoted = self.and(c_differs, b_differs);
                self.xor(a, outvoted)
            }
        }
    }

    /// Whether every bit is set. Sorted and paired off as a balanced tree, similar lists share most of their gates.
    pub fn all(&mut self, mut bits: Vec<Bit>) -> Bit {
        bits.sort_unstable();
        bits.dedup();
        bits.retain(|&bit| bit != Bit::TRUE);
        if bits.first() == Some(&Bit::FALSE) || bits.windows(2).any(|pair| pair[0] == !pair[1]) {
            return Bit::FALSE;
        }
        while bits.len() > 1 {
            bits = bits.chunks(2).map(|pair| if let &[a, b] = pair { self.and(a, b) } else { pair[0] }).collect();
        }
        bits.pop().unwrap_or(Bit::TRUE)
    }

    /// Whether some bit is set.
    pub fn any(&mut self, bits: Vec<Bit>) -> Bit {
        !self.all(bits.into_iter().map(|bit| !bit).collect())
    }

    /// Enforces the limits, and pauses when a slice of work is done. Call it every few thousand gates.
    pub async fn checkpoint(&mut self) -> Result<()> {
        GATES.check(self.requests)?;
        AND_GATES.check((self.finished_and_gates + self.graph.and_gates()).saturating_sub(SPARE_AND_GATES))?;
        if self.requests >= self.next_pause {
            self.next_pause = self.requests + GATES_PER_SLICE;
            pause().await;
        }
        Ok(())
    }

    /// The circuit for `output` with no dead gate, and the indices of the inputs that it still reads, ascending.
    ///
    /// The next circuit starts afresh: bits made so far mean nothing in it.
    pub async fn finish(&mut self, output: Bit) -> Result<(Circuit, Vec<usize>)> {
        self.checkpoint().await?;
        if output.is_constant() {
            return Err(Code::Internal.error("A circuit's output cannot be a constant"));
        }
        let fresh = Graph::new(self.graph.inputs());
        let pruned = core::mem::replace(&mut self.graph, fresh).prune(output).await;
        self.finished_and_gates += pruned.and_gates;
        AND_GATES.check(self.finished_and_gates)?;
        self.finished_inputs += pruned.inputs.len();
        LOGIN_INPUT_BITS.check(self.finished_inputs)?;
        pruned.into_circuit().await
    }

    /// Forgets the gates made since the last circuit.
    pub fn discard(&mut self) {
        self.graph = Graph::new(self.graph.inputs());
    }
}
