//! Secret powers in GT, by a comb (Lim and Lee, 1994).
//!
//! Frobenius raises an element of GT to the power p at little cost. So an exponent is split into four short parts, as
//! k₀ + k₁·p + k₂·p² + k₃·p³ (Galbraith and Scott, 2008), and they share their squarings.

use super::target::Gt;
use super::{Engine, Spread};
use crate::digits::{Digits, WINDOW};
use crate::group::Model;
use crate::ladder::{MULTIPLES, Selection};
use crate::simd::Lanes;

/// The 16 products of an element's five teeth, as [`Digits::combed`] numbers them, and then those to the powers p, p²
/// and p³.
pub struct GtComb<E: Engine>(Vec<Spread<E>>);

impl<E: Engine> GtComb<E> {
    /// The memory of its entries.
    pub const BYTES: usize = 4 * MULTIPLES * size_of::<Spread<E>>();
    /// How many of [`Spread::squares`] it takes to reach the last tooth.
    pub const SQUARES: usize = (WINDOW - 1) * E::TARGET_LATTICE.windows + 1;

    pub(crate) fn new(base: &Gt<E>) -> Self {
        Self::from_squares(&Spread::gather(&base.0).squares(Self::SQUARES))
    }

    /// From at least [`Self::SQUARES`] squares of an element of GT.
    pub(crate) fn from_squares(squares: &[Spread<E>]) -> Self {
        let spacing = E::TARGET_LATTICE.windows;
        let lower_teeth = (0..WINDOW - 1).map(|tooth| tooth * spacing);
        let mut entries = Vec::with_capacity(4 * MULTIPLES);
        entries.push(lower_teeth.clone().fold(squares[Self::SQUARES - 1], |product, at| product.over(&squares[at])));
        // To turn a tooth from a divisor into a factor is to multiply by its square.
        for at in lower_teeth {
            (0..entries.len()).for_each(|index| entries.push(entries[index].times(&squares[at + 1])));
        }
        let frobenius = Spread::frobenius_map(1);
        (0..3 * MULTIPLES).for_each(|index| entries.push(frobenius(&entries[index])));
        debug_assert_eq!(entries.capacity() * size_of::<Spread<E>>(), Self::BYTES);
        Self(entries)
    }

    pub(crate) fn power(&self, exponent: &<E::G1Model as Model>::Order) -> Gt<E> {
        let digits = Digits::combed(exponent, &E::TARGET_LATTICE);
        let mut power: Option<Spread<E>> = None;
        for column in (0..E::TARGET_LATTICE.windows).rev() {
            power = power.map(|power| power.cyclotomic_square());
            for (entries, digits) in self.0.chunks(MULTIPLES).zip(&digits.0) {
                let factor = look_up(entries, digits[column]);
                power = Some(power.map_or(factor, |power| power.times(&factor)));
            }
        }
        Gt(power.unwrap_or_else(Spread::one).scatter())
    }
}

/// The entry that a digit stands for, or its inverse. It reads all of them.
#[inline(never)]
fn look_up<E: Engine>(entries: &[Spread<E>], digit: i8) -> Spread<E> {
    let selection @ Selection { is_negative, .. } = Selection::of(Lanes::splat(digit.into()));
    let entry = Spread::pick(&selection.masks(), |index| &entries[index]);
    let inverse = entry.conjugate();
    Spread::pick(&[is_negative ^ Lanes::splat(-1), is_negative], |index| [&entry, &inverse][index])
}
