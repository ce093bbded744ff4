//! BN254: y² = x³ + 3, with the twist y² = x³ + 3/ξ for ξ = 9 + i. Its parameter x is positive.

use ark_bn254 as stock;
use ark_ec::bn::{BnConfig, G2Prepared, TwistType};
use ark_ec::pairing::MillerLoopOutput;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::{CyclotomicMultSubgroup, Fp6Config as _, Fp12Config as _};

use crate::digits::Lattice;
use crate::field::Ring;
use crate::group::{Model, Point, Triple, codec::Flags, maps::svdw, multiply::by_public};
use crate::lanes::{Batch, Quad, Quad2};
use crate::pairing::{Engine, Fq12, Step};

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
        multiples.map(|(point, xp)| xp + psi(&(xp.times_public(3) + psi(&(xp + psi(point)))))).collect()
    }
}

struct Pairing;

impl BnConfig for Pairing {
    const X: &[u64] = stock::Config::X;
    const X_IS_NEGATIVE: bool = stock::Config::X_IS_NEGATIVE;
    const ATE_LOOP_COUNT: &[i8] = stock::Config::ATE_LOOP_COUNT;
    const TWIST_TYPE: TwistType = stock::Config::TWIST_TYPE;
    const TWIST_MUL_BY_Q_X: Fq2 = lift2(stock::Config::TWIST_MUL_BY_Q_X);
    const TWIST_MUL_BY_Q_Y: Fq2 = lift2(stock::Config::TWIST_MUL_BY_Q_Y);

    type Fp = Fq;
    type Fp2Config = Fq2Config;
    type Fp6Config = Fq6Config;
    type Fp12Config = Fq12Config;
    type G1Config = G1Model;
    type G2Config = G2Model;
}

impl Engine for Bn254 {
    type Fq = Fq;
    type Fq2Config = Fq2Config;
    type Fq12Config = Fq12Config;
    type G1Model = G1Model;
    type G2Model = G2Model;

    const LINE_POWER: usize = 1;
    const IS_NEGATIVE: bool = false;

    /// The loop over 6x + 2, then the lines through ψ(Q) and −ψ²(Q).
    fn steps() -> Vec<Step> {
        let mut steps = Step::for_digits(Pairing::ATE_LOOP_COUNT.iter().rev().skip(1).map(|&digit| digit != 0));
        steps.extend([Step::Line; 2]);
        steps
    }

    /// arkworks' line is c₀·y + c₁·x·w + c₂·w³.
    fn lines([x, y]: [Fq2; 2]) -> Vec<[Fq2; 3]> {
        let lines = G2Prepared::<Pairing>::from(Affine::new_unchecked(x, y)).ell_coeffs;
        lines.into_iter().map(|(c0, c1, c2)| [c1, c2, c0]).collect()
    }

    fn times_xi(value: &Quad2<Fq2Config>) -> Quad2<Fq2Config> {
        let (real, imaginary) = times_xi(&value.real, &value.imaginary);
        Quad2 { real, imaginary }
    }

    fn final_exponentiation(value: Fq12<Self>) -> Option<Fq12<Self>> {
        Pairing::final_exponentiation(MillerLoopOutput(value)).map(|output| output.0)
    }

    fn to_short_p(value: &Fq12<Self>) -> Fq12<Self> {
        value.cyclotomic_exp([SIX_X_SQUARED as u64, (SIX_X_SQUARED >> 64) as u64])
    }
}
