//! A subgroup check and two products of many points, on one chain of doublings for each point.
//!
//! The chain 2ⁱ·P gives the multiple that the check compares, and five teeth 2ʲʷ·P, where w is the number of digits in a
//! half of a scalar. The sums ±T₀ ± T₁ ± T₂ ± T₃ + T₄ of the teeth are a comb (Lim and Lee, 1994), with which a
//! product takes w doublings.

use abke_wire::Result;
use ark_ff::biginteger::arithmetic::find_naf;
use ark_ff::{Field, PrimeField};

use super::affine::{Affine, FEWEST_IN_A_STEP};
use super::{Model, Point, Points, codec};
use crate::digits::{Digits, WINDOW};
use crate::field::Ring;
use crate::ladder::{MULTIPLES, Selection};
use crate::lanes::Batch;
use crate::simd::Lanes;

/// The teeth of some points of the group, none of them the identity.
#[derive(Clone)]
pub struct Combs<M: Model> {
    /// Five teeth for each four points.
    teeth: Vec<Affine<M>>,
    count: usize,
}

/// (X, W, Z) stands for (X/Z², W/2Z³). These coordinates double faster than any others.
struct Jacobian<M: Model>([M::Batch; 3]);

impl<M: Model> Jacobian<M> {
    fn new(Points::<M> { x, y, z, .. }: &Points<M>) -> Self {
        Self([x.times(z), y.plus(y).times(&z.squared()), *z])
    }

    /// Right for every point of the curve. One of order 2 gives Z = 0, which is the identity.
    #[inline(never)]
    fn doubled(&self) -> Self {
        let [x, w, z] = &self.0;
        let (ww, slope) = (w.squared(), x.squared().scaled::<3>());
        let d = x.times(&ww);
        let x = M::Batch::linear([&slope.squared(), &d], |[square, d]| square - d - d);
        let gap = M::Batch::linear([&d, &x], |[d, x]| (d - x) + (d - x));
        Self([x, Ring::sum_of_two(&slope, &gap, &ww.negated(), &ww), w.times(z)])
    }

    fn projective(&self) -> Points<M> {
        let [x, w, z] = &self.0;
        let twice_z = z.plus(z);
        Points::new(x.times(&twice_z), *w, z.squared().times(&twice_z))
    }
}

impl<M: Model> Combs<M> {
    /// Refuses the identity, and any point of the curve that is outside the group.
    pub(crate) fn new(points: &[Point<M>]) -> Result<Self> {
        let points = codec::without_identity(points.to_vec())?;
        let check = M::LAMBDA_PLUS_ONE.map(find_naf).unwrap_or_default();
        let spacing = M::LATTICE.windows;
        let mut teeth = Vec::with_capacity(WINDOW * points.len().div_ceil(4));
        for four in points.chunks(4) {
            let mut link = Jacobian::new(&Points::gather(four));
            let mut multiple = Points::<M>::infinity();
            for index in 0..check.len().max((WINDOW - 1) * spacing + 1) {
                if index > 0 {
                    link = link.doubled();
                }
                if index % spacing == 0 && index < WINDOW * spacing {
                    teeth.push(link.projective());
                }
                match check.get(index) {
                    Some(1) => multiple = multiple.plus(&link.projective()),
                    Some(-1) => multiple = multiple.plus(&link.projective().negated()),
                    _ => {}
                }
            }
            if !check.is_empty() && !four.iter().zip(&multiple.scatter()).all(|(p, q)| p.is_lambda_plus_one(q)) {
                return Err(codec::outside_the_group());
            }
        }
        let points = if check.is_empty() { codec::in_group(points)? } else { points };
        Ok(Self { teeth: Affine::normalise(&teeth), count: points.len() })
    }

