//! The building blocks that the papers time, on our arithmetic.

use core::hint::black_box;

use abke_curves::reference::Workload;
use abke_curves::{Curve, Group, Scalar, Target};
use abke_wire::Rng;

use crate::SelectedCurve as C;

type G1 = <C as Curve>::G1;
type G2 = <C as Curve>::G2;

const DOMAIN: &[u8] = b"abke benchmark";

fn each<Input: 'static, Output>(inputs: Vec<Input>, work: impl Fn(&Input) -> Output + 'static) -> Option<Workload> {
    Some(Box::new(move || inputs.iter().for_each(|input| drop(black_box(work(input))))))
}

fn random<S: Scalar>(count: usize, rng: &mut Rng) -> Vec<S> {
    (0..count).map(|_| S::random(rng)).collect()
}

fn random_points<G: Group>(count: usize, rng: &mut Rng) -> Vec<G> {
    G::mul_each(&vec![G::generator(); count], &random(count, rng))
}

/// `count` of an operation, which is named as `g1.table` or `pairings.kept` is. Each takes a batch of
/// `width` points, or is a product of so many pairings.
pub fn workload(operation: &str, count: usize, width: usize, rng: &mut Rng) -> Option<Workload> {
    match operation.split_once('.')? {
        ("g1", method) => in_group::<G1>(method, count, width, rng),
        ("g2", method) => in_group::<G2>(method, count, width, rng),
        ("gt", method) => in_target(method, count, rng),
        ("pairings", method) => product(method, count, width, rng),
        _ => None,
    }
}

fn in_group<G: Group>(method: &str, count: usize, width: usize, rng: &mut Rng) -> Option<Workload> {
    let width = if method == "two" { 2 } else { width };
    let bases = random_points::<G>(width, rng);
    let scalars: Vec<Vec<G::Scalar>> = (0..count).map(|_| random(width, rng)).collect();
    match method {
        "variable" => each(scalars, move |k| G::mul_each(&bases, k)),
        "table" => {
            let table = bases.first()?.table();
            each(scalars, move |k| G::mul_table(&table, k))
        }
        "two" => each(scalars, move |k| G::combine(&bases, k)),
        "hash" => {
            let messages: Vec<Vec<[u8; 32]>> = (0..count).map(|_| (0..width).map(|_| rng.bytes()).collect()).collect();
            each(messages, |batch| G::hash(&batch.iter().map(|message| &message[..]).collect::<Vec<_>>(), DOMAIN))
        }
        _ => None,
    }
}

fn in_target(method: &str, count: usize, rng: &mut Rng) -> Option<Workload> {
    let base = C::pairing_product(&[(random_points(1, rng)[0], &C::prepare(&[G2::generator()])[0])]);
    match method {
        "variable" => each(random(count, rng), move |k| base.pow(k)),
        "table" => {
            let comb = base.comb();
            each(random(count, rng), move |k| <C as Curve>::Gt::pow_combed(&comb, k))
        }
        _ => None,
    }
}

fn product(method: &str, count: usize, pairs: usize, rng: &mut Rng) -> Option<Workload> {
    let left: Vec<Vec<G1>> = (0..count).map(|_| random_points(pairs, rng)).collect();
    let right: Vec<G2> = random_points(pairs, rng);
    let pair = |left: &Vec<G1>, lines: &[_]| C::pairing_product(&left.iter().copied().zip(lines).collect::<Vec<_>>());
    match method {
        "fresh" => each(left, move |left| pair(left, &C::prepare(&right))),
        "kept" => {
            let lines = C::prepare(&right);
            each(left, move |left| pair(left, &lines))
        }
        _ => None,
    }
}
