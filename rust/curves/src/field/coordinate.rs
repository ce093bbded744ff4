//! Fp and Fp2 as the fields that points live in. Every curve has p ≡ 3 (mod 4) and Fp2 = Fp[i].

use ark_ff::{AdditiveGroup, BigInteger, Field, Fp2, Fp2Config, MontConfig, PrimeField};
use subtle::Choice;

use super::{FastFp, Prime, Ring, WordKernels};
use crate::lanes::{Batch, LaneKernels, Quad, Quad2, map_in_lanes};

/// The field of G1's or G2's coordinates.
pub trait Coordinate: Field<BasePrimeField: Prime> + Ring {
    const BYTES: usize;

    /// Four elements of this field, with one in each lane.
    type Batch: Batch<Element = Self>;

    /// A square root of each value that has one.
    fn square_roots(values: &[Self]) -> Vec<Option<Self>>;

    /// Takes `other` where `choice` is set.
    fn take_if(&mut self, other: &Self, choice: Choice);

    fn equals(&self, other: &Self) -> Choice {
        let parts = self.to_base_prime_field_elements().zip(other.to_base_prime_field_elements());
        parts.fold(Choice::from(1), |all, (a, b)| all & a.same_as(&b))
    }

    /// Whether this is the larger of ±this, comparing the imaginary parts first.
    fn is_larger(&self) -> Choice {
        self.to_base_prime_field_elements()
            .fold(Choice::from(0), |lower, part| part.is_high() | (part.same_as(&AdditiveGroup::ZERO) & lower))
    }

    /// RFC 9380's `sgn0`.
    fn sign(&self) -> bool {
        let first_nonzero = self.to_base_prime_field_elements().find(|part| *part != AdditiveGroup::ZERO);
        first_nonzero.is_some_and(|part| part.into_bigint().is_odd())
    }

    /// Writes each part as a big-endian integer, with the imaginary part first.
    fn write_to(&self, bytes: &mut [u8]) {
        let chunks = bytes.rchunks_exact_mut(Self::BasePrimeField::BYTES);
        chunks.zip(self.to_base_prime_field_elements()).for_each(|(chunk, part)| part.write(chunk));
    }

    /// Reads [`Self::write_to`], if each part is below p.
    fn read_from(bytes: &[u8]) -> Option<Self> {
        Self::from_base_prime_field_elems(bytes.rchunks_exact(Self::BasePrimeField::BYTES).map_while(Prime::read))
    }
}

/// 1/x for each x, and 0 for 0, with one inversion in all.
pub fn invert_all<F: Coordinate>(values: &[F]) -> Vec<F> {
    let or_one = |value: &F| {
        let mut factor = *value;
        factor.take_if(&F::ONE, value.equals(&F::ZERO));
        factor
    };
    let nonzero: Vec<F> = values.iter().map(or_one).collect();
    let mut inverses = invert_together(&nonzero, |product| product.inverse().unwrap_or_default());
    inverses.iter_mut().zip(values).for_each(|(inverse, value)| inverse.take_if(&F::ZERO, value.equals(&F::ZERO)));
    inverses
}

/// 1/x for each x, none of which is zero, by inverting only their product (Montgomery's trick).
pub fn invert_together<R: Ring>(values: &[R], invert: impl FnOnce(&R) -> R) -> Vec<R> {
    let mut product = R::unit();
    let mut inverses = Vec::with_capacity(values.len());
    for value in values {
        inverses.push(product);
        product = product.times(value);
    }
    let mut rest = if values.is_empty() { product } else { invert(&product) };
    for (inverse, value) in inverses.iter_mut().zip(values).rev() {
        (*inverse, rest) = (inverse.times(&rest), rest.times(value));
    }
    inverses
}

/// Finds t = a^((p − 3)/4) for each a, which gives a root and its inverse for one exponentiation. If a is a square
/// other than 0, s = t·a has s² = a and t·s = 1. If a is no square, s² = −a and t·s = −1.
fn inverse_roots<F: Prime<Kernels: LaneKernels>>(values: &[F]) -> Vec<F> {
    let exponent = F::MODULUS >> 2;
    match values {
        [lone] => vec![lone.power(exponent.as_ref())],
        _ => map_in_lanes(values, |quad: &Quad<F>| quad.power(exponent.as_ref())),
    }
}

impl<Stock: MontConfig<N>, K: WordKernels<N> + LaneKernels, const N: usize> Coordinate for FastFp<Stock, K, N> {
    const BYTES: usize = 8 * N;

    type Batch = Quad<Self>;

    fn square_roots(values: &[Self]) -> Vec<Option<Self>> {
        let roots = inverse_roots(values).into_iter().zip(values).map(|(t, a)| (t * a, a));
        roots.map(|(root, a)| bool::from(root.square().equals(a)).then_some(root)).collect()
    }

    fn take_if(&mut self, other: &Self, choice: Choice) {
        self.assign_if(other, choice);
    }
}

impl<P: Fp2Config<Fp: Prime<Kernels: LaneKernels>>> Coordinate for Fp2<P> {
    const BYTES: usize = 2 * P::Fp::BYTES;

    type Batch = Quad2<P>;

    /// (x + yi)² = a + bi has x² or −y² equal to δ = (a + √(a² + b²))/2, and 2xy = b.
    fn square_roots(values: &[Self]) -> Vec<Option<Self>> {
        let half = -P::Fp::from_bigint(P::Fp::MODULUS_MINUS_ONE_DIV_TWO).unwrap_or_default();
        let norms: Vec<P::Fp> = values.iter().map(|value| value.c0.square() + value.c1.square()).collect();
        let deltas = inverse_roots(&norms).into_iter().zip(&norms).zip(values).map(|((t, norm), value)| {
            let mut delta = (value.c0 + t * norm) * half;
            // With b = 0 the root of the norm may be −a, and the other sign is needed.
            delta.assign_if(&value.c0, value.c1.same_as(&P::Fp::ZERO));
            delta
        });
        let deltas: Vec<P::Fp> = deltas.collect();
        let roots = inverse_roots(&deltas).into_iter().zip(&deltas).zip(values).map(|((t, delta), value)| {
            let (s, other) = (t * delta, value.c1 * t * half);
            let mut root = Self::new(-other, s);
            root.take_if(&Self::new(s, other), s.square().same_as(delta));
            bool::from(root.square().equals(value)).then_some(root)
        });
        roots.collect()
    }

    fn take_if(&mut self, other: &Self, choice: Choice) {
        self.c0.assign_if(&other.c0, choice);
        self.c1.assign_if(&other.c1, choice);
    }
}
