//! The BLS12 family, for a negative parameter x, ξ = 1 + i and the twist y² = x³ + b·ξ.

/// Implements both groups and the pairing of `$curve`. The caller has its tower, and defines `FLAGS`, `map_to_g1`,
/// `map_to_g2` and [`crate::group::Triple`] for G1.
macro_rules! family {
    ($curve:ident) => {
        use core::borrow::Borrow;

        use ark_ec::short_weierstrass::SWCurveConfig;
        use ark_ff::{Fp6Config as _, Fp12Config as _};

        use crate::digits::Lattice;
        use crate::group::{Model, multiply::by_public};
        use crate::lanes::{Quad, Quad2};
        use crate::pairing::{Engine, Spread, Step};

        const MINUS_X: u128 = generated::X.unsigned_abs();
        const _: () = assert!(generated::X < 0);

        #[inline(always)]
        fn times_xi<R: Ring>(real: &R, imaginary: &R) -> (R, R) {
            (real.minus(imaginary), real.plus(imaginary))
        }

        impl Triple<G2Model> for Fq2 {
            fn times_3b(&self) -> Self {
                Fq6Config::mul_fp2_by_nonresidue(Triple::<G1Model>::times_3b(self))
            }
        }

        impl Triple<G2Model> for Quad2<Fq2Config> {
            fn times_3b(&self) -> Self {
                $curve::times_xi(&Triple::<G1Model>::times_3b(self))
            }
        }

        impl Model for G1Model {
            type Base = Fq;
            type Batch = Quad<Fq>;
            type Order = Fr;

            const B: Fq = Self::COEFF_B;
            const GENERATOR: [Fq; 2] = Self::BASE_POINT;
            const BETA: Fq = CUBE_ROOTS[1];
            const LATTICE: Lattice = generated::LATTICE;
            const FLAGS: Flags = FLAGS;
            const LAMBDA_PLUS_ONE: Option<&[u64]> = Some(generated::X_SQUARED);

            /// λ = x² − 1, and the kernel of φ − λ is exactly the group (Scott, 2021).
            fn all_in_group(points: &[Point<Self>]) -> bool {
                let multiples = by_public(&by_public(points, MINUS_X), MINUS_X);
                points.iter().zip(multiples).all(|(point, multiple)| point.is_lambda_plus_one(&multiple))
            }

            fn map_to_curve(elements: &[Fq]) -> Vec<Point<Self>> {
                map_to_g1(elements)
            }

            fn clear_cofactor(points: Vec<Point<Self>>) -> Vec<Point<Self>> {
                by_public(&points, 1 + MINUS_X)
            }
        }

        /// Frobenius on the twist, which multiplies G2 by x. It must divide x by a and y by b. Multiplying Z by a·b
        /// does both with no inversion.
        fn psi(point: &Point<G2Model>) -> Point<G2Model> {
            let [a, b] = twist_factors();
            let [x, y, z] = [point.x, point.y, point.z].map(|part| Fq2::new(part.c0, -part.c1));
            Point::new(x * b, y * a, z * a * b)
        }

        impl Model for G2Model {
            type Base = Fq2;
            type Batch = Quad2<Fq2Config>;
            type Order = Fr;

            const B: Fq2 = Self::COEFF_B;
            const GENERATOR: [Fq2; 2] = Self::BASE_POINT;
            const BETA: Fq = CUBE_ROOTS[0];
            const LATTICE: Lattice = generated::LATTICE;
            const FLAGS: Flags = FLAGS;

            /// ψ(P) = x·P (Scott, 2021).
            fn all_in_group(points: &[Point<Self>]) -> bool {
                points.iter().zip(by_public(points, MINUS_X)).all(|(point, multiple)| psi(point) == -multiple)
            }

            fn map_to_curve(elements: &[Fq2]) -> Vec<Point<Self>> {
                map_to_g2(elements)
            }

            /// (x − 1)·(x·P + ψ(P)) − P + ψ²(2P), as in RFC 9380, appendix G.3.
            fn clear_cofactor(points: Vec<Point<Self>>) -> Vec<Point<Self>> {
                let inner =
                    points.iter().zip(by_public(&points, MINUS_X)).map(|(point, multiple)| multiple - psi(point));
                let outer = by_public(&inner.collect::<Vec<_>>(), 1 + MINUS_X);
                points.iter().zip(outer).map(|(point, outer)| outer - *point + psi(&psi(&point.twice()))).collect()
            }
        }

        impl Engine for $curve {
            type Fq = Fq;
            type Fq2Config = Fq2Config;
            type Fq12Config = Fq12Config;
            type G1Model = G1Model;
            type G2Model = G2Model;

            const TWIST_MULTIPLIES: bool = true;
            const IS_NEGATIVE: bool = true;
            const SIZE_OF_X: u128 = MINUS_X;
            const TARGET_LATTICE: Lattice<4> = generated::TARGET_LATTICE;

            fn steps() -> Vec<Step> {
                Step::for_digits((0..MINUS_X.ilog2()).rev().map(|bit| (MINUS_X >> bit & 1) as i8))
            }

            fn addends(point: &Point<G2Model>) -> Vec<Point<G2Model>> {
                vec![*point]
            }

            fn times_xi(value: &Quad2<Fq2Config>) -> Quad2<Fq2Config> {
                let (real, imaginary) = times_xi(&value.real, &value.imaginary);
                Quad2 { real, imaginary }
            }

            fn times_real_of_xi(value: &Quad<Fq>) -> impl Borrow<Quad<Fq>> {
                value
            }

            /// (x − 1)²(x + p)(x² + p² − 1) + 3 (Hayashida, Hayasaka and Teruya, 2020).
            fn hard_part(f: &Spread<Self>) -> Spread<Self> {
                let to_x = |value: &Spread<Self>| value.public_power(MINUS_X).conjugate();
                let a = to_x(f).over(f);
                let b = to_x(&a).over(&a);
                let c = to_x(&b).times(&b.frobenius(1));
                to_x(&to_x(&c)).times(&c.frobenius(2)).over(&c).times(&f.public_power(3))
            }

            /// On this curve p ≡ x modulo r. Since x is negative, the power −x is inverted by conjugation.
            fn to_short_p(to_size_of_x: &Spread<Self>) -> Spread<Self> {
                to_size_of_x.conjugate()
            }
        }
    };
}

pub(super) use family;
