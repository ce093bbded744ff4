//! One point with X, Y and Z in three lanes, for work that has too few points to fill the lanes with.
//!
//! The formulas are those of [`super::point`], with their independent products side by side. A point's fourth lane is
//! spare, and never feeds the other three.

use ark_ff::Field;

use super::{Model, Point, Points, Triple};
use crate::field::Ring;
use crate::ladder::{Selection, Summand};
use crate::lanes::Batch;
use crate::simd::Lanes;

#[derive(Clone, Copy)]
pub struct Lone<M: Model>(M::Batch);

/// (X, Y, Z) ↦ (Y, Z, X).
fn rotated(limb: Lanes) -> Lanes {
    limb.shuffle::<1, 2, 0, 1>(limb)
}

impl<M: Model> Lone<M> {
    pub fn gather(point: &Point<M>) -> Self {
        Self(Batch::gather([&point.x, &point.y, &point.z, &point.x]))
    }

    pub fn scatter(&self) -> Point<M> {
        let [x, y, z, _] = self.0.scatter();
        Point::new(x, y, z)
    }

    /// Four points, with one in each lane.
    pub fn side_by_side(points: [&Self; 4]) -> Points<M> {
        let [x, y, z, _] = M::Batch::transposed(points.map(|point| &point.0));
        Points::new(x, y, z)
    }
}

impl<M: Model> Summand for Lone<M> {
    fn neutral() -> Self {
        Self(M::Batch::unit().permuted(|limb| limb & Lanes::new([0, -1, 0, 0])))
    }

    #[inline(never)]
    fn doubled(&self) -> Self {
        // (XY, Y², YZ, Z²).
        let products = self.0.permuted(|limb| limb.shuffle::<0, 1, 2, 2>(limb));
        let products = products.times(&self.0.permuted(|limb| limb.shuffle::<1, 1, 1, 2>(limb)));
        let tripled = products.times_3b();

        // With t = 3b·Z², these are (Y² − 3t, Y² − 3t, 2Y², 2Y²) and (2XY, Y² + t, 4YZ, 4t).
        let left = M::Batch::linear([&products, &tripled], |[products, tripled]| {
            let (yy, t) = (products.shuffle::<1, 1, 1, 1>(products), tripled.shuffle::<3, 3, 3, 3>(tripled));
            yy + (t * Lanes::splat(-3)).shuffle::<0, 1, 6, 7>(yy)
        });
        let right = M::Batch::linear([&products, &tripled], |[products, tripled]| {
            let t = tripled.shuffle::<3, 3, 3, 3>(tripled);
            products * Lanes::new([2, 1, 4, 0]) + t * Lanes::new([0, 1, 0, 4])
        });
        Self(M::Batch::linear([&left.times(&right)], |[terms]| terms + terms.shuffle::<4, 3, 4, 4>(Lanes::splat(0))))
    }

    #[inline(never)]
    fn added(&self, other: &Self) -> Self {
        // (X₁X₂, Y₁Y₂, Z₁Z₂), then (X₁Y₂ + X₂Y₁, Y₁Z₂ + Y₂Z₁, Z₁X₂ + Z₂X₁).
        let same = self.0.times(&other.0);
        let [first, second] = [&self.0, &other.0];
        let crossed = M::Batch::sum_of_two(first, &second.permuted(rotated), &first.permuted(rotated), second);
        let tripled = M::Batch::rearranged([&same, &crossed], |[same, crossed]| same.shuffle::<2, 2, 6, 6>(crossed));
        let tripled = tripled.times_3b();

        // (yy − 3b·zz, yy + 3b·zz, 3xx, 3b·xz).
        let terms = M::Batch::linear([&same, &tripled], |[same, tripled]| {
            same.shuffle::<1, 1, 0, 0>(same) * Lanes::new([1, 1, 3, 0]) + tripled * Lanes::new([-1, 1, 0, 1])
        });
        let both = [&terms, &crossed];
        Self(M::Batch::sum_of_two(
            &Batch::rearranged(both, |[terms, crossed]| terms.shuffle::<4, 1, 5, 4>(crossed)),
            &terms.permuted(|terms| terms.shuffle::<0, 0, 1, 0>(terms)),
            &Batch::rearranged(both, |[terms, crossed]| terms.shuffle::<5, 2, 2, 5>(-crossed)),
            &Batch::rearranged(both, |[terms, crossed]| terms.shuffle::<3, 3, 4, 3>(crossed)),
        ))
    }

    fn endomorphism(all: &[Self]) -> Vec<Self> {
        let factors = Self::gather(&Point::<M>::new(Field::ONE, Field::ONE, Field::ONE).times_lambda());
        all.iter().map(|point| Self(point.0.times(&factors.0))).collect()
    }

    /// There is one point and so one scalar, whose digit must be in all four lanes.
    #[inline(never)]
    fn look_up(multiples: &[Self], digit: Lanes) -> Self {
        let selection @ Selection { is_zero, is_negative, .. } = Selection::of(digit);
        let chosen = M::Batch::pick(&selection.masks(), |index| &multiples[index].0);
        let flip = is_negative & Lanes::new([0, -1, 0, 0]);
        let sign_or_neutral = |[chosen, neutral]: [Lanes; 2]| ((chosen ^ flip) - flip) | (neutral & is_zero);
        Self(M::Batch::rearranged([&chosen, &Self::neutral().0], sign_or_neutral))
    }
}
