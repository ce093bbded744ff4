//! Integers modulo the groups' order.

use core::ops::{Add, Mul, Neg, Sub};

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::{Zeroize, Zeroizing};

use crate::field::Prime;
use crate::group::hash::{expand_message, uniform_bytes};

/// A scalar. It has no `Debug`, since most are secret.
#[derive(Clone, Copy, Zeroize)]
pub struct Exponent<F: Prime>(pub(crate) F);

impl<F: Prime> From<u64> for Exponent<F> {
    fn from(value: u64) -> Self {
        Self(F::from(value))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {
        $(impl<F: Prime> $trait for Exponent<F> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        })*
    };
}

operators!(Add add, Sub sub, Mul mul);

impl<F: Prime> Neg for Exponent<F> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<F: Prime> ConditionallySelectable for Exponent<F> {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        let mut chosen = a.0;
        chosen.assign_if(&b.0, choice);
        Self(chosen)
    }
}

impl<F: Prime> ConstantTimeEq for Exponent<F> {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.0.same_as(&other.0)
    }
}

impl<F: Prime> PartialEq for Exponent<F> {
    fn eq(&self, other: &Self) -> bool {
        self.ct_eq(other).into()
    }
}

impl<F: Prime> Eq for Exponent<F> {}

impl<F: Prime> crate::Scalar for Exponent<F> {
    const ZERO: Self = Self(F::ZERO);
    const ONE: Self = Self(F::ONE);
    const BYTES: usize = F::MODULUS_BIT_SIZE.div_ceil(8) as usize;

    fn random(rng: &mut abke_wire::Rng) -> Self {
        // With 128 bits more than the order has, the remainder's bias is below 2⁻¹²⁸.
        let scalar = Self(if F::MODULUS_BIT_SIZE <= 384 {
            F::read_wide(&*Zeroizing::new(rng.bytes::<64>()))
        } else {
            F::read_wide(&*Zeroizing::new(rng.bytes::<80>()))
        });
        Self::conditional_select(&scalar, &Self::ONE, scalar.ct_eq(&Self::ZERO))
    }

    fn hash(message: &[u8], domain: &[u8]) -> Self {
        Self(F::read_wide(&expand_message(message, domain, uniform_bytes::<F>())))
    }

    fn invert(&self) -> Self {
        Self(self.0.inverse().unwrap_or_default())
    }

    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; Self::BYTES];
        self.0.write(&mut bytes);
        bytes
    }

    fn from_bytes(bytes: &[u8]) -> abke_wire::Result<Self> {
        if bytes.len() != Self::BYTES {
            return Err(abke_wire::Code::Malformed.error("A scalar has the wrong length"));
        }
        F::read(bytes)
            .map(Self)
            .ok_or_else(|| abke_wire::Code::Malformed.error("A scalar is not below the group's order"))
    }
}
