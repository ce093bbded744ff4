//! Comparisons with stock arkworks. They are a library, not `#[test]`s, so that they also run in WebAssembly,
//! which is the only place where the SIMD code does. Each panics at the first difference. None is shipped.

#![allow(clippy::unwrap_used)]

mod combs;
mod fields;
mod groups;
mod pairings;
mod workloads;

use abke_wire::Rng;
use ark_ff::{BigInteger, Field, PrimeField};

use crate::Curve;
use crate::group::Model;
use crate::pairing::{Engine, Fq2, target::Gt};
use crate::scalar::Exponent;

pub use self::workloads::Workload;
pub use crate::group::hash::expand_message;

/// A curve, beside its plain definition in stock arkworks.
pub trait Compared {
    /// Compares `"fields"`, `"g1"`, `"combs"`, `"g2"`, `"pairings"` or `"target"`.
    fn compare(name: &str, rng: &mut Rng);

    /// Sets up `count` of an operation for a benchmark, on stock arkworks or on our arithmetic.
    fn workload(is_stock: bool, operation: &str, count: usize, rng: &mut Rng) -> Option<Workload>;
}

/// Implements [`Compared`], and runs each comparison as a native test.
macro_rules! compared {
    ($feature:literal, $module:ident, $curve:ident) => {
        #[cfg(feature = $feature)]
        mod $module {
            use super::*;
            use crate::suites::$module::{G1Model, G2Model, stock};
            use crate::$curve;

            impl Ours for $curve {}

            impl Compared for $curve {
                fn compare(name: &str, rng: &mut Rng) {
                    match name {
                        "fields" => {
                            fields::compare::<Order<Self>, stock::Fr>(rng);
                            fields::compare_coordinates::<<Self as Engine>::Fq, stock::Fq>(rng);
                            fields::compare_shrunk::<<Self as Engine>::Fq>(rng);
                            fields::compare_coordinates::<Fq2<Self>, stock::Fq2>(rng);
                            fields::compare_sums::<<Self as Engine>::Fq2Config>(rng);
                        }
                        "g1" => groups::compare::<G1Model, stock::g1::Config>(rng),
                        "combs" => {
                            combs::compare::<Self, G1Model, stock::g1::Config>(rng);
                            combs::compare_kept::<G1Model, stock::g1::Config>(rng);
                            combs::compare_kept::<G2Model, stock::g2::Config>(rng);
                        }
                        "g2" => groups::compare::<G2Model, stock::g2::Config>(rng),
                        "pairings" => pairings::compare::<Self, stock::$curve>(rng),
                        other => {
                            assert_eq!(other, "target");
                            pairings::compare_target::<Self, stock::$curve>(rng);
                        }
                    }
                }

                fn workload(is_stock: bool, operation: &str, count: usize, rng: &mut Rng) -> Option<Workload> {
                    let set_up = if is_stock { workloads::stock::<stock::$curve> } else { workloads::ours::<Self> };
                    set_up(operation, count, rng)
                }
            }

            compared!(@tests $curve: fields_agree "fields", g1_agrees "g1", combs_agree "combs", g2_agrees "g2",
                pairings_agree "pairings", target_agrees "target");
        }
    };
    (@tests $curve:ident: $($test:ident $name:literal),*) => {
        $(#[test]
        fn $test() {
            $curve::compare($name, &mut Rng::from_seed(b"native"));
        })*
    };
}

compared!("bls12-381", bls12_381, Bls12_381);
compared!("bn254", bn254, Bn254);
compared!("bls12-446", bls12_446, Bls12_446);
compared!("bn446", bn446, Bn446);
compared!("bn382", bn382, Bn382);

type Order<E> = <<E as Engine>::G1Model as Model>::Order;

/// A curve, seen through both its public and its inner traits.
trait Ours: Engine + Curve<Scalar = Exponent<Order<Self>>, Gt: From<Gt<Self>>> {}

/// The same element of the same field, in another type.
fn convert<From: Field, To: Field>(value: &From) -> To {
    let parts = value.to_base_prime_field_elements().map(|part| part.into_bigint().to_bytes_le());
    To::from_base_prime_field_elems(parts.map(|bytes| PrimeField::from_le_bytes_mod_order(&bytes))).unwrap()
}

fn random<F: Field>(rng: &mut Rng) -> F {
    let parts = (0..F::extension_degree()).map(|_| PrimeField::from_le_bytes_mod_order(&rng.bytes::<64>()));
    F::from_base_prime_field_elems(parts).unwrap()
}
