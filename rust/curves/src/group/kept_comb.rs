//! The comb of one point, to keep between calls. Any four are put side by side when they are multiplied.

use subtle::{Choice, ConditionallySelectable};

use super::affine::Affine;
use super::multiply::scatter_all;
use super::{Combs, Model, Point, comb};
use crate::digits::Digits;
use crate::ladder::MULTIPLES;
use crate::lanes::{Batch, in_lanes};

/// The 16 sums of one point's teeth.
pub struct KeptComb<M: Model> {
    /// Four sums in the lanes of each.
    quarters: [Affine<M>; MULTIPLES / 4],
    /// The identity has no affine multiples, so its comb holds the generator's.
    is_identity: Choice,
}

impl<M: Model> KeptComb<M> {
    /// A comb for each point, which must be in the group.
    pub(crate) fn of_each(points: &[Point<M>]) -> Vec<Self> {
        if points.is_empty() {
            return Vec::new();
        }
        let finite = |point| Point::conditional_select(point, &Point::from_affine(M::GENERATOR), point.is_infinity());
        let sums = Combs::of_members(&points.iter().map(finite).collect::<Vec<_>>()).sums();
        let mut combs = Vec::with_capacity(points.len());
        for (four, sums) in points.chunks(4).zip(sums.chunks(MULTIPLES)) {
            let quarters: Vec<_> = sums.chunks(4).map(|quarter| transposed(in_lanes(quarter))).collect();
            combs.extend(four.iter().enumerate().map(|(lane, point)| Self {
                quarters: core::array::from_fn(|quarter| quarters[quarter][lane]),
                is_identity: point.is_infinity(),
            }));
        }
        combs
    }

    /// kᵢ·Pᵢ for each i, from [`Digits::combed`].
    pub(crate) fn multiply(combs: &[&Self], scalars: &[Digits]) -> Vec<Point<M>> {
        debug_assert_eq!(combs.len(), scalars.len());
        if combs.is_empty() {
            return Vec::new();
        }
        let mut sums = Vec::with_capacity(MULTIPLES * combs.len().div_ceil(4));
        for four in combs.chunks(4) {
            for quarter in 0..MULTIPLES / 4 {
                sums.extend(transposed(in_lanes(four).map(|comb| &comb.quarters[quarter])));
            }
        }
        let scalars: Vec<_> = scalars.chunks(4).map(in_lanes).collect();
        let mut products = scatter_all(comb::products(&sums, &scalars).into_iter(), combs.len());
        for (product, comb) in products.iter_mut().zip(combs) {
            product.conditional_assign(&Point::infinity(), comb.is_identity);
        }
        products
    }
}

/// See [`Batch::transposed`].
#[inline(never)]
fn transposed<M: Model>(rows: [&Affine<M>; 4]) -> [Affine<M>; 4] {
    let (xs, ys) = (Batch::transposed(rows.map(|row| &row.x)), Batch::transposed(rows.map(|row| &row.y)));
    core::array::from_fn(|lane| Affine { x: xs[lane], y: ys[lane] })
}
