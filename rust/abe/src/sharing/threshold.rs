//! Shamir's sharing at the points 1 to n. The child at position i, from 0, has the point i + 1.

use abke_curves::Scalar;
use abke_wire::{Rng, in_slices, limits::POLICY_ROWS};

use crate::points::random_scalars;

/// How many operations on scalars run between pauses: about 10 ms of multiplications, or 3 ms of additions.
const OPERATIONS_IN_A_SLICE: usize = 100_000;

/// A point, or the distance between two, is at most the number of rows, so this many multiply within 64 bits.
const FACTORS_IN_A_WORD: usize = 4;
const _: () = assert!(POLICY_ROWS.max < 1 << (64 / FACTORS_IN_A_WORD));

/// p(1) to p(count), for a random p of degree below `needed` with p(0) = secret.
///
/// The coins are p's forward differences at 0, so that stepping from one point to the next takes only additions.
pub async fn shamir<S: Scalar>(secret: S, needed: usize, count: usize, coins: &mut Rng) -> Vec<S> {
    let mut differences = vec![secret];
    differences.extend(random_scalars::<S>(needed.saturating_sub(1), coins));
    let mut step = |done: usize| {
        // A difference of order d affects p only d steps later, so one of higher order than the steps left is dropped.
        differences.truncate(count - done + 1);
        for order in 1..differences.len() {
            differences[order - 1] = differences[order - 1] + differences[order];
        }
        differences[0]
    };
    in_slices(count, OPERATIONS_IN_A_SLICE.div_ceil(needed.max(1)), |range| range.map(&mut step).collect()).await
}

/// 1/i! for each i up to the widest threshold of a tree.
pub struct Lagrange<S>(Vec<S>);

impl<S: Scalar> Lagrange<S> {
    /// Takes one inversion, or none for a tree with no threshold.
    pub fn new(widest: Option<usize>) -> Self {
        let Some(widest) = widest else { return Self(Vec::new()) };
        let mut inverses = vec![product::<S>(1..=widest).invert(); widest + 1];
        for i in (1..=widest).rev() {
            inverses[i - 1] = inverses[i] * S::from(i as u64);
        }
        Self(inverses)
    }

    /// The weights that give p(0) from the shares at these positions.
    ///
    /// With T the points taken and n the last of them, the weight of x is ∏ m/(m − x) over the other m in T, which is
    /// ± ∏_{m ∈ T} m · ∏_{m ≤ n, m ∉ T} |m − x| / (x!·(n − x)!). It is negative when an odd number of T are below x.
    pub async fn at_zero(&self, positions: &[usize]) -> Vec<S> {
        let points: Vec<_> = positions.iter().map(|position| position + 1).collect();
        let last = points.iter().copied().max().unwrap_or(0);
        let mut is_taken = vec![false; last + 1];
        points.iter().for_each(|&x| is_taken[x] = true);
        let gaps: Vec<_> = (1..last).filter(|&m| !is_taken[m]).collect();

        let numerator = product::<S>(points.iter().copied());
        let weight = |&x: &usize| {
            let size = numerator * product(gaps.iter().map(|m| m.abs_diff(x))) * self.0[x] * self.0[last - x];
            let taken_below = x - 1 - gaps.partition_point(|&m| m < x);
            if taken_below % 2 == 0 { size } else { -size }
        };
        let at_once = OPERATIONS_IN_A_SLICE.div_ceil(gaps.len() + 8);
        in_slices(points.len(), at_once, |range| points[range].iter().map(weight).collect()).await
    }
}

fn product<S: Scalar>(factors: impl Iterator<Item = usize>) -> S {
    let (mut product, mut word) = (S::ONE, 1);
    for (index, factor) in factors.enumerate() {
        word *= factor as u64;
        if (index + 1) % FACTORS_IN_A_WORD == 0 {
            product = product * S::from(core::mem::replace(&mut word, 1));
        }
    }
    product * S::from(word)
}
