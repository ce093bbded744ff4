//! The values that a circuit in the making computes with.

use core::ops::Not;

/// A constant, an input or a gate's result, perhaps negated: twice its node's number, plus one if negated.
///
/// Node 0 is false, the inputs come next, and then the gates in the order they were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bit(pub(crate) u32);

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

    pub(crate) fn of_node(node: usize) -> Self {
        Self(2 * node as u32)
    }

    pub(crate) fn node(self) -> usize {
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
