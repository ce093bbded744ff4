//! The public traits, implemented for each concrete curve.
//!
//! A generic implementation would be compiled again in every crate that uses it, at that crate's optimisation
//! level. These are compiled once, here.

/// Implements [`crate::Curve`] for an [`crate::pairing::Engine`].
macro_rules! publish_curve {
    ($curve:ident, $id:expr) => {
        const _: () = {
            use abke_wire::Result;
            use subtle::{Choice, ConstantTimeEq};

            use crate::digits::{Digits, SHORT};
            use crate::group::{Combs, KeptComb, Table, codec, hash, multiply};
            use crate::pairing::{self, GtComb, Prepared, target::Gt};
            use crate::scalar::Exponent;
            use crate::suites::public::{publish_group, publish_value};
            use crate::{Coefficient, Curve, Group, Target};

            impl Curve for $curve {
                const ID: abke_wire::CurveId = $id;

                type Scalar = Exponent<Fr>;
                type G1 = Point<G1Model>;
                type G2 = Point<G2Model>;
                type Gt = Gt<Self>;
                type Prepared = Prepared<Self>;
                type Combs = Combs<G1Model>;

                fn combs(points: &[Self::G1]) -> Result<Self::Combs> {
                    Combs::new(points)
                }

                fn mul_combs(combs: &Self::Combs, scalars: &[Self::Scalar; 2]) -> Vec<[Self::G1; 2]> {
                    combs.multiply(&scalars.each_ref().map(|scalar| Digits::combed(&scalar.0, &G1Model::LATTICE)))
                }

                fn prepare(points: &[Self::G2]) -> Vec<Self::Prepared> {
                    points.iter().map(Prepared::new).collect()
                }

                fn prepared_bytes() -> usize {
                    Prepared::<Self>::bytes()
                }

                fn pairing_product(pairs: &[(Self::G1, &Self::Prepared)]) -> Self::Gt {
                    pairing::product(pairs)
                }

                fn pairings(pairs: &[(Self::G1, &Self::Prepared)]) -> Vec<Self::Gt> {
                    pairing::each(pairs)
                }
            }

            publish_group!(G1Model, 128);
            publish_group!(G2Model, 32);
            publish_value!(Gt<$curve>, "GT");

            impl Target for Gt<$curve> {
                type Scalar = Exponent<Fr>;
                type Comb = GtComb<$curve>;

                const BYTES: usize = Self::COMPRESSED_BYTES;
                const COMB_BYTES: usize = GtComb::<$curve>::BYTES;

                fn one() -> Self {
                    Self(ark_ff::Field::ONE)
                }

                fn pow(&self, exponent: &Self::Scalar) -> Self {
                    Self::pow_combed(&self.comb(), exponent)
                }

                fn comb(&self) -> Self::Comb {
                    GtComb::new(self)
                }

                fn pow_combed(base: &Self::Comb, exponent: &Self::Scalar) -> Self {
                    base.power(&exponent.0)
                }

                fn encode(&self) -> Vec<u8> {
                    self.compress()
                }

                fn decode(bytes: &[u8]) -> Result<Self> {
                    Self::decompress(bytes).map(|(element, _)| element)
                }

                fn decode_with_comb(bytes: &[u8]) -> Result<(Self, Self::Comb)> {
                    Self::decompress(bytes).map(|(element, squares)| (element, GtComb::from_squares(&squares)))
                }
            }

            impl core::ops::Mul for Gt<$curve> {
                type Output = Self;

                fn mul(self, other: Self) -> Self {
                    Self(self.0 * other.0)
                }
            }

            impl core::ops::Div for Gt<$curve> {
                type Output = Self;

                fn div(self, other: Self) -> Self {
                    self.over(other)
                }
            }
        };
    };
}

/// Equality in constant time, and a `Debug` that shows nothing, since elements are often secret.
macro_rules! publish_value {
    ($type:ty, $name:literal) => {
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                self.ct_eq(other).into()
            }
        }

        impl Eq for $type {}

        impl core::fmt::Debug for $type {
            fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
                formatter.write_str($name)
            }
        }
    };
}

