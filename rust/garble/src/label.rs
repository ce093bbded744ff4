//! Wire labels.

use core::ops::BitXor;

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

/// 128 bits that stand for a wire's 0 or its 1.
#[derive(Clone, Copy, Default)]
pub struct Label(u128);

impl Label {
    /// The encoded length.
    pub const BYTES: usize = 16;

    /// The label with these bytes. Any 16 bytes are a valid one.
    pub fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        Self(u128::from_le_bytes(bytes))
    }

    /// The label's bytes.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        self.0.to_le_bytes()
    }

    /// This label if `bit` is set, and zeros if not.
    pub(crate) fn times(self, bit: Choice) -> Self {
        Self::conditional_select(&Self(0), &self, bit)
    }

    /// One of the label's four 32-bit words, which are little-endian because BLAKE3 reads them so.
    pub(crate) fn word(self, index: usize) -> u32 {
        (self.0 >> (32 * index)) as u32
    }

    pub(crate) fn from_words(words: [u32; 4]) -> Self {
        Self(words.iter().rev().fold(0, |high, &word| high << 32 | u128::from(word)))
    }
}

impl BitXor for Label {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl ConditionallySelectable for Label {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        Self(a.0 ^ (u128::from(choice.unwrap_u8()).wrapping_neg() & (a.0 ^ b.0)))
    }
}

impl ConstantTimeEq for Label {
    fn ct_eq(&self, other: &Self) -> Choice {
        let difference = self.0 ^ other.0;
        (difference as u64 | (difference >> 64) as u64).ct_eq(&0)
    }
}

impl zeroize::DefaultIsZeroes for Label {}
