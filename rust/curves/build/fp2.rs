//! Plain arithmetic in Fp2 = Fp[i], for deriving a curve's constants.

use std::ops::{Add, Mul, Sub};

use num_bigint::BigInt;

#[derive(Clone, PartialEq, Eq)]
pub struct Fp2<'p> {
    pub real: BigInt,
    pub imaginary: BigInt,
    p: &'p BigInt,
}

impl<'p> Fp2<'p> {
    pub fn new(real: impl Into<BigInt>, imaginary: impl Into<BigInt>, p: &'p BigInt) -> Self {
        let reduced = |value: BigInt| (value % p + p) % p;
        Self { real: reduced(real.into()), imaginary: reduced(imaginary.into()), p }
    }

    /// An integer, in the same field.
    pub fn integer(&self, value: i32) -> Self {
        Self::new(value, 0, self.p)
    }

    pub fn is_zero(&self) -> bool {
        *self == self.integer(0)
    }

    /// The power p.
    pub fn conjugate(&self) -> Self {
        Self::new(self.real.clone(), -&self.imaginary, self.p)
    }

    pub fn power(&self, exponent: &BigInt) -> Self {
        (0..exponent.bits()).rev().fold(self.integer(1), |power, bit| {
            let square = &power * &power;
            if exponent.bit(bit) { &square * self } else { square }
        })
    }

    pub fn inverse(&self) -> Self {
        let norm = self * &self.conjugate();
        &self.conjugate() * &norm.power(&(self.p - 2_u8))
    }

    /// The root whose first nonzero part, imaginary and then real, is at most (p − 1)/2.
    ///
    /// With n = a^((p − 1)/2), s = a^((p + 1)/4) has s² = n·a. If a is a square, n has norm 1, and 1/n is the square of
    /// (1 + n)^((p − 1)/2), or of i where n is −1 (Adj and Rodríguez-Henríquez, 2012).
    pub fn smaller_root(&self) -> Option<Self> {
        let half = self.p >> 1;
        let sum = &self.power(&half) + &self.integer(1);
        let factor = if sum.is_zero() { Self::new(0, 1, self.p) } else { sum.power(&half) };
        let root = &factor * &self.power(&((self.p + 1_u8) >> 2));
        let first_part = if root.imaginary == BigInt::ZERO { &root.real } else { &root.imaginary };
        let root = if *first_part > half { &self.integer(0) - &root } else { root };
        (&root * &root == *self).then_some(root)
    }
}

impl<'p> Add for &Fp2<'p> {
    type Output = Fp2<'p>;

    fn add(self, other: Self) -> Fp2<'p> {
        Fp2::new(&self.real + &other.real, &self.imaginary + &other.imaginary, self.p)
    }
}

impl<'p> Sub for &Fp2<'p> {
    type Output = Fp2<'p>;

    fn sub(self, other: Self) -> Fp2<'p> {
        Fp2::new(&self.real - &other.real, &self.imaginary - &other.imaginary, self.p)
    }
}

impl<'p> Mul for &Fp2<'p> {
    type Output = Fp2<'p>;

    fn mul(self, other: Self) -> Fp2<'p> {
        let real = &self.real * &other.real - &self.imaginary * &other.imaginary;
        Fp2::new(real, &self.real * &other.imaginary + &self.imaginary * &other.real, self.p)
    }
}
