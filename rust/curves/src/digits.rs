//! Scalars in the form that the ladder takes: k = a + λ·b, each half in signed base-32 digits.

use zeroize::{Zeroize, ZeroizeOnDrop};

use crate::Coefficient;
use crate::field::Prime;

/// Bits in a digit.
pub const WINDOW: usize = 5;
/// Digits in a half of a full scalar, which has at most 130 signed bits.
pub const FULL: usize = 26;
/// Digits in a half of a [`Coefficient`].
pub const SHORT: usize = 13;

/// A 256-bit integer in two's complement, least significant word first.
type Integer = [u32; 8];

/// A short basis of {(a, b) : a + λ·b ≡ 0}, from `build/lattice.rs`.
pub struct Lattice(pub [LatticeVector; 2]);

pub struct LatticeVector {
    /// When (1, 0) is written in this basis, this is the coefficient of this vector, times 2²⁵⁶.
    pub coordinate: Integer,
    pub entries: [Integer; 2],
}

/// The digits of a and b, least significant first, each from −16 to 16.
#[derive(Clone, Default, Zeroize, ZeroizeOnDrop)]
pub struct Digits(pub [[i8; FULL]; 2]);

impl Digits {
    /// Splits k by subtracting a nearby lattice point from (k, 0). That leaves a + λ·b ≡ k, with each of a and b within
    /// 130 signed bits.
    pub fn of_scalar<F: Prime>(scalar: &F, lattice: &Lattice) -> Self {
        let mut k = words_to_integer(scalar.into_bigint().as_ref());
        let mut halves = [k, [0; 8]];
        for vector in &lattice.0 {
            let [_, multiple] = multiply(&k, &vector.coordinate);
            for (half, entry) in halves.iter_mut().zip(&vector.entries) {
                subtract(half, &multiply(&multiple, entry)[0]);
            }
        }
        let digits = Self(halves.each_ref().map(recode));
        k.zeroize();
        halves.zeroize();
        digits
    }

    pub fn of_coefficients(coefficients: &[Coefficient]) -> Vec<Self> {
        coefficients.iter().map(|halves| Self(halves.0.map(|half| recode(&words_to_integer(&[half]))))).collect()
    }
}

fn words_to_integer(words: &[u64]) -> Integer {
    core::array::from_fn(|index| words.get(index / 2).map_or(0, |word| (word >> (index % 2 * 32)) as u32))
}

/// The low and high halves of the product.
fn multiply(a: &Integer, b: &Integer) -> [Integer; 2] {
    let mut halves = [[0; 8]; 2];
    let product = halves.as_flattened_mut();
    for (i, &a) in a.iter().enumerate() {
        let mut carry = 0;
        for (j, &b) in b.iter().enumerate() {
            carry += u64::from(product[i + j]) + u64::from(a) * u64::from(b);
            product[i + j] = carry as u32;
            carry >>= 32;
        }
        product[i + 8] = carry as u32;
    }
    halves
}

fn subtract(a: &mut Integer, b: &Integer) {
    let mut borrow = 0;
    for (a, &b) in a.iter_mut().zip(b) {
        borrow += i64::from(*a) - i64::from(b);
        *a = borrow as u32;
        borrow >>= 32;
    }
}

/// Booth's recoding: each window is read as a signed number, plus the bit below it. It needs no case for the sign.
fn recode(half: &Integer) -> [i8; FULL] {
    let bit = |index: usize| (half[index / 32] >> (index % 32) & 1) as i8;
    core::array::from_fn(|window| {
        let start = window * WINDOW;
        let low_bits: i8 = (0..WINDOW - 1).map(|offset| bit(start + offset) << offset).sum();
        low_bits - (bit(start + WINDOW - 1) << (WINDOW - 1)) + start.checked_sub(1).map_or(0, bit)
    })
}
