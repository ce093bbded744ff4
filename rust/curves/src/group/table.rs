//! Multiples of a fixed point, so that multiplying it takes no doubling.

use subtle::Choice;

use super::multiply::scatter_all;
use super::{Lone, Model, Point, Points};
use crate::digits::{Digits, FULL};
use crate::ladder::{self, MULTIPLES, Selection, Summand, digit_at};
use crate::lanes::{Batch, in_lanes};
use crate::simd::Lanes;

/// The multiples of one point B. The first element holds B to 4B in its lanes, the second 5B to 8B, and so on.
type Window<M> = [Points<M>; MULTIPLES / 4];

/// A window for each B = 32ⁱ·P.
pub struct Table<M: Model>(Vec<Window<M>>);

impl<M: Model> Table<M> {
    pub(crate) fn new(base: &Point<M>) -> Self {
        let mut base = Lone::gather(base);
        let windows = (0..FULL).map(|_| {
            let double = base.doubled();
            let quadruple = double.doubled();
            let first = Lone::side_by_side([&base, &double, &double.added(&base), &quadruple]);
            let step = Lone::side_by_side([&quadruple; 4]);
            base = ladder::doubled(quadruple, 3);
            let mut window = [first; _];
            (1..window.len()).for_each(|index| window[index] = window[index - 1].plus(&step));
            window
        });
        Self(windows.collect())
    }

    pub(crate) fn multiply(&self, scalars: &[Digits]) -> Vec<Point<M>> {
        let products = scalars.chunks(4).map(|chunk| add_windows(chunk, |window, size| entry(&self.0[window], size)));
        scatter_all(products, scalars.len())
    }

    /// kᵢ·bases[bᵢ] for each i. Every look-up reads both tables.
    pub(crate) fn multiply_either([first, second]: [&Self; 2], bits: &[Choice], scalars: &[Digits]) -> Vec<Point<M>> {
        debug_assert_eq!(bits.len(), scalars.len());
        let products = bits.chunks(4).zip(scalars.chunks(4)).map(|(bits, chunk)| {
            let mask = Lanes::new(in_lanes(bits).map(|bit| -i32::from(bit.unwrap_u8())));
            add_windows(chunk, |window, size| {
                entry(&first.0[window], size).or_else(&entry(&second.0[window], size), mask)
            })
        });
        scatter_all(products, scalars.len())
    }
}

/// size·B in each lane, or zeros for a size of 0. It reads the whole window, and chooses within registers.
#[inline(never)]
fn entry<M: Model>(window: &Window<M>, size: Lanes) -> Points<M> {
    let sources = [1, 5, 9, 13].map(|first| size - Lanes::splat(first));
    let choose = |coordinates: [&M::Batch; 4]| chosen(coordinates, &sources);
    let points = window.each_ref();
    Points::new(choose(points.map(|p| &p.x)), choose(points.map(|p| &p.y)), choose(points.map(|p| &p.z)))
}

#[inline(never)]
fn chosen<B: Batch>(values: [&B; 4], sources: &[Lanes; 4]) -> B {
    let [i, j, k, l] = *sources;
    B::rearranged(values, |[a, b, c, d]| a.swizzle(i) | b.swizzle(j) | c.swizzle(k) | d.swizzle(l))
}

/// Finds k·P as a·P + λ·(b·P), for the halves a and b of k. Each product is the sum of one entry from each window.
fn add_windows<M: Model>(scalars: &[Digits], entry: impl Fn(usize, Lanes) -> Points<M>) -> Points<M> {
    let digits = in_lanes(scalars);
    let half = |half: usize| {
        let term = |window: usize| {
            let selection = Selection::of(digit_at(&digits, half, window));
            entry(window, selection.size).signed(&selection)
        };
        (1..FULL).fold(term(0), |sum, window| sum.plus(&term(window)))
    };
    half(0).plus(&Points::endomorphism(&[half(1)])[0])
}
