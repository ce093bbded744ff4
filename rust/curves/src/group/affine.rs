//! Points as (x, y), four to a value. A step over many of them shares one inversion, and then costs half as much as
//! under the complete formulas.
//!
//! These formulas fail on the identity and on a sum of equal or opposite points, and one failure would spoil the whole
//! step. So each caller takes points of prime order only, and shows why its multiples of them never meet such a case.

use super::{Model, Points};
use crate::field::Ring;
use crate::ladder::Selection;
use crate::lanes::{Batch, invert_lanes};

/// With fewer sums than this in a step, its inversion costs more than the complete formulas would.
pub const FEWEST_IN_A_STEP: usize = 4;

/// Four points. A sum's x is up to the size of its operands' together, and its y that of the first, each plus 1.5p.
#[derive(Clone, Copy)]
pub struct Affine<M: Model> {
    pub x: M::Batch,
    pub y: M::Batch,
}

impl<M: Model> Affine<M> {
    #[inline(never)]
    pub fn normalise(points: &[Points<M>]) -> Vec<Self> {
        let inverses = invert_lanes(&points.iter().map(|points| points.z).collect::<Vec<_>>());
        points.iter().zip(&inverses).map(|(p, inverse)| Self { x: p.x.times(inverse), y: p.y.times(inverse) }).collect()
    }

    #[inline(never)]
    pub fn projective(&self) -> Points<M> {
        Points::new(self.x.shrunk(), self.y.shrunk(), Ring::unit())
    }

    /// Negates the lanes whose digit is negative.
    #[inline(always)]
    pub fn signed(x: M::Batch, y: &M::Batch, &Selection { is_negative, .. }: &Selection) -> Self {
        Self { x, y: y.permuted(|limb| (limb ^ is_negative) - is_negative) }
    }

    /// Adds each addend to the sum at its place.
    #[inline(never)]
    pub fn add_each(sums: &mut [Self], addends: &[Self]) {
        let runs: Vec<_> = sums.iter().zip(addends).map(|(sum, addend)| addend.x.minus(&sum.x)).collect();
        for ((sum, addend), inverse) in sums.iter_mut().zip(addends).zip(&invert_lanes(&runs)) {
            let slope = addend.y.minus(&sum.y).times(inverse);
            let x = slope.squared().minus(&sum.x).minus(&addend.x);
            *sum = Self { y: slope.times(&sum.x.minus(&x)).minus(&sum.y), x };
        }
    }

    /// Doubles each. Its x ends within 1.5p of zero.
    #[inline(never)]
    pub fn double_each(points: &mut [Self]) {
        let runs: Vec<_> = points.iter().map(|point| point.y.plus(&point.y)).collect();
        for (point, inverse) in points.iter_mut().zip(&invert_lanes(&runs)) {
            let slope = point.x.squared().scaled::<3>().times(inverse);
            let x = M::Batch::linear([&slope.squared(), &point.x], |[square, x]| square - x - x).shrunk();
            *point = Self { y: slope.times(&point.x.minus(&x)).minus(&point.y), x };
        }
    }
}
