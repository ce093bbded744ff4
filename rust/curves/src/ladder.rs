//! Regular multiplication in any of the three groups: a fixed sequence of doublings and additions, with masked
//! look-ups. An endomorphism that multiplies by λ halves the doublings.

use crate::digits::{Digits, WINDOW};
use crate::simd::Lanes;

/// The multiples that a digit can ask for, the negatives and zero aside.
pub const MULTIPLES: usize = 1 << (WINDOW - 1);

/// A group element, or four of them, written additively.
pub trait Summand: Copy {
    fn neutral() -> Self;
    fn doubled(&self) -> Self;
    fn added(&self, other: &Self) -> Self;
    /// λ times each.
    fn endomorphism(all: &[Self]) -> Vec<Self>;
    /// digit·P in each lane, from P, 2P, …, reading every entry.
    fn look_up(multiples: &[Self], digit: Lanes) -> Self;
}

/// P, 2P, …, 16P.
pub fn multiples<S: Summand>(base: &S) -> Vec<S> {
    let mut multiples = Vec::with_capacity(MULTIPLES);
    multiples.push(*base);
    for factor in 2..=MULTIPLES {
        let next =
            if factor % 2 == 0 { multiples[factor / 2 - 1].doubled() } else { multiples[factor - 2].added(base) };
        multiples.push(next);
    }
    multiples
}

/// One digit of each lane's scalar.
pub fn digit_at(digits: &[&Digits; 4], half: usize, window: usize) -> Lanes {
    Lanes::new(digits.map(|digits| digits.0[half][window].into()))
}

/// Σ kᵢ·Pᵢ by Straus's method, for scalars of `windows` digits a half.
pub fn combine<S: Summand>(terms: &[(S, [&Digits; 4])], windows: usize) -> S {
    let tables: Vec<[Vec<S>; 2]> = terms
        .iter()
        .map(|(base, _)| {
            let plain = multiples(base);
            let mapped = S::endomorphism(&plain);
            [plain, mapped]
        })
        .collect();
    let mut sum = S::neutral();
    for window in (0..windows).rev() {
        for (tables, (_, digits)) in tables.iter().zip(terms) {
            for (half, table) in tables.iter().enumerate() {
                sum = sum.added(&S::look_up(table, digit_at(digits, half, window)));
            }
        }
        if window > 0 {
            sum = (0..WINDOW).fold(sum, |sum, _| sum.doubled());
        }
    }
    sum
}
