//! Scalars in the forms that multiplications take: k = a + λ·b, with each half in signed digits of five bits.
//! An exponent in GT has four parts in place of the two halves.

use zeroize::{Zeroize, ZeroizeOnDrop};

use crate::Coefficient;
use crate::field::Prime;

/// Bits in a digit.
pub const WINDOW: usize = 5;
/// Digits in a half of a [`Coefficient`].
pub const SHORT: usize = 13;
/// Digits in a half of the longest scalar of any curve.
const MOST_WINDOWS: usize = 46;
/// 32-bit words in that scalar.
const MOST_WORDS: usize = 14;

/// An integer in two's complement, least significant word first. A curve uses as many words as its scalars have.
type Integer = [u32; MOST_WORDS];

/// A short basis of the lists of `N` parts that stand for zero, such as {(a, b) : a + λ·b ≡ 0}. See `build/lattice.rs`.
pub struct Lattice<const N: usize = 2> {
    pub vectors: [LatticeVector<N>; N],
    /// Digits in a part of a scalar. The generator has checked that they hold it.
    pub windows: usize,
}

pub struct LatticeVector<const N: usize> {
    /// When (1, 0, …) is written in this basis, this is the coefficient of this vector, with all its words after the point.
    pub coordinate: &'static [u32],
    /// Its coefficient in each unit vector, modulo 2. The basis has an odd determinant, so there is one.
    pub parities: [u32; N],
    pub entries: [&'static [u32]; N],
}

impl<const N: usize> Lattice<N> {
    /// Stops the build for a curve whose scalars are too long for this file's arrays.
    pub const fn new(vectors: [LatticeVector<N>; N], windows: usize) -> Self {
        assert!(windows <= MOST_WINDOWS && vectors[0].coordinate.len() <= MOST_WORDS);
        Self { vectors, windows }
    }
}

/// The digits of each part, least significant first, each from −16 to 16.
#[derive(Clone, Zeroize, ZeroizeOnDrop)]
pub struct Digits<const N: usize = 2>(pub [[i8; MOST_WINDOWS]; N]);

impl Digits {
    /// Each half in base 32.
    pub fn of_scalar<F: Prime>(scalar: &F, lattice: &Lattice) -> Self {
        Parts::of(scalar, lattice).recode(lattice.windows)
    }

    pub fn of_coefficients(coefficients: &[Coefficient]) -> Vec<Self> {
        coefficients.iter().map(|halves| Parts(halves.0.map(|half| integer(&[half]))).recode(SHORT)).collect()
    }

    /// Each half in base 32 with odd digits, so that none is zero. The digit ±n stands for ±(2n − 1).
    pub fn odd<F: Prime>(scalar: &F, lattice: &Lattice) -> Self {
        Parts::of(scalar, lattice).signs(lattice, [WINDOW, 1])
    }
}

impl<const N: usize> Digits<N> {
    pub const ZERO: Self = Self([[0; MOST_WINDOWS]; N]);

    /// Each part as the columns of a comb whose five teeth are `lattice.windows` bits apart. The digit ±n stands for ±
    /// the sum of the top tooth, of each tooth whose bit is set in n − 1, and of the negatives of the others.
    pub fn combed<F: Prime>(scalar: &F, lattice: &Lattice<N>) -> Self {
        Parts::of(scalar, lattice).signs(lattice, [1, lattice.windows])
    }
}

/// a and b, or the four parts of an exponent.
#[derive(Zeroize, ZeroizeOnDrop)]
struct Parts<const N: usize>([Integer; N]);

impl<const N: usize> Parts<N> {
    /// Splits k by subtracting a nearby lattice point from (k, 0, …), which leaves short parts that stand for k.
    fn of<F: Prime>(scalar: &F, lattice: &Lattice<N>) -> Self {
        let mut k = integer(scalar.into_bigint().as_ref());
        let mut parts = Self([[0; _]; N]);
        parts.0[0] = k;
        for vector in &lattice.vectors {
            let words = vector.coordinate.len();
            parts.subtract(&multiply(&k[..words], vector.coordinate)[words..2 * words], vector);
        }
        k.zeroize();
        parts
    }

    #[inline(never)]
    fn subtract(&mut self, multiple: &[u32], vector: &LatticeVector<N>) {
        for (part, entry) in self.0.iter_mut().zip(vector.entries) {
            let mut borrow = 0;
            for (word, subtrahend) in part[..entry.len()].iter_mut().zip(multiply(multiple, entry)) {
                borrow += i64::from(*word) - i64::from(subtrahend);
                *word = borrow as u32;
                borrow >>= 32;
            }
        }
    }

    fn bit(&self, part: usize, index: usize) -> i8 {
        (self.0[part][index / 32] >> (index % 32) & 1) as i8
    }

    /// Booth's recoding: each window is read as a signed number, plus the bit below it. It needs no case for the sign.
    #[inline(never)]
    fn recode(&self, windows: usize) -> Digits<N> {
        let mut digits = Digits::ZERO;
        for (part, digits) in digits.0.iter_mut().enumerate() {
            let mut below = 0;
            for (window, digit) in digits[..windows].iter_mut().enumerate() {
                let bit = |offset: usize| self.bit(part, window * WINDOW + offset);
                let (low, top) = ((0..WINDOW - 1).map(|offset| bit(offset) << offset).sum::<i8>(), bit(WINDOW - 1));
                *digit = low - (top << (WINDOW - 1)) + core::mem::replace(&mut below, top);
            }
        }
        digits
    }

    /// Makes all parts odd, and writes each as Σ ±2ⁱ. Digit d takes the signs at i = d·`steps[0]` + j·`steps[1]`.
    #[inline(never)]
    fn signs(mut self, lattice: &Lattice<N>, steps: [usize; 2]) -> Digits<N> {
        let evens: [u32; N] = core::array::from_fn(|part| !self.0[part][0] & 1);
        for vector in &lattice.vectors {
            self.subtract(
                &[evens.iter().zip(vector.parities).fold(0, |sum, (even, parity)| sum ^ (even & parity))],
                vector,
            );
        }

        // For an odd h below 2ⁿ in size, the sign of 2ⁱ is + where bit i of (h − 1)/2 + 2ⁿ⁻¹ is set.
        let top = lattice.windows * WINDOW - 1;
        let mut digits = Digits::ZERO;
        for (part, digits) in digits.0.iter_mut().enumerate() {
            for (window, digit) in digits[..lattice.windows].iter_mut().enumerate() {
                let is_plus = |tooth: usize| {
                    let index = window * steps[0] + tooth * steps[1];
                    self.bit(part, index + 1) ^ i8::from(index == top)
                };
                // With the top sign −, the four others less 16 are the digit. With it +, they count from 1.
                let low: i8 = (0..WINDOW - 1).map(|tooth| is_plus(tooth) << tooth).sum();
                *digit = low - 16 + 17 * is_plus(WINDOW - 1);
            }
        }
        digits
    }
}

fn integer(words: &[u64]) -> Integer {
    core::array::from_fn(|index| words.get(index / 2).map_or(0, |word| (word >> (index % 2 * 32)) as u32))
}

#[inline(never)]
fn multiply(a: &[u32], b: &[u32]) -> [u32; 2 * MOST_WORDS] {
    let mut product = [0; _];
    for (i, &a) in a.iter().enumerate() {
        let mut carry = 0;
        for (word, &b) in product[i..].iter_mut().zip(b) {
            carry += u64::from(*word) + u64::from(a) * u64::from(b);
            *word = carry as u32;
            carry >>= 32;
        }
        product[i + b.len()] = carry as u32;
    }
    product
}
