//! BN254: y² = x³ + 3, with the twist y² = x³ + 3/ξ for ξ = 9 + i. Its parameter x is positive.

use core::borrow::Borrow;

pub(crate) use ark_bn254 as stock;
use ark_ec::bn::BnConfig;
use ark_ec::short_weierstrass::SWCurveConfig;
use ark_ff::{Fp6Config as _, Fp12Config as _};

use crate::digits::Lattice;
use crate::field::Ring;
use crate::group::{Model, Point, Triple, codec::Flags, maps::svdw, multiply::by_public};
use crate::lanes::{Batch, Quad, Quad2};
use crate::pairing::{Engine, Spread, Step};

/// BN254, with about 100 bits of security. Points are encoded as in gnark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bn254;

super::tower::tower!(stock, 4, "/bn254.rs");
super::public::publish_curve!(Bn254, abke_wire::CurveId::Bn254);

const X: u128 = stock::Config::X[0] as u128;
/// p mod r.
const SIX_X_SQUARED: u128 = 6 * X * X;
const FLAGS: Flags = Flags { mask: 0xc0, smaller_y: 0x80, larger_y: 0xc0, identity: 0x40 };

#[inline(always)]
fn times_nine<R: Ring>(value: &R) -> R {
    value.scaled::<3>().scaled::<3>()
}

#[inline(always)]
fn times_xi<R: Ring>(real: &R, imaginary: &R) -> (R, R) {
    (times_nine(real).minus(imaginary), times_nine(imaginary).plus(real))
}

impl<R: Ring> Triple<G1Model> for R {
    #[inline(always)]
    fn times_3b(&self) -> Self {
        times_nine(self)
    }
}

impl Triple<G2Model> for Fq2 {
    fn times_3b(&self) -> Self {
        self.times(&G2Model::B).scaled::<3>()
    }
}

impl Triple<G2Model> for Quad2<Fq2Config> {
    fn times_3b(&self) -> Self {
        static TRIPLE: std::sync::LazyLock<Quad2<Fq2Config>> =
            std::sync::LazyLock::new(|| Quad2::gather([&G2Model::B.scaled::<3>(); 4]));
        self.times(&TRIPLE)
    }
}

impl Model for G1Model {
    type Base = Fq;
    type Batch = Quad<Fq>;
    type Order = Fr;

    const B: Fq = Self::COEFF_B;
    const GENERATOR: [Fq; 2] = Self::BASE_POINT;
    const BETA: Fq = CUBE_ROOTS[0];
    const LATTICE: Lattice = generated::LATTICE;
    const FLAGS: Flags = FLAGS;

    /// The whole curve has prime order.
    fn all_in_group(_: &[Point<Self>]) -> bool {
        true
    }

    fn map_to_curve(elements: &[Fq]) -> Vec<Point<Self>> {
        svdw(elements)
    }

    fn clear_cofactor(points: Vec<Point<Self>>) -> Vec<Point<Self>> {
        points
    }
}

/// Frobenius on the twist, which multiplies G2 by 6x².
fn psi(point: &Point<G2Model>) -> Point<G2Model> {
    let [a, b] = twist_factors();
    let [x, y, z] = [point.x, point.y, point.z].map(|part| Fq2::new(part.c0, -part.c1));
    Point::new(x * a, y * b, z)
}

impl Model for G2Model {
    type Base = Fq2;
    type Batch = Quad2<Fq2Config>;
    type Order = Fr;

    const B: Fq2 = Self::COEFF_B;
    const GENERATOR: [Fq2; 2] = Self::BASE_POINT;
    const BETA: Fq = CUBE_ROOTS[1];
    const LATTICE: Lattice = generated::LATTICE;
    const FLAGS: Flags = FLAGS;

    /// ψ(P) = 6x²·P (El Housni, Guillevic and Piellard, 2022).
    fn all_in_group(points: &[Point<Self>]) -> bool {
        points.iter().zip(by_public(points, SIX_X_SQUARED)).all(|(point, multiple)| psi(point) == multiple)
    }

    fn map_to_curve(elements: &[Fq2]) -> Vec<Point<Self>> {
        svdw(elements)
    }

    /// x·P + ψ(3x·P) + ψ²(x·P) + ψ³(P) (Fuentes-Castañeda, Knapp and Rodríguez-Henríquez, 2011).
    fn clear_cofactor(points: Vec<Point<Self>>) -> Vec<Point<Self>> {
        let multiples = points.iter().zip(by_public(&points, X));
        multiples.map(|(point, xp)| xp + psi(&(xp.twice() + xp + psi(&(xp + psi(point)))))).collect()
    }
}

impl Engine for Bn254 {
    type Fq = Fq;
    type Fq2Config = Fq2Config;
    type Fq12Config = Fq12Config;
    type G1Model = G1Model;
    type G2Model = G2Model;

    const TWIST_MULTIPLIES: bool = false;
    const IS_NEGATIVE: bool = false;

    /// The loop over 6x + 2, then the lines through ψ(Q) and −ψ²(Q).
    fn steps() -> Vec<Step> {
        let mut steps = Step::for_digits(stock::Config::ATE_LOOP_COUNT.iter().rev().skip(1).copied());
        steps.extend([Step::Add(2), Step::Add(3)]);
        steps
    }

    fn addends(point: &Point<G2Model>) -> Vec<Point<G2Model>> {
        vec![*point, -*point, psi(point), -psi(&psi(point))]
    }

    fn times_xi(value: &Quad2<Fq2Config>) -> Quad2<Fq2Config> {
        let (real, imaginary) = times_xi(&value.real, &value.imaginary);
        Quad2 { real, imaginary }
    }

    fn times_real_of_xi(value: &Quad<Fq>) -> impl Borrow<Quad<Fq>> {
        times_nine(value)
    }

    /// (a + 6x² + 1) + b·p + a·p² + (b − 1)·p³, for a = 12x³ + 6x² + 6x and b = a − 2x (Fuentes-Castañeda, Knapp and
    /// Rodríguez-Henríquez, 2011).
    fn hard_part(f: &Spread<Self>) -> Spread<Self> {
        let to_2x = f.public_power(2 * X);
        let to_6x = to_2x.public_power(3);
        let to_6xx = to_6x.public_power(X);
        let a = to_6xx.public_power(2 * X).times(&to_6xx).times(&to_6x);
        let b = a.over(&to_2x);
        let constant = a.times(&to_6xx).times(f);
        constant.times(&b.frobenius(1)).times(&a.frobenius(2)).times(&b.over(f).frobenius(3))
    }

    fn to_short_p(value: &Spread<Self>) -> Spread<Self> {
        value.public_power(SIX_X_SQUARED)
    }
}
