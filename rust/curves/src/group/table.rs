//! Multiples of a fixed point of the group, so that multiplying it takes no doubling.
//!
//! A half of a scalar is a sum of one odd multiple of each 32ⁱ. Sums over disjoint sets of windows differ in their lowest
//! set bit, and are far below the order. So they are never zero, equal or opposite, and affine steps can add them.

use subtle::{Choice, ConditionallySelectable};

use super::affine::{Affine, FEWEST_IN_A_STEP};
use super::{Lone, Model, Point, Points};
use crate::digits::Digits;
use crate::field::Ring;
use crate::ladder::{self, MULTIPLES, Selection, Summand, digit_at};
use crate::lanes::{Batch, in_lanes};
use crate::simd::Lanes;

/// Scalars that share their inversions. More would push their terms out of the processor's cache.
const SCALARS_AT_ONCE: usize = 64;

/// The odd multiples of B = 32ⁱ·P, for each window i.
pub struct Table<M: Model> {
    /// The first list holds B to 7B in the lanes of its element i, the second 9B to 15B, and so on.
    quarters: Vec<Vec<Affine<M>>>,
    /// The identity has no affine multiples, so its table holds the generator's.
    is_identity: Choice,
}

impl<M: Model> Table<M> {
    /// The memory of its quarters.
    pub(crate) const BYTES: usize = MULTIPLES / 4 * M::LATTICE.windows * size_of::<Affine<M>>();

    pub(crate) fn new(base: &Point<M>) -> Self {
        let is_identity = base.is_infinity();
        let mut base = Lone::gather(&Point::conditional_select(base, &Point::from_affine(M::GENERATOR), is_identity));
        let (mut firsts, mut steps) = (Vec::new(), Vec::new());
        for _ in 0..M::LATTICE.windows {
            let two = base.doubled();
            let (three, eight) = (two.added(&base), ladder::doubled(two, 2));
            let five = three.added(&two);
            firsts.push(Lone::side_by_side([&base, &three, &five, &five.added(&two)]));
            steps.push(Lone::side_by_side([&eight; 4]));
            base = ladder::doubled(eight, 2);
        }
        let steps = Affine::normalise(&steps);
        let mut quarters = vec![Affine::normalise(&firsts)];
        for index in 1..MULTIPLES / 4 {
            quarters.push(quarters[index - 1].clone());
            Affine::add_each(&mut quarters[index], &steps);
        }
        debug_assert_eq!(quarters.iter().map(Vec::capacity).sum::<usize>() * size_of::<Affine<M>>(), Self::BYTES);
        Self { quarters, is_identity }
    }

    /// kᵢ·bases[bᵢ] for each i, from [`Digits::odd`]. Every look-up reads both tables. With no bits, every product is of
    /// the first base, and only its table is read.
    pub(crate) fn multiply(bases: [&Self; 2], bits: &[Choice], scalars: &[Digits]) -> Vec<Point<M>> {
        debug_assert!(bits.is_empty() || bits.len() == scalars.len());
        let mut products = Vec::with_capacity(scalars.len() + 3);
        for scalars in scalars.chunks(SCALARS_AT_ONCE) {
            let mut terms = Vec::with_capacity(M::LATTICE.windows * 2 * scalars.len().div_ceil(4));
            for window in 0..M::LATTICE.windows {
                for (index, four) in scalars.chunks(4).enumerate() {
                    let bits = bits.get(products.len() + 4 * index..).filter(|bits| !bits.is_empty());
                    let mask = bits.map(|bits| Lanes::new(in_lanes(bits).map(|bit| -i32::from(bit.unwrap_u8()))));
                    for half in 0..2 {
                        terms.push(Self::look_up(bases, mask, window, digit_at(&in_lanes(four), half, window)));
                    }
                }
            }
            for halves in add_rows(terms, 2 * scalars.len().div_ceil(4)).chunks(2) {
                products.extend(halves[0].plus(&Points::endomorphism(&halves[1..])[0]).scatter());
            }
        }
        products.truncate(scalars.len());
        for (index, product) in products.iter_mut().enumerate() {
            let bit = bits.get(index).copied().unwrap_or(0.into());
            let is_identity = Choice::conditional_select(&bases[0].is_identity, &bases[1].is_identity, bit);
            product.conditional_assign(&Point::infinity(), is_identity);
        }
        products
    }

    /// The digit's multiple in each lane: of the second base where `mask` is all ones, and otherwise of the first.
    #[inline(never)]
    fn look_up([first, second]: [&Self; 2], mask: Option<Lanes>, window: usize, digit: Lanes) -> Affine<M> {
        let selection = Selection::of(digit);
        let Some(mask) = mask else {
            let [x, y] = first.entry(window, selection.size);
            return Affine::signed(x, &y, &selection);
        };
        let [x0, y0] = &first.entry(window, selection.size & (mask ^ Lanes::splat(-1)));
        let [x1, y1] = &second.entry(window, selection.size & mask);
        Affine::signed(x0.plus(x1), &y0.plus(y1), &selection)
    }

    /// x and y of (2·size − 1)·B in each lane, or zeros for a size of 0. It reads the whole window, and chooses within
    /// registers.
    #[inline(never)]
    fn entry(&self, window: usize, size: Lanes) -> [M::Batch; 2] {
        let sources = [1, 5, 9, 13].map(|first| size - Lanes::splat(first));
        let [a, b, c, d] = [0, 1, 2, 3].map(|quarter| &self.quarters[quarter][window]);
        [chosen([&a.x, &b.x, &c.x, &d.x], &sources), chosen([&a.y, &b.y, &c.y, &d.y], &sources)]
    }
}

#[inline(never)]
fn chosen<B: Batch>(values: [&B; 4], sources: &[Lanes; 4]) -> B {
    let [i, j, k, l] = *sources;
    B::rearranged(values, |[a, b, c, d]| a.swizzle(i) | b.swizzle(j) | c.swizzle(k) | d.swizzle(l))
}

/// The sum of the rows, each `width` long, by adding the later half of them to the earlier again and again.
///
/// The terms' x start below 10p in size, so sums of up to 46 stay below 46 · 11.5p < 600p.
fn add_rows<M: Model>(mut terms: Vec<Affine<M>>, width: usize) -> Vec<Points<M>> {
    loop {
        let kept = (terms.len() / width).div_ceil(2) * width;
        let (sums, addends) = terms.split_at_mut(kept);
        if addends.len() < FEWEST_IN_A_STEP {
            break;
        }
        Affine::add_each(sums, addends);
        terms.truncate(kept);
    }
    let mut sums: Vec<_> = terms[..width].iter().map(Affine::projective).collect();
    for (index, term) in terms[width..].iter().enumerate() {
        sums[index % width] = sums[index % width].plus(&term.projective());
    }
    sums
}
