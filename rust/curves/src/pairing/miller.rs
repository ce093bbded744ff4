//! The Miller loop, over prepared lines: four pairs at a time, or a few pairs on one spread value.

use super::quad12::Quad12;
use super::{Engine, FourFq2, Fq12, Prepared, Spread};
use crate::field::{Ring, invert_all};
use crate::group::Point;
use crate::lanes::{Batch, Quad, Quad2, in_lanes};

/// Each line adds a few times p to the size of the running value's coefficients, and only a squaring makes them small again.
/// After this many lines with no squaring, they are shrunk.
const MOST_LINES_IN_A_ROW: usize = 16;

/// What the loop does to its point of G2. Each step has a line, and a doubling squares the running value first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Double,
    /// Add one of [`Engine::addends`], which begin with the point and its negative.
    Add(usize),
}

impl Step {
    /// The steps for a loop's parameter, from its signed binary digits. They come highest first, without the leading 1.
    pub fn for_digits(digits: impl Iterator<Item = i8>) -> Vec<Self> {
        let addition = |digit: i8| (digit != 0).then_some(Self::Add(usize::from(digit < 0)));
        digits.flat_map(|digit| [Self::Double].into_iter().chain(addition(digit))).collect()
    }
}

/// Four pairs of a G1 point and a prepared G2 point, with one pair in each lane.
pub struct Pairs<'a, E: Engine> {
    /// y/x and 1/x of each G1 point.
    factors: [Quad<E::Fq>; 2],
    lines: [&'a [Quad<E::Fq>]; 4],
}

/// y/x and 1/x of each G1 point. Both are 0 at the identity, which makes every line 1 or w.
fn factors<E: Engine>(pairs: &[(Point<E::G1Model>, &Prepared<E>)]) -> Vec<[E::Fq; 2]> {
    let inverses = invert_all(&pairs.iter().map(|(point, _)| point.x).collect::<Vec<_>>());
    pairs.iter().zip(inverses).map(|((point, _), inverse)| [point.y * inverse, point.z * inverse]).collect()
}

/// Groups the pairs in fours. A spare lane gets a pair with no lines, whose pairing is 1.
pub fn gather<'a, E: Engine>(pairs: &[(Point<E::G1Model>, &'a Prepared<E>)]) -> Vec<Pairs<'a, E>> {
    let factors = factors(pairs);
    let fours = pairs.chunks(4).zip(factors.chunks(4)).map(|(pairs, factors)| Pairs {
        factors: [0, 1].map(|part| Quad::gather(in_lanes(factors).map(|factors| &factors[part]))),
        lines: core::array::from_fn(|lane| pairs.get(lane).map_or(&[][..], |(_, prepared)| &prepared.0)),
    });
    fours.collect()
}

/// The product of each lane's Miller functions.
pub fn run<E: Engine>(all_pairs: &[Pairs<E>]) -> [Fq12<E>; 4] {
    let mut value = Quad12::<E>::one();
    let mut lines_in_a_row = 0;
    for (index, step) in E::steps().into_iter().enumerate() {
        if step == Step::Double && index > 0 {
            (value, lines_in_a_row) = (value.squared(), 0);
        }
        for pairs in all_pairs {
            if lines_in_a_row == MOST_LINES_IN_A_ROW {
                (value, lines_in_a_row) = (value.shrunk(), 0);
            }
            value = value.times_line(&pairs.line(index));
            lines_in_a_row += 1;
        }
    }
    value.scatter()
}

/// The product of a few pairs' Miller functions.
pub fn run_spread<E: Engine>(pairs: &[(Point<E::G1Model>, &Prepared<E>)]) -> Fq12<E> {
    let factors: Vec<_> = factors(pairs).iter().map(|[a, b]| Quad::gather([a, a, b, b])).collect();
    let mut value = Spread::<E>::one();
    for (index, step) in E::steps().into_iter().enumerate() {
        if step == Step::Double && index > 0 {
            value = value.squared();
        }
        for ((_, prepared), factors) in pairs.iter().zip(&factors) {
            let Some(line) = prepared.0.get(index) else { continue };
            value = value.times_line(&line.times(factors));
        }
    }
    value.scatter()
}

impl<E: Engine> Pairs<'_, E> {
    /// Evaluates each lane's line for this step at its G1 point, which gives the coefficients A·(y/x) and B·(1/x).
    fn line(&self, index: usize) -> [FourFq2<E>; 2] {
        let none = Quad::nought();
        let [a0, a1, b0, b1] = &Quad::transposed(self.lines.map(|lines| lines.get(index).unwrap_or(&none)));
        let [x, y] = &self.factors;
        [Quad2 { real: a0.times(x), imaginary: a1.times(x) }, Quad2 { real: b0.times(y), imaginary: b1.times(y) }]
    }
}
