//! Exact integers on wires.

use num_bigint::BigInt;

use crate::Bit;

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
}

/// The value of `bits` with every bit set that is not always 0.
pub(crate) fn largest(bits: &[Bit]) -> BigInt {
    let mut value = BigInt::ZERO;
    for (index, _) in bits.iter().enumerate().rev().filter(|(_, bit)| **bit != Bit::FALSE) {
        value.set_bit(index as u64, true);
    }
    value
}
