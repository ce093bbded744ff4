//! The optimal ate pairing: the lines of a G2 point, the Miller loop over them, and the final exponentiation.

mod comb;
mod cyclotomic;
mod lines;
mod miller;
mod quad12;
mod quartic;
mod spread;
pub mod target;

use core::borrow::Borrow;

use ark_ff::{Field, Fp2, Fp2Config, Fp6Config, Fp12, Fp12Config};

use crate::digits::Lattice;
use crate::field::Prime;
use crate::group::{Model, Point};
use crate::lanes::{LaneKernels, Quad, Quad2};
pub use comb::GtComb;
pub use lines::Prepared;
pub use miller::Step;
pub use spread::Spread;
use target::Gt;

/// Running four pairs side by side makes each line a fifth cheaper, but each step must then square four values instead
/// of one. That pays only for a product of more pairs than this.
const MOST_SPREAD_PAIRS: usize = 20;

pub type Fq2<E> = Fp2<<E as Engine>::Fq2Config>;
type FourFq2<E> = Quad2<<E as Engine>::Fq2Config>;
pub type Fq12<E> = Fp12<<E as Engine>::Fq12Config>;

/// A curve with a pairing into Fp12 = Fp2[w]/(w⁶ − ξ).
pub trait Engine: Copy + 'static {
    type Fq: Prime<Kernels: LaneKernels> + crate::field::Coordinate;
    type Fq2Config: Fp2Config<Fp = Self::Fq>;
    type Fq12Config: Fp12Config<Fp6Config: Fp6Config<Fp2Config = Self::Fq2Config>>;
    type G1Model: Model<Base = Self::Fq>;
    type G2Model: Model<Base = Fq2<Self>, Batch = Quad2<Self::Fq2Config>>;

    /// Whether G2 lies on y² = x³ + b·ξ. The other twist has b/ξ.
    ///
    /// With g = A·(y/x) + B·(1/x)·w³, which lies in Fp4, a line's value at (x, y) is 1 + g·w on the first twist and w + g
    /// on the other. That leaves out factors in Fp2 and powers of w, which the final exponentiation removes.
    const TWIST_MULTIPLIES: bool;
    /// Whether the loop's parameter is negative, which inverts its result.
    const IS_NEGATIVE: bool;
    /// |x|, for the curve's parameter x.
    const SIZE_OF_X: u128;
    /// Splits an exponent by the powers of p.
    const TARGET_LATTICE: Lattice<4>;

    /// The Miller loop, step by step.
    fn steps() -> Vec<Step>;

    /// What the steps add, as [`Step::Add`] numbers them.
    fn addends(point: &Point<Self::G2Model>) -> Vec<Point<Self::G2Model>>;

    fn times_xi(value: &Quad2<Self::Fq2Config>) -> Quad2<Self::Fq2Config>;

    /// ξ is a small integer plus i. This multiplies by the integer.
    fn times_real_of_xi(value: &Quad<Self::Fq>) -> impl Borrow<Quad<Self::Fq>>;

    /// An element of the cyclotomic subgroup to the same multiple of (p⁴ − p² + 1)/r that arkworks takes.
    fn hard_part(value: &Spread<Self>) -> Spread<Self>;

    /// An element of the cyclotomic subgroup to the power p mod r, which is a short multiple of x, given its power |x|.
    fn to_short_p(to_size_of_x: &Spread<Self>) -> Spread<Self>;
}

/// The final exponentiation, whose easy part is (p⁶ − 1)(p² + 1).
fn finish<E: Engine>(value: Fq12<E>) -> Gt<E> {
    // No line is zero, since each has a term with the coefficient 1.
    let inverse = value.inverse().unwrap_or_default();
    let [f, f_inverse] = if E::IS_NEGATIVE { [inverse, value] } else { [value, inverse] }.map(|x| Spread::gather(&x));
    let unitary = f.conjugate().times(&f_inverse);
    Gt(E::hard_part(&unitary.frobenius(2).times(&unitary)).scatter())
}

pub fn product<E: Engine>(pairs: &[(Point<E::G1Model>, &Prepared<E>)]) -> Gt<E> {
    finish(match pairs.len() {
        0..=MOST_SPREAD_PAIRS => miller::run_spread(pairs),
        _ => miller::run(&miller::gather(pairs)).into_iter().product(),
    })
}

pub fn each<E: Engine>(pairs: &[(Point<E::G1Model>, &Prepared<E>)]) -> Vec<Gt<E>> {
    miller::gather(pairs).chunks(1).flat_map(miller::run).take(pairs.len()).map(finish).collect()
}
