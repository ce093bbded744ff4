//! Points in projective coordinates, under the complete formulas of Renes, Costello and Batina (2016).
//!
//! They have no special case on a curve of odd order. So the identity, equal and opposite points, and points
//! outside the group all take the same steps.
//!
//! BLS12-446 has points of order 2, outside G1. The sum of two points that differ by one of them is (0 : 0 : 0), which
//! is no point, and so is every later sum. It equals nothing, not even itself, so a subgroup check that meets it fails.

use core::marker::PhantomData;

use ark_ff::Field;
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroize;

use super::{Model, Triple};
use crate::field::{Coordinate, Ring, invert_all};
use crate::ladder::{MULTIPLES, Selection, Summand};
use crate::lanes::{Batch, in_lanes};
use crate::simd::Lanes;

/// (X : Y : Z) stands for (X/Z, Y/Z), and (0 : 1 : 0) for the identity.
#[derive(Clone, Copy)]
pub struct Projective<M, R> {
    pub(crate) x: R,
    pub(crate) y: R,
    pub(crate) z: R,
    model: PhantomData<M>,
}

/// One point.
pub type Point<M> = Projective<M, <M as Model>::Base>;
/// Four points.
pub type Points<M> = Projective<M, <M as Model>::Batch>;

impl<M: Model, R: Ring + Triple<M>> Projective<M, R> {
    #[inline(always)]
    pub(crate) const fn new(x: R, y: R, z: R) -> Self {
        Self { x, y, z, model: PhantomData }
    }

    pub(crate) fn infinity() -> Self {
        Self::new(R::nought(), R::unit(), R::nought())
    }

    pub(crate) fn negated(&self) -> Self {
        Self::new(self.x, self.y.negated(), self.z)
    }

    #[inline(never)]
    pub(crate) fn plus(&self, other: &Self) -> Self {
        let (xx, yy, zz) = (self.x.times(&other.x), self.y.times(&other.y), self.z.times(&other.z));
        // X₁Y₂ + X₂Y₁, and so on.
        let xy = self.x.plus(&self.y).times(&other.x.plus(&other.y)).minus(&xx.plus(&yy));
        let yz = self.y.plus(&self.z).times(&other.y.plus(&other.z)).minus(&yy.plus(&zz));
        let xz = self.x.plus(&self.z).times(&other.x.plus(&other.z)).minus(&xx.plus(&zz));

        let (xx_3, zz_3b, xz_3b) = (xx.scaled::<3>(), zz.times_3b(), xz.times_3b());
        let (sum, difference) = (yy.plus(&zz_3b), yy.minus(&zz_3b));
        Self::new(
            R::sum_of_two(&xy, &difference, &yz.negated(), &xz_3b),
            R::sum_of_two(&sum, &difference, &xx_3, &xz_3b),
            R::sum_of_two(&yz, &sum, &xx_3, &xy),
        )
    }

    #[inline(never)]
    pub(crate) fn twice(&self) -> Self {
        let (yy, zz_3b) = (self.y.squared(), self.z.squared().times_3b());
        let yy_8 = yy.scaled::<4>().scaled::<2>();
        let difference = yy.minus(&zz_3b.scaled::<3>());
        Self::new(
            self.x.times(&self.y).scaled::<2>().times(&difference),
            R::sum_of_two(&difference, &yy.plus(&zz_3b), &yy_8, &zz_3b),
            yy_8.times(&self.y.times(&self.z)),
        )
    }
}

impl<M: Model> Point<M> {
    pub(crate) fn from_affine([x, y]: [M::Base; 2]) -> Self {
        Self::new(x, y, Field::ONE)
    }

    /// (x, y) of each point, and (0, 0) for the identity.
    pub(crate) fn to_affine(points: &[Self]) -> Vec<[M::Base; 2]> {
        // Only a point that was just decoded has Z = 1, and that is no secret.
        if points.iter().all(|point| point.z.equals(&Field::ONE).into()) {
            return points.iter().map(|point| [point.x, point.y]).collect();
        }
        let inverses = invert_all(&points.iter().map(|point| point.z).collect::<Vec<_>>());
        points.iter().zip(inverses).map(|(point, inverse)| [point.x * inverse, point.y * inverse]).collect()
    }

