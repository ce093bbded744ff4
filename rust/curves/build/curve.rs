//! The curves, each given by its family and its parameter x.

use num_bigint::BigInt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// Barreto, Lynn and Scott's, of embedding degree 12. Ours all have the twist y² = x³ + b·ξ.
    Bls12,
    /// Barreto and Naehrig's. Ours all have the twist y² = x³ + b/ξ.
    Bn,
}

/// The equation y² = x³ + b, and ξ = `real_of_xi` + i.
#[derive(Clone, Copy)]
pub struct Equation {
    pub b: u32,
    pub real_of_xi: u32,
}

pub struct Curve {
    /// The name of its file in `src/suites`.
    pub name: &'static str,
    pub family: Family,
    pub x: BigInt,
    /// The field's modulus.
    pub p: BigInt,
    /// The groups' order.
    pub r: BigInt,
    /// The numbers of points on the curve and on its twist, over r.
    pub cofactors: [BigInt; 2],
    /// Only for a curve that arkworks has no crate for.
    pub equation: Option<Equation>,
}

pub fn all() -> [Curve; 5] {
    let bits = |positions: &[u32]| positions.iter().map(|position| 1_i128 << position).sum::<i128>();
    let equation = |b, real_of_xi| Some(Equation { b, real_of_xi });
    [
        Curve::new("bls12_381", Family::Bls12, -0xd201_0000_0001_0000, None),
        Curve::new("bn254", Family::Bn, 4_965_661_367_192_848_881, None),
        Curve::new("bls12_446", Family::Bls12, bits(&[73]) - bits(&[75, 63, 57, 50, 17, 0]), equation(1, 1)),
        Curve::new("bn446", Family::Bn, bits(&[110, 36, 0]), equation(257, 16)),
        Curve::new("bn382", Family::Bn, -bits(&[94, 78, 67, 64, 48, 0]), equation(2, 1)),
    ]
}

fn gcd(a: BigInt, b: BigInt) -> BigInt {
    if b == BigInt::ZERO { a } else { gcd(b.clone(), a % b) }
}

impl Curve {
    fn new(name: &'static str, family: Family, x: i128, equation: Option<Equation>) -> Self {
        let x = BigInt::from(x);
        let at_x = |coefficients: &[i32]| coefficients.iter().fold(BigInt::ZERO, |sum, &next| sum * &x + next);
        let (p, r, cofactors) = match family {
            Family::Bls12 => {
                let (r, cofactor) = (at_x(&[1, 0, -1, 0, 1]), at_x(&[1, -2, 1]) / 3_u8);
                (&cofactor * &r + &x, r, [cofactor, at_x(&[1, -4, 5, 0, -4, 6, -4, -4, 13]) / 9_u8])
            }
            Family::Bn => {
                let cofactors = [at_x(&[1]), at_x(&[36, 36, 30, 6, 1])];
                (at_x(&[36, 36, 24, 6, 1]), at_x(&[36, 36, 18, 6, 1]), cofactors)
            }
        };
        Self { name, family, x, p, r, cofactors, equation }
    }

    /// Stops the build unless square roots and the subgroup checks are right for this curve.
    ///
    /// The checks of G2 and GT ask that Frobenius act as the trace less 1. An element that passes has an order that
    /// divides the number of points on the curve, so that number may share only r with the order of the whole group.
    pub fn check(&self) {
        let Self { p, r, cofactors: [cofactor, twist_cofactor], .. } = self;
        assert_eq!(p % 4_u8, 3.into(), "square roots take p ≡ 3 modulo 4");
        assert!(twist_cofactor.bit(0), "the point formulas are complete on the twist only if its order is odd");
        for other_cofactor in [twist_cofactor.clone(), (p.pow(4) - p.pow(2) + 1_u8) / r] {
            assert_eq!(gcd(cofactor * r, other_cofactor), 1.into(), "a subgroup check would pass too much");
        }
    }
}
