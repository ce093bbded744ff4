//! The Miller loop, over prepared lines: four pairs at a time, or one at a time for so few that lanes would idle.

use ark_ff::{AdditiveGroup, Field, Fp6, Fp12Config};

use super::{Engine, Fq2, Fq12, Prepared};
use crate::field::{Ring, invert_all};
use crate::group::Point;
use crate::lanes::{Batch, Quad, Quad2, in_lanes};

/// Each line adds about p to the size of a coefficient, and only a multiplication takes it back.
const LINES_BETWEEN_REDUCTIONS: usize = 16;

/// What the loop does to its running value.
#[derive(Clone, Copy)]
pub enum Step {
    Square,
    /// Multiply by the next line of each pair.
    Line,
}

impl Step {
    /// A doubling for each digit below the leading one, and an addition after each that is not zero.
    pub fn for_digits(is_nonzero: impl Iterator<Item = bool>) -> Vec<Self> {
        let steps =
            is_nonzero.flat_map(|adds| [Self::Square, Self::Line, Self::Line].into_iter().take(2 + usize::from(adds)));
        // The first would square 1.
        steps.skip(1).collect()
    }
}

type Coefficient<E> = Quad2<<E as Engine>::Fq2Config>;

/// Four elements of Fp12, as the coefficients of w⁰ to w⁵.
struct Quad12<E: Engine>([Coefficient<E>; 6]);

/// Four pairs.
pub struct Pairs<'a, E: Engine> {
    /// x/y and 1/y, rescaled to make up for lines that are gathered unscaled.
    factors: [Quad<E::Fq>; 2],
    lines: [&'a [[Fq2<E>; 2]]; 4],
}

/// x/y and 1/y of each G1 point. Both are 0 at the identity, which makes every line 1.
fn factors<E: Engine>(pairs: &[(Point<E::G1Model>, &Prepared<E>)]) -> Vec<[E::Fq; 2]> {
    let inverses = invert_all(&pairs.iter().map(|(point, _)| point.y).collect::<Vec<_>>());
    pairs.iter().zip(inverses).map(|((point, _), inverse)| [point.x * inverse, point.z * inverse]).collect()
}

/// Spare lanes get a pair with no lines.
pub fn gather<'a, E: Engine>(pairs: &[(Point<E::G1Model>, &'a Prepared<E>)]) -> Vec<Pairs<'a, E>> {
    let factors = factors(pairs);
    let fours = pairs.chunks(4).zip(factors.chunks(4)).map(|(pairs, factors)| Pairs {
        factors: [0, 1].map(|part| Quad::gather(in_lanes(factors).map(|factors| &factors[part])).rescaled()),
        lines: core::array::from_fn(|lane| pairs.get(lane).map_or(&[][..], |(_, prepared)| &prepared.0)),
    });
    fours.collect()
}

/// The product of each lane's Miller functions.
pub fn run<E: Engine>(all_pairs: &[Pairs<E>]) -> [Fq12<E>; 4] {
    let mut value = Quad12::<E>::one();
    let (mut line, mut unreduced_lines) = (0, 0);
    for step in E::steps() {
        if let Step::Square = step {
            (value, unreduced_lines) = (value.squared(), 0);
            continue;
        }
        for pairs in all_pairs {
            if unreduced_lines == LINES_BETWEEN_REDUCTIONS {
                (value, unreduced_lines) = (value.reduced(), 0);
            }
            value = value.times_line(&pairs.line(line, 0), &pairs.line(line, 1));
            unreduced_lines += 1;
        }
        line += 1;
    }
    value.scatter()
}

/// The product of a few pairs' Miller functions.
pub fn run_without_lanes<E: Engine>(pairs: &[(Point<E::G1Model>, &Prepared<E>)]) -> Fq12<E> {
    let factors = factors(pairs);
    let mut value = Fq12::<E>::ONE;
    let mut line = 0;
    for step in E::steps() {
        if let Step::Square = step {
            value.square_in_place();
            continue;
        }
        for ((_, prepared), factors) in pairs.iter().zip(&factors) {
            let Some(coefficients) = prepared.0.get(line) else { continue };
            let [a, b] = [0, 1].map(|part| coefficients[part].mul_by_base_prime_field(&factors[part]));
            multiply_by_line::<E>(&mut value, &a, &b);
        }
        line += 1;
    }
    value
}

