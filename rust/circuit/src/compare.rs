//! Comparison of integers.

use num_bigint::BigInt;

use crate::{Bit, Builder, Integer, Sum};

impl Integer {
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
