//! GT: powers, and a compressed form that is checked when it is read.

use abke_wire::{Code, Error, Result};
use ark_ff::{AdditiveGroup, Field, Fp6};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroize;

use super::{Engine, Fq2, Fq12, Spread};
use crate::digits::Digits;
use crate::field::Coordinate;
use crate::group::Model;
use crate::ladder;

/// An element of the subgroup of order r in Fp12.
#[derive(Clone, Copy)]
pub struct Gt<E: Engine>(pub(crate) Fq12<E>);

fn coefficients<E: Engine>(value: &mut Fq12<E>) -> [&mut Fq2<E>; 6] {
    let (even, odd) = (&mut value.c0, &mut value.c1);
    [&mut even.c0, &mut even.c1, &mut even.c2, &mut odd.c0, &mut odd.c1, &mut odd.c2]
}

fn frobenius<E: Engine>(mut value: Fq12<E>, power: usize) -> Fq12<E> {
    value.frobenius_map_in_place(power);
    value
}

fn invalid(cause: &str) -> Error {
    Code::Malformed.error(format!("An element of the target group is invalid: {cause}"))
}

impl<E: Engine> Gt<E> {
    pub(crate) const COMPRESSED_BYTES: usize = 3 * Fq2::<E>::BYTES;

    /// Divides by multiplying by the conjugate, which in GT is the inverse.
    pub(crate) fn over(self, mut other: Self) -> Self {
        other.0.conjugate_in_place();
        Self(self.0 * other.0)
    }

    pub(crate) fn power(&self, exponent: &<E::G1Model as Model>::Order) -> Self {
        let digits = Digits::of_scalar(exponent, &E::G1Model::LATTICE);
        Self(ladder::combine(&[(Spread::<E>::gather(&self.0), [&digits; 4])], E::G1Model::LATTICE.windows).scatter())
    }

    /// c₀ + c₁·w has norm 1, so it is (t + w)/(t − w) for t = (1 + c₀)/c₁ in Fp6. This writes t, high part first.
    pub(crate) fn compress(&self) -> Vec<u8> {
        let t = (self.0.c0 + Fp6::ONE) * self.0.c1.inverse().unwrap_or_default();
        let mut bytes = vec![0; Self::COMPRESSED_BYTES];
        bytes.chunks_exact_mut(Fq2::<E>::BYTES).zip([t.c2, t.c1, t.c0]).for_each(|(slot, part)| part.write_to(slot));
        bytes
    }

    /// Reads [`Self::compress`], and refuses anything outside GT. It never gives 0 or 1, since neither has the form
    /// (t + w)/(t − w).
    pub(crate) fn decompress(bytes: &[u8]) -> Result<Self> {
        let badly_encoded = || invalid("its encoding is wrong");
        let parts: Option<Vec<Fq2<E>>> = bytes.chunks_exact(Fq2::<E>::BYTES).map(Coordinate::read_from).collect();
        let (Some(&[c2, c1, c0]), true) = (parts.as_deref(), bytes.len() == Self::COMPRESSED_BYTES) else {
            return Err(badly_encoded());
        };
        let t = Fp6::new(c0, c1, c2);
        let value = Fq12::<E>::new(t, Fp6::ONE) * Fq12::<E>::new(t, -Fp6::ONE).inverse().ok_or_else(badly_encoded)?;

        // `to_short_p` squares by a formula that holds only where the order divides p⁴ − p² + 1. Anywhere else its
        // result is no power of the value, and the test below would prove nothing.
        if frobenius::<E>(value, 4) * value != frobenius::<E>(value, 2) {
            return Err(invalid("it is outside the cyclotomic subgroup"));
        }
        // The cyclotomic subgroup still has small factors. Within it, the powers p and p mod r agree only on GT.
        if frobenius::<E>(value, 1) != E::to_short_p(&Spread::gather(&value)).scatter() {
            return Err(invalid("it is outside the group of prime order"));
        }
        Ok(Self(value))
    }
}

impl<E: Engine> ConditionallySelectable for Gt<E> {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        let (mut chosen, mut other) = (a.0, b.0);
        for (chosen, other) in coefficients::<E>(&mut chosen).into_iter().zip(coefficients::<E>(&mut other)) {
            chosen.take_if(other, choice);
        }
        Self(chosen)
    }
}

impl<E: Engine> ConstantTimeEq for Gt<E> {
    fn ct_eq(&self, other: &Self) -> Choice {
        let mut difference = self.0 - other.0;
        coefficients::<E>(&mut difference).into_iter().fold(1.into(), |all, part| all & part.equals(&Fq2::<E>::ZERO))
    }
}

impl<E: Engine> Zeroize for Gt<E> {
    fn zeroize(&mut self) {
        self.0.zeroize();
    }
}
