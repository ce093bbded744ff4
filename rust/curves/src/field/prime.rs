//! Bytes, masks and raw words of a prime field's elements.

use ark_ff::{BigInt, Fp, MontConfig, PrimeField};
use subtle::{Choice, ConstantTimeEq};

use super::{Fast, FastFp, Ring, WordKernels, words};

/// A prime field on our kernels.
pub trait Prime: PrimeField + Ring {
    const BYTES: usize;

    /// The generated code for this modulus.
    type Kernels;

    /// The Montgomery form, least significant word first.
    fn words(&self) -> &[u64];

    /// Hands `fill` words of zero, in which it writes a Montgomery form below 3p. The result is reduced to below p.
    fn from_words(fill: impl FnOnce(&mut [u64])) -> Self;

    /// Takes `other` where `choice` is set.
    fn assign_if(&mut self, other: &Self, choice: Choice);

    /// Whether this is above (p − 1)/2.
    fn is_high(&self) -> Choice;

    fn same_as(&self, other: &Self) -> Choice {
        self.words().iter().zip(other.words()).fold(0, |any, (a, b)| any | (a ^ b)).ct_eq(&0)
    }

    /// Writes the element as a big-endian integer. `bytes` must be able to hold p, and be at most [`Self::BYTES`].
    fn write(&self, bytes: &mut [u8]) {
        for (chunk, word) in bytes.rchunks_mut(8).zip(self.into_bigint().as_ref()) {
            chunk.copy_from_slice(&word.to_be_bytes()[8 - chunk.len()..]);
        }
    }

    /// Reads a big-endian integer of at most [`Self::BYTES`], and refuses it unless it is below p.
    fn read(bytes: &[u8]) -> Option<Self> {
        let mut integer = Self::BigInt::default();
        for (word, chunk) in integer.as_mut().iter_mut().zip(bytes.rchunks(8)) {
            *word = chunk.iter().fold(0, |high, &byte| high << 8 | u64::from(byte));
        }
        Self::from_bigint(integer)
    }

    /// Reads a big-endian integer of any length, and reduces it modulo p.
    fn read_wide(bytes: &[u8]) -> Self {
        let shift = Self::from(u128::MAX) + Self::ONE;
        bytes.rchunks(16).rev().fold(Self::ZERO, |high, chunk| high * shift + Self::read(chunk).unwrap_or_default())
    }
}

impl<Stock: MontConfig<N>, K: WordKernels<N>, const N: usize> Prime for FastFp<Stock, K, N>
where
    Fast<Stock, K>: MontConfig<N>,
{
    const BYTES: usize = 8 * N;

    type Kernels = K;

    fn words(&self) -> &[u64] {
        &self.0.0
    }

    fn from_words(fill: impl FnOnce(&mut [u64])) -> Self {
        let mut value = [0; N];
        fill(&mut value);
        let modulus = &Stock::MODULUS.0;
        Fp::new_unchecked(BigInt(words::reduce_once(&words::reduce_once(&value, modulus), modulus)))
    }

    fn assign_if(&mut self, other: &Self, choice: Choice) {
        self.0.0 = words::select(u64::from(choice.unwrap_u8()).wrapping_neg(), &other.0.0, &self.0.0);
    }

    fn is_high(&self) -> Choice {
        let (_, is_above) = words::sub(&Self::MODULUS_MINUS_ONE_DIV_TWO.0, &self.into_bigint().0);
        Choice::from(is_above as u8 & 1)
    }
}
