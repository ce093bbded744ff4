//! GT, and a compressed form that is checked when it is read.

use abke_wire::{Code, Error, Result};
use ark_ff::{AdditiveGroup, Field, Fp6, Fp12Config};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroize;

use super::{Engine, Fq2, Fq12, GtComb, Spread};
use crate::field::Coordinate;

/// An element of the subgroup of order r in Fp12.
#[derive(Clone, Copy)]
pub struct Gt<E: Engine>(pub(crate) Fq12<E>);

fn coefficients<E: Engine>(value: &mut Fq12<E>) -> [&mut Fq2<E>; 6] {
    let (even, odd) = (&mut value.c0, &mut value.c1);
    [&mut even.c0, &mut even.c1, &mut even.c2, &mut odd.c0, &mut odd.c1, &mut odd.c2]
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

    /// c₀ + c₁·w has norm 1, so it is (t + w)/(t − w) for t = (1 + c₀)/c₁ in Fp6. This writes t, high part first.
    pub(crate) fn compress(&self) -> Vec<u8> {
        let t = (self.0.c0 + Fp6::ONE) * self.0.c1.inverse().unwrap_or_default();
        let mut bytes = vec![0; Self::COMPRESSED_BYTES];
        bytes.chunks_exact_mut(Fq2::<E>::BYTES).zip([t.c2, t.c1, t.c0]).for_each(|(slot, part)| part.write_to(slot));
        bytes
    }

    /// Reads [`Self::compress`], and refuses anything outside GT. It never gives 0 or 1, since neither has the form
    /// (t + w)/(t − w). It also gives the squares that its check took, which are enough for a [`GtComb`].
    pub(crate) fn decompress(bytes: &[u8]) -> Result<(Self, Vec<Spread<E>>)> {
        let badly_encoded = || invalid("its encoding is wrong");
        let parts: Option<Vec<Fq2<E>>> = bytes.chunks_exact(Fq2::<E>::BYTES).map(Coordinate::read_from).collect();
        let (Some(&[c2, c1, c0]), true) = (parts.as_deref(), bytes.len() == Self::COMPRESSED_BYTES) else {
            return Err(badly_encoded());
        };
        let (t, w_squared) = (Fp6::new(c0, c1, c2), E::Fq12Config::NONRESIDUE);
        // (t + w)/(t − w) = (t² + w² + 2t·w)/(t² − w²).
        let t_squared = t.square();
        let inverse = (t_squared - w_squared).inverse().ok_or_else(badly_encoded)?;
        let value = Fq12::<E>::new((t_squared + w_squared) * inverse, t.double() * inverse);

        let (spread, frobenius) = (Spread::<E>::gather(&value), Spread::frobenius_map(1));
        let to_p = frobenius(&spread);
        let to_p_squared = frobenius(&to_p);
        // The squares are by a formula that holds only where the order divides p⁴ − p² + 1. Anywhere else they are no
        // powers of the value, and the test below would prove nothing.
        if frobenius(&frobenius(&to_p_squared)).times(&spread).scatter() != to_p_squared.scatter() {
            return Err(invalid("it is outside the cyclotomic subgroup"));
        }
        // The cyclotomic subgroup still has small factors. Within it, the powers p and p mod r agree only on GT.
        let squares = spread.squares(GtComb::<E>::SQUARES.max(E::SIZE_OF_X.ilog2() as usize + 2));
        if to_p.scatter() != E::to_short_p(&Spread::public_power_from(&squares, E::SIZE_OF_X)).scatter() {
            return Err(invalid("it is outside the group of prime order"));
        }
        Ok((Self(value), squares))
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