/// With v = w², the line is 1 + l·w for a sparse l in Fp6, and (c₀ + c₁·w)(1 + l·w) = (c₀ + c₁·l·v) + (c₁ + c₀·l)·w.
fn multiply_by_line<E: Engine>(value: &mut Fq12<E>, a: &Fq2<E>, b: &Fq2<E>) {
    let mut products = [value.c0, value.c1];
    for product in &mut products {
        if E::LINE_POWER == 1 {
            product.mul_by_01(a, b);
        } else {
            product.mul_by_01(b, a);
            E::Fq12Config::mul_fp6_by_nonresidue_in_place(product);
        }
    }
    value.c1 += &products[0];
    value.c0 += &*E::Fq12Config::mul_fp6_by_nonresidue_in_place(&mut products[1]);
}

impl<E: Engine> Pairs<'_, E> {
    /// A·(x/y) or B·(1/y).
    fn line(&self, index: usize, part: usize) -> Coefficient<E> {
        let zero = Fq2::<E>::ZERO;
        let coefficients = self.lines.map(|lines| lines.get(index).map_or(&zero, |line| &line[part]));
        Quad2::gather_unscaled(coefficients).times_real(&self.factors[part])
    }
}

impl<E: Engine> Quad12<E> {
    fn one() -> Self {
        Self(core::array::from_fn(|power| if power == 0 { Ring::unit() } else { Ring::nought() }))
    }

    fn reduced(&self) -> Self {
        Self(self.0.each_ref().map(|coefficient| coefficient.times_real(&Quad::unit())))
    }

    /// This times 1 + a·wᵉ + b·w³. A term that passes w⁵ comes round with a factor ξ.
    #[inline(never)]
    fn times_line(&self, a: &Coefficient<E>, b: &Coefficient<E>) -> Self {
        let f = &self.0;
        let (xi_a, xi_b) = (E::times_xi(a), E::times_xi(b));
        Self(core::array::from_fn(|power| {
            let term = |shift: usize, plain, wrapped| {
                (&f[(power + 6 - shift) % 6], if power < shift { wrapped } else { plain })
            };
            f[power].plus(&Quad2::sum_of_products(term(E::LINE_POWER, a, &xi_a), &[term(3, b, &xi_b)]))
        }))
    }

    /// Schoolbook, which reduces each coefficient once and keeps it small.
    #[inline(never)]
    fn squared(&self) -> Self {
        let [f0, f1, f2, f3, f4, f5] = &self.0;
        let [d0, d1, d2, d3, d4] = &[f0, f1, f2, f3, f4].map(Ring::scaled::<2>);
        let [x3, x4, x5] = &[f3, f4, f5].map(E::times_xi);
        Self([
            Quad2::sum_of_products((f0, f0), &[(d1, x5), (d2, x4), (f3, x3)]),
            Quad2::sum_of_products((d0, f1), &[(d2, x5), (d3, x4)]),
            Quad2::sum_of_products((d0, f2), &[(f1, f1), (d3, x5), (f4, x4)]),
            Quad2::sum_of_products((d0, f3), &[(d1, f2), (d4, x5)]),
            Quad2::sum_of_products((d0, f4), &[(d1, f3), (f2, f2), (f5, x5)]),
            Quad2::sum_of_products((d0, f5), &[(d1, f4), (d2, f3)]),
        ])
    }

    /// arkworks nests Fp12 as (w⁰, w², w⁴) + (w⁰, w², w⁴)·w.
    fn scatter(&self) -> [Fq12<E>; 4] {
        let f = self.0.each_ref().map(Batch::scatter);
        core::array::from_fn(|lane| {
            let half = |odd: usize| Fp6::new(f[odd][lane], f[odd + 2][lane], f[odd + 4][lane]);
            Fq12::<E>::new(half(0), half(1))
        })
    }
}
