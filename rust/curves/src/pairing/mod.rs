//! The optimal ate pairing. arkworks finds the lines of a G2 point, and the Miller loop over them runs four
//! pairs at a time.

pub mod cyclotomic;
mod miller;
pub mod target;

use ark_ff::{CyclotomicMultSubgroup, Field, Fp2, Fp2Config, Fp6Config, Fp12, Fp12Config};

use crate::field::{Prime, invert_all};
use crate::group::{Model, Point};
use crate::lanes::{LaneKernels, Quad2};
pub use miller::Step;
use target::Gt;

pub type Fq2<E> = Fp2<<E as Engine>::Fq2Config>;
pub type Fq12<E> = Fp12<<E as Engine>::Fq12Config>;

/// A curve with a pairing into Fp12 = Fp2[w]/(w⁶ − ξ).
pub trait Engine: Copy + 'static {
    type Fq: Prime<Kernels: LaneKernels> + crate::field::Coordinate;
    type Fq2Config: Fp2Config<Fp = Self::Fq>;
    type Fq12Config: Fp12Config<Fp6Config: Fp6Config<Fp2Config = Self::Fq2Config>>;
    type G1Model: Model<Base = Self::Fq>;
    type G2Model: Model<Base = Fq2<Self>>;

    /// Up to a factor that the final exponentiation removes, a line at (x, y) is 1 + A·(x/y)·wᵉ + B·(1/y)·w³.
    /// This is e.
    const LINE_POWER: usize;
    /// Whether the loop's parameter is negative, which inverts its result.
    const IS_NEGATIVE: bool;

    /// The Miller loop, step by step.
    fn steps() -> Vec<Step>;

    /// Each line of a point's loop, as (A·d, B·d, d).
    fn lines(point: [Fq2<Self>; 2]) -> Vec<[Fq2<Self>; 3]>;

    fn times_xi(value: &Quad2<Self::Fq2Config>) -> Quad2<Self::Fq2Config>;

    fn final_exponentiation(value: Fq12<Self>) -> Option<Fq12<Self>>;

    /// An element of the cyclotomic subgroup to the power p mod r, a short function of the curve's parameter.
    fn to_short_p(value: &Fq12<Self>) -> Fq12<Self>;
}

/// (A, B) of each line of a G2 point. The identity has none.
#[derive(Clone)]
pub struct Prepared<E: Engine>(Vec<[Fq2<E>; 2]>);

pub fn prepare<E: Engine>(points: &[Point<E::G2Model>]) -> Vec<Prepared<E>> {
    let prepare_one = |(point, affine): (&Point<E::G2Model>, _)| {
        let lines = if point.is_infinity().into() { Vec::new() } else { E::lines(affine) };
        let inverses = invert_all(&lines.iter().map(|[.., d]| *d).collect::<Vec<_>>());
        Prepared(lines.iter().zip(inverses).map(|([a, b, _], inverse)| [inverse * a, inverse * b]).collect())
    };
    points.iter().zip(Point::to_affine(points)).map(prepare_one).collect()
}

fn finish<E: Engine>(mut value: Fq12<E>) -> Gt<E> {
    if E::IS_NEGATIVE {
        value.cyclotomic_inverse_in_place();
    }
    // No line is zero, since each has the constant term 1.
    Gt(E::final_exponentiation(value).unwrap_or(Field::ONE))
}

pub fn product<E: Engine>(pairs: &[(Point<E::G1Model>, &Prepared<E>)]) -> Gt<E> {
    finish(match pairs.len() {
        0..=3 => miller::run_without_lanes(pairs),
        _ => miller::run(&miller::gather(pairs)).into_iter().product(),
    })
}

pub fn each<E: Engine>(pairs: &[(Point<E::G1Model>, &Prepared<E>)]) -> Vec<Gt<E>> {
    miller::gather(pairs).chunks(1).flat_map(miller::run).take(pairs.len()).map(finish).collect()
}
