//! The same arithmetic for us and for stock arkworks, on points that are already decoded, for the benchmarks.

use core::hint::black_box;

use abke_wire::Rng;
use ark_ec::pairing::Pairing;
use ark_ec::{CurveGroup, PrimeGroup};

use super::random;
use crate::{Curve, Group, Scalar};

/// Work that is set up and ready to be timed.
pub type Workload = Box<dyn Fn()>;

fn workload<T>(work: impl Fn() -> T + 'static) -> Option<Workload> {
    Some(Box::new(move || drop(black_box(work()))))
}

/// `count` of `"pairing"`, `"g1-mul"` or `"g2-mul"`.
pub fn ours<C: Curve>(operation: &str, count: usize, rng: &mut Rng) -> Option<Workload> {
    let scalars: Vec<C::Scalar> = (0..count).map(|_| Scalar::random(rng)).collect();
    let g1 = C::G1::mul_each(&vec![C::G1::generator(); count], &scalars);
    let g2 = C::G2::mul_each(&vec![C::G2::generator(); count], &scalars);
    match operation {
        "pairing" => workload(move || {
            g1.iter().zip(&g2).map(|(&p, &q)| C::pairing_product(&[(p, &C::prepare(&[q])[0])])).collect::<Vec<_>>()
        }),
        "g1-mul" => workload(move || C::G1::mul_each(&g1, &scalars)),
        "g2-mul" => workload(move || C::G2::mul_each(&g2, &scalars)),
        _ => None,
    }
}

/// As [`ours`].
pub fn stock<E: Pairing>(operation: &str, count: usize, rng: &mut Rng) -> Option<Workload> {
    let scalars: Vec<E::ScalarField> = (0..count).map(|_| random(rng)).collect();
    let g1: Vec<E::G1> = scalars.iter().map(|k| E::G1::generator() * k).collect();
    let g2: Vec<E::G2> = scalars.iter().map(|k| E::G2::generator() * k).collect();
    match operation {
        "pairing" => workload(move || {
            g1.iter().zip(&g2).map(|(p, q)| E::pairing(p.into_affine(), q.into_affine())).collect::<Vec<_>>()
        }),
        "g1-mul" => workload(move || g1.iter().zip(&scalars).map(|(p, k)| *p * k).collect::<Vec<_>>()),
        "g2-mul" => workload(move || g2.iter().zip(&scalars).map(|(q, k)| *q * k).collect::<Vec<_>>()),
        _ => None,
    }
}