macro_rules! publish_group {
    ($model:ident, $slice:literal) => {
        publish_value!(Point<$model>, "Point");

        impl Group for Point<$model> {
            type Scalar = Exponent<Fr>;
            type Table = Table<$model>;
            type Comb = KeptComb<$model>;

            const BYTES: usize = <<$model as Model>::Base as crate::field::Coordinate>::BYTES;
            const TABLE_BYTES: usize = Table::<$model>::BYTES;
            const SLICE: usize = $slice;

            fn identity() -> Self {
                Self::infinity()
            }

            fn generator() -> Self {
                Self::from_affine($model::GENERATOR)
            }

            fn is_identity(&self) -> bool {
                self.is_infinity().into()
            }

            fn sum(points: &[Self]) -> Self {
                points.iter().fold(Self::infinity(), |sum, point| sum.plus(point))
            }

            fn mul_each(points: &[Self], scalars: &[Self::Scalar]) -> Vec<Self> {
                multiply::each(points, &multiply::digits_of::<$model>(scalars))
            }

            fn mul_all(points: &[Self], scalar: &Self::Scalar) -> Vec<Self> {
                multiply::each(points, &vec![Digits::of_scalar(&scalar.0, &$model::LATTICE); points.len()])
            }

            fn combine(points: &[Self], scalars: &[Self::Scalar]) -> Self {
                multiply::sum(points, &multiply::digits_of::<$model>(scalars), $model::LATTICE.windows)
            }

            fn combine_rows(rows: &[Vec<(Self, Coefficient)>]) -> Vec<Self> {
                multiply::row_sums(rows)
            }

            fn combine_short(points: &[Self], coefficients: &[Coefficient]) -> Self {
                multiply::sum(points, &Digits::of_coefficients(coefficients), SHORT)
            }

            fn table(&self) -> Self::Table {
                Table::new(self)
            }

            fn mul_table(base: &Self::Table, scalars: &[Self::Scalar]) -> Vec<Self> {
                Table::multiply([base; 2], &[], &multiply::odd_digits_of::<$model>(scalars))
            }

            fn mul_either(bases: [&Self::Table; 2], bits: &[Choice], scalars: &[Self::Scalar]) -> Vec<Self> {
                Table::multiply(bases, bits, &multiply::odd_digits_of::<$model>(scalars))
            }

            fn comb_each(bases: &[Self]) -> Vec<Self::Comb> {
                KeptComb::of_each(bases)
            }

            fn mul_combed(bases: &[&Self::Comb], scalars: &[Self::Scalar]) -> Vec<Self> {
                let digits = scalars.iter().map(|scalar| Digits::combed(&scalar.0, &$model::LATTICE));
                KeptComb::multiply(bases, &digits.collect::<Vec<_>>())
            }

            fn hash(messages: &[&[u8]], domain: &[u8]) -> Vec<Self> {
                hash::hash_to_curve(messages, domain)
            }

            fn encode(points: &[Self]) -> Vec<u8> {
                codec::encode(points)
            }

            fn decode_with_identity(bytes: &[u8]) -> Result<Vec<Self>> {
                codec::decompress(bytes).and_then(codec::in_group)
            }

            fn decode(bytes: &[u8]) -> Result<Vec<Self>> {
                Self::decode_on_curve(bytes).and_then(codec::in_group)
            }

            fn decode_on_curve(bytes: &[u8]) -> Result<Vec<Self>> {
                codec::decompress(bytes).and_then(codec::without_identity)
            }

            fn encode_uncompressed(points: &[Self]) -> Vec<u8> {
                codec::encode_uncompressed(points)
            }

            fn decode_uncompressed(bytes: &[u8]) -> Result<Vec<Self>> {
                Self::decode_uncompressed_on_curve(bytes).and_then(codec::in_group)
            }

            fn decode_uncompressed_on_curve(bytes: &[u8]) -> Result<Vec<Self>> {
                codec::read_uncompressed(bytes)
            }
        }

        impl core::ops::Add for Point<$model> {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                self.plus(&other)
            }
        }

        impl core::ops::Sub for Point<$model> {
            type Output = Self;

            fn sub(self, other: Self) -> Self {
                self.plus(&other.negated())
            }
        }

        impl core::ops::Neg for Point<$model> {
            type Output = Self;

            fn neg(self) -> Self {
                self.negated()
            }
        }

        impl core::ops::Mul<Exponent<Fr>> for Point<$model> {
            type Output = Self;

            fn mul(self, scalar: Exponent<Fr>) -> Self {
                Self::mul_all(&[self], &scalar)[0]
            }
        }
    };
}

pub(super) use {publish_curve, publish_group, publish_value};
