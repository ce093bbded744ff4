//! Exact integers on wires, and their comparison.

use num_bigint::BigInt;

use crate::{Bit, Builder, Sum};

/// The number `offset + Σ bits[i]·2ⁱ`, where the sum is known to be at most `span`.
///
/// With the sign in a public offset nothing wraps, no bit is sign-extended, and adding a constant takes no gate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Integer {
    pub(crate) bits: Vec<Bit>,
    pub(crate) offset: BigInt,
    pub(crate) span: BigInt,
}

impl Integer {
    /// A public number.
    pub fn constant(value: BigInt) -> Self {
        Self { bits: Vec::new(), offset: value, span: BigInt::ZERO }
    }

    /// The number with these bits, lowest first.
    pub fn unsigned(bits: Vec<Bit>) -> Self {
        Self { span: largest(&bits), bits, offset: BigInt::ZERO }
    }

    /// A number from `min` to `max`, whose bits hold how far above `min` it is.
    pub fn in_range(bits: Vec<Bit>, min: BigInt, max: &BigInt) -> Self {
        Self { bits, span: max - &min, offset: min }
    }

    /// Whether `self ≥ other`, with one AND a bit: the carry out of `self + ¬other + 1`.
    pub fn at_least(&self, other: &Self, builder: &mut Builder) -> Bit {
        if self.offset >= other.max() {
            return Bit::TRUE;
        }
        if self.max() < other.offset {
            return Bit::FALSE;
        }
        self.paired_with(other, builder).into_iter().fold(Bit::TRUE, |carry, (a, b)| builder.majority(a, !b, carry))
    }

    /// Whether `self = other`.
    pub fn equals(&self, other: &Self, builder: &mut Builder) -> Bit {
        if self.offset > other.max() || self.max() < other.offset {
            return Bit::FALSE;
        }
        let matches = self.paired_with(other, builder).into_iter().map(|(a, b)| !builder.xor(a, b)).collect();
        builder.all(matches)
    }

    fn max(&self) -> BigInt {
        &self.offset + &self.span
    }

    /// The bits of both numbers, counted from the lower of their offsets.
    fn paired_with(&self, other: &Self, builder: &mut Builder) -> Vec<(Bit, Bit)> {
        let base = (&self.offset).min(&other.offset);
        let (left, right) = (self.bits_above(base, builder), other.bits_above(base, builder));
        let bit = |bits: &[Bit], index| bits.get(index).copied().unwrap_or(Bit::FALSE);
        (0..left.len().max(right.len())).map(|index| (bit(&left, index), bit(&right, index))).collect()
    }

    fn bits_above(&self, base: &BigInt, builder: &mut Builder) -> Vec<Bit> {
        if self.offset == *base {
            return self.bits.clone();
        }
        let excess = &self.offset - base;
        let bits = (0..excess.bits()).map(|index| excess.bit(index).into()).collect();
        if self.bits.is_empty() {
            return bits;
        }
        let mut sum = Sum::default();
        sum.add(self, builder);
        sum.add(&Self { bits, offset: BigInt::ZERO, span: excess }, builder);
        sum.finish(builder).bits
    }
}

/// The value of `bits` with every bit set that is not always 0.
pub(crate) fn largest(bits: &[Bit]) -> BigInt {
    let mut value = BigInt::ZERO;
    for (index, _) in bits.iter().enumerate().rev().filter(|(_, bit)| **bit != Bit::FALSE) {
        value.set_bit(index as u64, true);
    }
    value
}
