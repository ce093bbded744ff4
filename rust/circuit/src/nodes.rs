//! Compact storage for the gates of a circuit in the making.
//!
//! Only building shows whether a policy passes a limit, since equal gates are shared. So the size of a node here
//! decides what a refusal costs.

use crate::Bit;

/// A bit is twice its node's number, and the limit on gates keeps the nodes far below 2²⁵.
const OPERAND_BITS: u32 = 26;
const OPERAND_MASK: u64 = (1 << OPERAND_BITS) - 1;
/// The bits that two operands leave of a word say how far ahead the node's first reader is, or 0 if none is noted.
const MAX_READER_DISTANCE: usize = (1 << (u64::BITS - 2 * OPERAND_BITS)) - 1;
const NODES_PER_BLOCK: usize = 1 << 16;

const _: () = assert!(2 * abke_wire::limits::GATES.max < 1 << (OPERAND_BITS - 1));

/// What a gate reads. The order gives its kind: ascending for AND, descending for XOR.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Operands(pub Bit, pub Bit);

impl Operands {
    pub fn is_and(self) -> bool {
        self.0 < self.1
    }
}

/// A list of gates, at eight bytes each. It grows by blocks, since a vector that doubles needs thrice its size to do so.
#[derive(Default)]
pub(crate) struct Nodes {
    blocks: Vec<Vec<u64>>,
    len: usize,
}

impl Nodes {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn push(&mut self, Operands(a, b): Operands) {
        if self.len.is_multiple_of(NODES_PER_BLOCK) {
            // Most circuits are small, so the first block starts empty.
            self.blocks.push(Vec::with_capacity(self.len.min(NODES_PER_BLOCK)));
        }
        self.blocks[self.len / NODES_PER_BLOCK].push(u64::from(a.0) | u64::from(b.0) << OPERAND_BITS);
        self.len += 1;
    }

    #[inline]
    pub fn operands(&self, index: usize) -> Operands {
        let word = self.blocks[index / NODES_PER_BLOCK][index % NODES_PER_BLOCK];
        Operands(Bit((word & OPERAND_MASK) as u32), Bit((word >> OPERAND_BITS & OPERAND_MASK) as u32))
    }

    /// The first gate whose newer operand is the gate at `index`. If there has been none, that is the next to be
    /// pushed. `None` means that it is too far ahead to note.
    #[inline]
    pub fn first_reader(&mut self, index: usize) -> Option<usize> {
        let word = &mut self.blocks[index / NODES_PER_BLOCK][index % NODES_PER_BLOCK];
        match (*word >> (2 * OPERAND_BITS)) as usize {
            0 if self.len - index > MAX_READER_DISTANCE => None,
            0 => {
                *word |= ((self.len - index) as u64) << (2 * OPERAND_BITS);
                Some(self.len)
            }
            distance => Some(index + distance),
        }
    }
}