    pub(crate) fn is_infinity(&self) -> Choice {
        self.z.equals(&Ring::nought())
    }

    /// λ times this, if it is in the group.
    pub(crate) fn times_lambda(&self) -> Self {
        Self::new(self.x.mul_by_base_prime_field(&M::BETA), self.y, self.z)
    }

    /// The test that [`Model::LAMBDA_PLUS_ONE`] describes, given that multiple of this point.
    pub(crate) fn is_lambda_plus_one(&self, multiple: &Self) -> bool {
        self.times_lambda().plus(self).ct_eq(multiple).into()
    }
}

impl<M: Model> Points<M> {
    /// Up to four points.
    pub(crate) fn gather(chunk: &[Point<M>]) -> Self {
        let points = in_lanes(chunk);
        let gather = |coordinate: fn(&Point<M>) -> &M::Base| M::Batch::gather(points.map(coordinate));
        Self::new(gather(|point| &point.x), gather(|point| &point.y), gather(|point| &point.z))
    }

    pub(crate) fn scatter(&self) -> [Point<M>; 4] {
        let (x, y, z) = (self.x.scatter(), self.y.scatter(), self.z.scatter());
        core::array::from_fn(|lane| Projective::new(x[lane], y[lane], z[lane]))
    }

    /// Turns |d|·P into d·P, for the digit d of each lane. It negates Y where d is negative. Where d is 0 the look-up
    /// gave (0 : 0 : 0), and setting Y to 1 makes that the identity.
    #[inline(always)]
    pub(crate) fn signed(mut self, &Selection { is_zero, is_negative, .. }: &Selection) -> Self {
        let sign_or_one = |[y, one]: [Lanes; 2]| ((y ^ is_negative) - is_negative) | (one & is_zero);
        self.y = Batch::rearranged([&self.y, &M::Batch::unit()], sign_or_one);
        self
    }
}

impl<M: Model> Summand for Points<M> {
    fn neutral() -> Self {
        Self::infinity()
    }

    #[inline(always)]
    fn doubled(&self) -> Self {
        self.twice()
    }

    #[inline(always)]
    fn added(&self, other: &Self) -> Self {
        self.plus(other)
    }

    fn endomorphism(all: &[Self]) -> Vec<Self> {
        let beta = M::Batch::gather([&M::Base::from_base_prime_field(M::BETA); 4]);
        all.iter().map(|points| Self::new(points.x.times(&beta), points.y, points.z)).collect()
    }

    #[inline(never)]
    fn look_up(multiples: &[Self], digit: Lanes) -> Self {
        let multiples = &multiples[..MULTIPLES];
        let selection = Selection::of(digit);
        let masks = selection.masks();
        let unsigned = Self::new(
            Batch::pick(&masks, |index| &multiples[index].x),
            Batch::pick(&masks, |index| &multiples[index].y),
            Batch::pick(&masks, |index| &multiples[index].z),
        );
        unsigned.signed(&selection)
    }
}

impl<M: Model> ConstantTimeEq for Point<M> {
    fn ct_eq(&self, other: &Self) -> Choice {
        let is_point = |point: &Self| !(point.y.equals(&Ring::nought()) & point.is_infinity());
        let same_ratios =
            (self.x * other.z).equals(&(other.x * self.z)) & (self.y * other.z).equals(&(other.y * self.z));
        same_ratios & is_point(self) & is_point(other)
    }
}

impl<M: Model> ConditionallySelectable for Point<M> {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        let mut chosen = *a;
        chosen.x.take_if(&b.x, choice);
        chosen.y.take_if(&b.y, choice);
        chosen.z.take_if(&b.z, choice);
        chosen
    }
}

impl<M: Model> Zeroize for Point<M> {
    fn zeroize(&mut self) {
        [&mut self.x, &mut self.y, &mut self.z].into_iter().for_each(Zeroize::zeroize);
    }
}
