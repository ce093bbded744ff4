//! The BN family, with the twist y² = x³ + b/ξ.

/// Implements both groups and the pairing of `$curve`. The caller has its tower, and defines `SVDW_Z`,
/// `times_real_of_xi` and [`crate::group::Triple`] for G1.
macro_rules! family {
    ($curve:ident) => {
        use core::borrow::Borrow;

        use ark_ec::bn::BnConfig;
        use ark_ec::short_weierstrass::SWCurveConfig;
        use ark_ff::{Fp6Config as _, Fp12Config as _};

        use crate::digits::Lattice;
        use crate::group::{Model, Point, codec::Flags, maps::svdw, multiply::by_public};
        use crate::lanes::{Batch, Quad, Quad2};
        use crate::pairing::{Engine, Spread, Step};

        const SIZE_OF_X: u128 = generated::X.unsigned_abs();

        fn with_sign_of_x(point: Point<G2Model>) -> Point<G2Model> {
            if generated::X < 0 { -point } else { point }
        }

        #[inline(always)]
        fn times_xi<R: Ring>(real: &R, imaginary: &R) -> (R, R) {
            (times_real_of_xi(real).minus(imaginary), times_real_of_xi(imaginary).plus(real))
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
            const FLAGS: Flags = Flags::GNARK;

            /// The whole curve has prime order.
            fn all_in_group(_: &[Point<Self>]) -> bool {
                true
            }

            fn map_to_curve(elements: &[Fq]) -> Vec<Point<Self>> {
                svdw(elements, SVDW_Z)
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
            const FLAGS: Flags = Flags::GNARK;

            /// ψ(P) = 6x²·P (El Housni, Guillevic and Piellard, 2022).
            fn all_in_group(points: &[Point<Self>]) -> bool {
                let multiples = by_public(&by_public(points, SIZE_OF_X), 6 * SIZE_OF_X);
                points.iter().zip(multiples).all(|(point, multiple)| psi(point) == multiple)
            }

            fn map_to_curve(elements: &[Fq2]) -> Vec<Point<Self>> {
                svdw(elements, SVDW_Z)
            }

            /// x·P + ψ(3x·P) + ψ²(x·P) + ψ³(P) (Fuentes-Castañeda, Knapp and Rodríguez-Henríquez, 2011).
            fn clear_cofactor(points: Vec<Point<Self>>) -> Vec<Point<Self>> {
                let multiples = points.iter().zip(by_public(&points, SIZE_OF_X).into_iter().map(with_sign_of_x));
                multiples.map(|(point, xp)| xp + psi(&(xp.twice() + xp + psi(&(xp + psi(point)))))).collect()
            }
        }

        impl Engine for $curve {
            type Fq = Fq;
            type Fq2Config = Fq2Config;
            type Fq12Config = Fq12Config;
            type G1Model = G1Model;
            type G2Model = G2Model;

            const TWIST_MULTIPLIES: bool = false;
            const IS_NEGATIVE: bool = generated::X < 0;
            const SIZE_OF_X: u128 = SIZE_OF_X;
            const TARGET_LATTICE: Lattice<4> = generated::TARGET_LATTICE;

            /// The loop over 6x + 2, then the lines through ψ(Q) and −ψ²(Q). For a negative x, every point is negated.
            fn steps() -> Vec<Step> {
                let mut steps = Step::for_digits(stock::Config::ATE_LOOP_COUNT.iter().rev().skip(1).copied());
                steps.extend([Step::Add(2), Step::Add(3)]);
                steps
            }

            fn addends(point: &Point<G2Model>) -> Vec<Point<G2Model>> {
                vec![*point, -*point, with_sign_of_x(psi(point)), with_sign_of_x(-psi(&psi(point)))]
            }

            fn times_xi(value: &Quad2<Fq2Config>) -> Quad2<Fq2Config> {
                let (real, imaginary) = times_xi(&value.real, &value.imaginary);
                Quad2 { real, imaginary }
            }

            fn times_real_of_xi(value: &Quad<Fq>) -> impl Borrow<Quad<Fq>> {
                times_real_of_xi(value)
            }

            /// (a + 6x² + 1) + b·p + a·p² + (b − 1)·p³, for a = 12x³ + 6x² + 6x and b = a − 2x (Fuentes-Castañeda, Knapp and
            /// Rodríguez-Henríquez, 2011).
            fn hard_part(f: &Spread<Self>) -> Spread<Self> {
                let to_multiple_of_x = |value: &Spread<Self>, factor: u128| {
                    let power = value.public_power(factor * SIZE_OF_X);
                    if Self::IS_NEGATIVE { power.conjugate() } else { power }
                };
                let to_2x = to_multiple_of_x(f, 2);
                let to_6x = to_2x.public_power(3);
                let to_6xx = to_multiple_of_x(&to_6x, 1);
                let a = to_multiple_of_x(&to_6xx, 2).times(&to_6xx).times(&to_6x);
                let b = a.over(&to_2x);
                let constant = a.times(&to_6xx).times(f);
                constant.times(&b.frobenius(1)).times(&a.frobenius(2)).times(&b.over(f).frobenius(3))
            }

            /// On this family p ≡ 6x² modulo r.
            fn to_short_p(to_size_of_x: &Spread<Self>) -> Spread<Self> {
                to_size_of_x.public_power(6 * SIZE_OF_X)
            }
        }
    };
}

pub(super) use family;