    /// The 16 sums of the teeth of each four points. They are small multiples with distinct sizes, so affine steps can
    /// add them.
    fn sums(&self) -> Vec<Affine<M>> {
        let teeth = self.teeth.as_chunks::<WINDOW>().0;
        let mut sums: Vec<_> = teeth.iter().map(|teeth| teeth[WINDOW - 1]).collect();
        for tooth in (0..WINDOW - 1).rev() {
            let each = sums.len() / teeth.len();
            let signed = |index: usize| {
                let Affine { x, y } = &teeth[index / (2 * each)][tooth];
                Affine { x: *x, y: if index.is_multiple_of(2) { y.negated() } else { *y } }
            };
            let addends: Vec<_> = (0..2 * sums.len()).map(signed).collect();
            sums = (0..addends.len()).map(|index| sums[index / 2]).collect();
            Affine::add_each(&mut sums, &addends);
        }
        sums
    }

    /// k·P for each point and both k, from [`Digits::combed`].
    ///
    /// Horner's rule adds a column (a + λ·b)·P, with odd a and b, to twice the sum so far. Their sum and their difference
    /// then have odd halves, which for column c are below 2⁵ʷ⁻ᶜ in size. Such a pair is not a multiple of the order r
    /// while its halves are below √(r/3), since r would divide a² − ab + b². So affine steps can add all but the last few
    /// columns, whatever the scalar, and the complete formulas add those.
    pub(crate) fn multiply(&self, scalars: &[Digits; 2]) -> Vec<[Point<M>; 2]> {
        if self.count == 0 {
            return Vec::new();
        }
        let windows = M::LATTICE.windows;
        let columns = self.columns(scalars);
        let mut sums = columns[windows - 1].clone();
        let safe_bits = (M::Order::MODULUS_BIT_SIZE as usize - 3) / 2;
        let complete = if sums.len() < FEWEST_IN_A_STEP { windows - 1 } else { WINDOW * windows - safe_bits };
        for column in columns[complete..windows - 1].iter().rev() {
            Affine::double_each(&mut sums);
            Affine::add_each(&mut sums, column);
        }
        let finish = |place: usize| {
            let step = |sum: Points<M>, column: &Vec<Affine<M>>| sum.twice().plus(&column[place].projective());
            columns[..complete].iter().rev().fold(sums[place].projective(), step).scatter()
        };
        let fours = (0..sums.len()).step_by(2).flat_map(|place| finish(place).into_iter().zip(finish(place + 1)));
        fours.map(<[_; 2]>::from).take(self.count).collect()
    }

    /// For each column, what it adds to both products of each four points.
    fn columns(&self, scalars: &[Digits; 2]) -> Vec<Vec<Affine<M>>> {
        /// Fours of points whose columns are found in one step. More would leave the processor's cache.
        const AT_ONCE: usize = 4;

        let windows = M::LATTICE.windows;
        let beta = M::Batch::gather([&M::Base::from_base_prime_field(M::BETA); 4]);
        let sums = self.sums();
        let mut columns: Vec<_> = (0..windows).map(|_| Vec::with_capacity(2 * sums.len() / MULTIPLES)).collect();
        for combs in sums.as_chunks::<MULTIPLES>().0.chunks(AT_ONCE) {
            let [mut plain, mut mapped] = [(); 2].map(|()| Vec::with_capacity(2 * windows * combs.len()));
            for comb in combs {
                let mapped_xs = comb.each_ref().map(|sum| sum.x.times(&beta));
                let (xs, ys) = (comb.each_ref().map(|sum| &sum.x), comb.each_ref().map(|sum| &sum.y));
                for digits in scalars {
                    plain.extend(digits.0[0][..windows].iter().map(|&digit| look_up(&xs, &ys, digit)));
                    let xs = mapped_xs.each_ref();
                    mapped.extend(digits.0[1][..windows].iter().map(|&digit| look_up(&xs, &ys, digit)));
                }
            }
            Affine::add_each(&mut plain, &mapped);
            plain.iter().enumerate().for_each(|(index, sum)| columns[index % windows].push(*sum));
        }
        columns
    }
}

/// The sum that a digit stands for. It reads all of them.
#[inline(never)]
fn look_up<M: Model>(xs: &[&M::Batch; MULTIPLES], ys: &[&M::Batch; MULTIPLES], digit: i8) -> Affine<M> {
    let selection = Selection::of(Lanes::splat(digit.into()));
    let masks = selection.masks();
    Affine::signed(Batch::pick(&masks, |index| xs[index]), &Batch::pick(&masks, |index| ys[index]), &selection)
}
