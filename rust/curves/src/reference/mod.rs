//! Comparisons with stock arkworks. They are a library, not `#[test]`s, so that they also run in WebAssembly,
//! which is the only place where the SIMD code does. Each panics at the first difference. None is shipped.

#![allow(clippy::unwrap_used)]

mod fields;
mod groups;
mod pairings;
mod workloads;

use abke_wire::{CurveId, Rng};
use ark_ff::{BigInteger, Field, PrimeField};

use crate::group::Model;
use crate::pairing::{Engine, Fq2, target::Gt};
use crate::scalar::Exponent;
use crate::{Bls12_381, Bn254, Curve};

pub use self::workloads::Workload;
pub use crate::group::hash::expand_message;

/// Sets up `count` of an operation for a benchmark, on stock arkworks or on our arithmetic.
pub fn workload(curve: CurveId, is_stock: bool, operation: &str, count: usize, rng: &mut Rng) -> Option<Workload> {
    let set_up = match (curve, is_stock) {
        (CurveId::Bls12_381, false) => workloads::ours::<Bls12_381>,
        (CurveId::Bn254, false) => workloads::ours::<Bn254>,
        (CurveId::Bls12_381, true) => workloads::stock::<ark_bls12_381::Bls12_381>,
        (CurveId::Bn254, true) => workloads::stock::<ark_bn254::Bn254>,
    };
    set_up(operation, count, rng)
}

/// Compares `"fields"`, `"g1"`, `"g2"`, `"pairings"` or `"target"` on both curves.
pub fn compare(name: &str, rng: &mut Rng) {
    macro_rules! compare_on {
        ($curve:ident, $stock:ident) => {
            match name {
                "fields" => {
                    fields::compare::<Order<$curve>, $stock::Fr>(rng);
                    fields::compare_coordinates::<<$curve as Engine>::Fq, $stock::Fq>(rng);
                    fields::compare_shrunk::<<$curve as Engine>::Fq>(rng);
                    fields::compare_coordinates::<Fq2<$curve>, $stock::Fq2>(rng);
                }
                "g1" => groups::compare::<<$curve as Engine>::G1Model, $stock::g1::Config>(rng),
                "g2" => groups::compare::<<$curve as Engine>::G2Model, $stock::g2::Config>(rng),
                "pairings" => pairings::compare::<$curve, $stock::$curve>(rng),
                other => {
                    assert_eq!(other, "target");
                    pairings::compare_target::<$curve, $stock::$curve>(rng);
                }
            }
        };
    }
    compare_on!(Bls12_381, ark_bls12_381);
    compare_on!(Bn254, ark_bn254);
}

type Order<E> = <<E as Engine>::G1Model as Model>::Order;

/// A curve, seen through both its public and its inner traits.
trait Ours: Engine + Curve<Scalar = Exponent<Order<Self>>, Gt: From<Gt<Self>>> {}

impl Ours for Bls12_381 {}
impl Ours for Bn254 {}

/// The same element of the same field, in another type.
fn convert<From: Field, To: Field>(value: &From) -> To {
    let parts = value.to_base_prime_field_elements().map(|part| part.into_bigint().to_bytes_le());
    To::from_base_prime_field_elems(parts.map(|bytes| PrimeField::from_le_bytes_mod_order(&bytes))).unwrap()
}

fn random<F: Field>(rng: &mut Rng) -> F {
    let parts = (0..F::extension_degree()).map(|_| PrimeField::from_le_bytes_mod_order(&rng.bytes::<64>()));
    F::from_base_prime_field_elems(parts).unwrap()
}

#[cfg(test)]
mod tests {
    macro_rules! comparisons {
        ($($name:ident),*) => {
            $(#[test]
            fn $name() {
                super::compare(stringify!($name), &mut abke_wire::Rng::from_seed(b"native"));
            })*
        };
    }

    comparisons!(fields, g1, g2, pairings, target);
}
