//! A subgroup check and two products of many points, on one chain of doublings for each point.
//!
//! The chain 2ⁱ·P gives the multiple that the check compares, and five teeth 2ʲʷ·P, where w is the number of digits in a
//! half of a scalar. The sums ±T₀ ± T₁ ± T₂ ± T₃ + T₄ of the teeth are a comb (Lim and Lee, 1994), with which a
//! product takes w doublings.

use abke_wire::Result;
use ark_ff::biginteger::arithmetic::find_naf;
use ark_ff::{Field, PrimeField};

use super::affine::Affine;
use super::{Model, Point, Points, codec};
use crate::digits::{Digits, WINDOW};
use crate::field::Ring;
use crate::ladder::{MULTIPLES, Selection, digit_at};
use crate::lanes::Batch;
use crate::simd::Lanes;

/// With fewer fours of products than this, Horner's rule is quicker under the complete formulas. An affine doubling
/// saves nothing, so each addition must pay for two inversions.
const FEWEST_IN_A_COLUMN: usize = 16;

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

    /// The same teeth with no check, for points that are known to be in the group. None may be the identity.
    pub(super) fn of_members(points: &[Point<M>]) -> Self {
        let mut teeth = Vec::with_capacity(WINDOW * points.len().div_ceil(4));
        for four in points.chunks(4) {
            let mut link = Jacobian::new(&Points::gather(four));
            teeth.push(link.projective());
            for _ in 1..WINDOW {
                link = (0..M::LATTICE.windows).fold(link, |link, _| link.doubled());
                teeth.push(link.projective());
            }
        }
        Self { teeth: Affine::normalise(&teeth), count: points.len() }
    }

    /// The 16 sums of the teeth of each four points. They are small multiples with distinct sizes, so affine steps can
    /// add them.
    pub(super) fn sums(&self) -> Vec<Affine<M>> {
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
    pub(crate) fn multiply(&self, scalars: &[Digits; 2]) -> Vec<[Point<M>; 2]> {
        if self.count == 0 {
            return Vec::new();
        }
        let products =
            products(&self.sums(), &scalars.each_ref().map(|digits| [digits; 4]).repeat(self.count.div_ceil(4)));
        let fours = products.chunks(2).flat_map(|both| both[0].scatter().into_iter().zip(both[1].scatter()));
        fours.map(<[_; 2]>::from).take(self.count).collect()
    }
}

/// The products by `scalars`, which are from [`Digits::combed`] and have one for each lane. `sums` holds the 16 sums of
/// at least one four of points, and each four takes an equal run of the scalars.
///
/// Horner's rule adds a column (a + λ·b)·P, with odd a and b, to twice the sum so far. Their sum and their difference
/// then have odd halves, which for column c are below 2⁵ʷ⁻ᶜ in size. Such a pair is not a multiple of the order r
/// while its halves are below √(r/3), since r would divide a² − ab + b². So affine steps can add all but the last few
/// columns, whatever the scalar, and the complete formulas add those.
pub(super) fn products<M: Model>(sums: &[Affine<M>], scalars: &[[&Digits; 4]]) -> Vec<Points<M>> {
    let windows = M::LATTICE.windows;
    let columns = columns(sums, scalars);
    let mut sums = columns[windows - 1].clone();
    let safe_bits = (M::Order::MODULUS_BIT_SIZE as usize - 3) / 2;
    let complete = if sums.len() < FEWEST_IN_A_COLUMN { windows - 1 } else { WINDOW * windows - safe_bits };
    for column in columns[complete..windows - 1].iter().rev() {
        Affine::double_each(&mut sums);
        Affine::add_each(&mut sums, column);
    }
    let finish = |(place, sum): (usize, &Affine<M>)| {
        let step = |sum: Points<M>, column: &Vec<Affine<M>>| sum.twice().plus(&column[place].projective());
        columns[..complete].iter().rev().fold(sum.projective(), step)
    };
    sums.iter().enumerate().map(finish).collect()
}

/// For each column, what it adds to each product.
fn columns<M: Model>(sums: &[Affine<M>], scalars: &[[&Digits; 4]]) -> Vec<Vec<Affine<M>>> {
    /// Fours of products whose columns are found in one step. More would leave the processor's cache.
    const AT_ONCE: usize = 8;

    let windows = M::LATTICE.windows;
    let beta = M::Batch::gather([&M::Base::from_base_prime_field(M::BETA); 4]);
    let combs = sums.as_chunks::<MULTIPLES>().0;
    let each = scalars.len() / combs.len();
    let mut columns: Vec<_> = (0..windows).map(|_| Vec::with_capacity(scalars.len())).collect();
    for (combs, scalars) in combs.chunks(AT_ONCE / each).zip(scalars.chunks(AT_ONCE)) {
        let [mut plain, mut mapped] = [(); 2].map(|()| Vec::with_capacity(windows * scalars.len()));
        for (comb, scalars) in combs.iter().zip(scalars.chunks(each)) {
            let mapped_xs = comb.each_ref().map(|sum| sum.x.times(&beta));
            let (xs, ys) = (comb.each_ref().map(|sum| &sum.x), comb.each_ref().map(|sum| &sum.y));
            for digits in scalars {
                plain.extend((0..windows).map(|window| look_up(&xs, &ys, digit_at(digits, 0, window))));
                let xs = mapped_xs.each_ref();
                mapped.extend((0..windows).map(|window| look_up(&xs, &ys, digit_at(digits, 1, window))));
            }
        }
        Affine::add_each(&mut plain, &mapped);
        plain.iter().enumerate().for_each(|(index, sum)| columns[index % windows].push(*sum));
    }
    columns
}

/// The sum that each lane's digit stands for. It reads all of them.
#[inline(never)]
fn look_up<M: Model>(xs: &[&M::Batch; MULTIPLES], ys: &[&M::Batch; MULTIPLES], digit: Lanes) -> Affine<M> {
    let selection = Selection::of(digit);
    let masks = selection.masks();
    Affine::signed(Batch::pick(&masks, |index| xs[index]), &Batch::pick(&masks, |index| ys[index]), &selection)
}
