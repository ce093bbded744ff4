//! Regular multiplication in G1 and G2: a fixed sequence of doublings and additions, with masked
//! look-ups. An endomorphism that multiplies by λ halves the doublings.

use crate::digits::{Digits, WINDOW};
use crate::simd::Lanes;

/// The entries of a table, P to 16P. A digit of zero needs no entry, and a negative digit negates one.
pub const MULTIPLES: usize = 1 << (WINDOW - 1);

/// A group element, or four of them, written additively.
pub trait Summand: Copy {
    fn neutral() -> Self;
    fn doubled(&self) -> Self;
    fn added(&self, other: &Self) -> Self;
    /// Multiplies each element by λ, which costs far less than a ladder.
    fn endomorphism(all: &[Self]) -> Vec<Self>;
    /// digit·P in each lane, from P, 2P, …, reading every entry.
    fn look_up(multiples: &[Self], digit: Lanes) -> Self;
}

/// A digit in each lane, taken apart into its size and two masks. A mask is all ones where its name holds.
pub struct Selection {
    pub size: Lanes,
    pub is_zero: Lanes,
    pub is_negative: Lanes,
}

impl Selection {
    #[inline(always)]
    pub fn of(digit: Lanes) -> Self {
        let is_negative = digit >> 31;
        Self { size: (digit ^ is_negative) - is_negative, is_zero: digit.equals(Lanes::splat(0)), is_negative }
    }

    /// A mask for each size from 1 to 16, which is all ones in the lanes whose digit has that size.
    #[inline(always)]
    pub fn masks(&self) -> [Lanes; MULTIPLES] {
        core::array::from_fn(|index| self.size.equals(Lanes::splat(index as i32 + 1)))
    }
}

/// P, 2P, …, 16P.
fn multiples<S: Summand>(base: &S) -> Vec<S> {
    let mut multiples = Vec::with_capacity(MULTIPLES);
    multiples.push(*base);
    for factor in 2..=MULTIPLES {
        let next =
            if factor % 2 == 0 { multiples[factor / 2 - 1].doubled() } else { multiples[factor - 2].added(base) };
        multiples.push(next);
    }
    multiples
}

/// The multiples of P and of λ·P, one table for each half of a scalar.
struct Tables<S>([Vec<S>; 2]);

impl<S: Summand> Tables<S> {
    fn new(base: &S) -> Self {
        let plain = multiples(base);
        let mapped = S::endomorphism(&plain);
        Self([plain, mapped])
    }
}

/// One term of a sum: the tables of a base, and each lane's scalar.
struct Term<'a, S> {
    tables: &'a Tables<S>,
    digits: [&'a Digits; 4],
}

/// One digit of each lane's scalar.
pub fn digit_at(digits: &[&Digits; 4], half: usize, window: usize) -> Lanes {
    Lanes::new(digits.map(|digits| digits.0[half][window].into()))
}

/// The sum of the terms by Straus's method, taking `windows` digits of each half.
fn climb<S: Summand>(terms: &[Term<S>], windows: usize) -> S {
    let mut sum = S::neutral();
    for window in (0..windows).rev() {
        for Term { tables, digits } in terms {
            for (half, table) in tables.0.iter().enumerate() {
                sum = sum.added(&S::look_up(table, digit_at(digits, half, window)));
            }
        }
        if window > 0 {
            sum = doubled(sum, WINDOW);
        }
    }
    sum
}

/// 2ⁿ·P.
pub fn doubled<S: Summand>(base: S, times: usize) -> S {
    (0..times).fold(base, |multiple, _| multiple.doubled())
}

/// Double and add, for a public factor that is not zero.
pub fn times_public<S: Summand>(base: &S, factor: u128) -> S {
    let step = |sum: S, bit| if factor >> bit & 1 == 1 { sum.doubled().added(base) } else { sum.doubled() };
    (0..factor.ilog2()).rev().fold(*base, step)
}

/// Σ kᵢ·Pᵢ, where each half of a scalar has `windows` digits.
pub fn combine<S: Summand>(terms: &[(S, [&Digits; 4])], windows: usize) -> S {
    let tables: Vec<Tables<S>> = terms.iter().map(|(base, _)| Tables::new(base)).collect();
    let terms = tables.iter().zip(terms).map(|(tables, &(_, digits))| Term { tables, digits });
    climb(&terms.collect::<Vec<_>>(), windows)
}
