//! What an arkworks crate would hold, for a curve that has none: its fields, towers, groups and pairing, unmodified.
//!
//! Our arithmetic takes its constants from this, and the tests compare with it.

use num_bigint::{BigInt, Sign};

use crate::curve::{Curve, Equation, Family};
use crate::fp2::Fp2;

pub fn generate(curve: &Curve, Equation { b, real_of_xi }: Equation) -> String {
    let Curve { name, family, p, r, cofactors, .. } = curve;
    let (b, xi) = (Fp2::new(b, 0, p), Fp2::new(real_of_xi, 1, p));
    let twist_b = &b * &if *family == Family::Bls12 { xi.clone() } else { xi.inverse() };

    // Entry n is ξ^((pⁿ − 1)/6), by which the power pⁿ multiplies w.
    let first = xi.power(&(p / 6_u8));
    let frobenius = std::iter::successors(Some(xi.integer(1)), |last| Some(&last.conjugate() * &first));
    let frobenius: Vec<_> = frobenius.take(12).collect();
    let powers = |count: usize, exponent: u8| {
        frobenius[..count].iter().map(|entry| in_fp2(&entry.power(&exponent.into())) + ", ").collect::<String>()
    };

    format!(
        r#"use ark_ec::short_weierstrass::{{Affine, SWCurveConfig}};
        use ark_ff::{{AdditiveGroup, Field, MontFp}};
        {fq}
        {fr}
        pub type Fq2 = ark_ff::Fp2<Fq2Config>;
        pub type Fq6 = ark_ff::Fp6<Fq6Config>;
        pub struct Fq2Config;
        impl ark_ff::Fp2Config for Fq2Config {{
            type Fp = Fq;
            const NONRESIDUE: Fq = MontFp!("-1");
            const FROBENIUS_COEFF_FP2_C1: &[Fq] = &[Fq::ONE, Self::NONRESIDUE];
            fn mul_fp_by_nonresidue_in_place(value: &mut Fq) -> &mut Fq {{ value.neg_in_place() }}
        }}
        #[derive(Clone, Copy)] pub struct Fq6Config;
        impl ark_ff::Fp6Config for Fq6Config {{
            type Fp2Config = Fq2Config;
            const NONRESIDUE: Fq2 = {xi};
            const FROBENIUS_COEFF_FP6_C1: &[Fq2] = &[{squares}];
            const FROBENIUS_COEFF_FP6_C2: &[Fq2] = &[{fourth_powers}];
            fn mul_fp2_by_nonresidue_in_place(value: &mut Fq2) -> &mut Fq2 {{
                let mut scaled = *value;
                for _ in 0..{doublings} {{ scaled.double_in_place(); }}
                *value = Fq2::new(scaled.c0 - value.c1, scaled.c1 + value.c0);
                value
            }}
        }}
        #[derive(Clone, Copy)] pub struct Fq12Config;
        impl ark_ff::Fp12Config for Fq12Config {{
            type Fp6Config = Fq6Config;
            const NONRESIDUE: Fq6 = Fq6::new(Fq2::ZERO, Fq2::ONE, Fq2::ZERO);
            const FROBENIUS_COEFF_FP12_C1: &[Fq2] = &[{plain}];
        }}
        pub mod g1 {{ {g1} }}
        pub mod g2 {{ {g2} }}
        {pairing}"#,
        fq = prime_field("Fq", p),
        fr = prime_field("Fr", r),
        xi = in_fp2(&xi),
        doublings = exact_log(real_of_xi),
        plain = powers(12, 1),
        squares = powers(6, 2),
        fourth_powers = powers(6, 4),
        g1 = group("Fq", in_fp, &b, &cofactors[0], r),
        g2 = group("Fq2", in_fp2, &twist_b, &cofactors[1], r),
        pairing = pairing(&(name[..1].to_uppercase() + &name[1..]), curve, &first),
    )
}

/// Stock arkworks multiplies by ξ with additions, as its own crates do, so that a benchmark against it is fair.
fn exact_log(real_of_xi: u32) -> u32 {
    assert!(real_of_xi.is_power_of_two());
    real_of_xi.ilog2()
}

fn in_fp(value: &Fp2) -> String {
    format!(r#"MontFp!("{}")"#, value.real)
}

fn in_fp2(value: &Fp2) -> String {
    format!(r#"Fq2::new(MontFp!("{}"), MontFp!("{}"))"#, value.real, value.imaginary)
}

fn words(value: &BigInt) -> Vec<u64> {
    value.to_u64_digits().1
}

/// arkworks asks for a generator only to find square roots and roots of unity, for which any non-square serves.
fn prime_field(name: &str, modulus: &BigInt) -> String {
    let is_square = |value: &u32| BigInt::from(*value).modpow(&(modulus >> 1), modulus) == 1.into();
    let non_square = 2 + (2..).take_while(is_square).count();
    format!(
        r#"#[derive(ark_ff::MontConfig)] #[modulus = "{modulus}"] #[generator = "{non_square}"] pub struct {name}Config;
        pub type {name} = ark_ff::Fp<ark_ff::MontBackend<{name}Config, {words}>, {words}>;"#,
        words = words(modulus).len(),
    )
}

fn group(field: &str, literal: fn(&Fp2) -> String, b: &Fp2, cofactor: &BigInt, r: &BigInt) -> String {
    let [x, y] = generator(b, cofactor, r).each_ref().map(literal);
    format!(
        r#"use super::*;
        #[derive(Clone, Default, PartialEq, Eq)] pub struct Config;
        impl ark_ec::CurveConfig for Config {{
            type BaseField = {field};
            type ScalarField = Fr;
            const COFACTOR: &[u64] = &{words:?};
            const COFACTOR_INV: Fr = MontFp!("{inverse}");
        }}
        impl SWCurveConfig for Config {{
            type ZeroFlag = ();
            const COEFF_A: {field} = {field}::ZERO;
            const COEFF_B: {field} = {b};
            const GENERATOR: Affine<Self> = Affine::new_unchecked({x}, {y});
        }}"#,
        words = words(cofactor),
        inverse = cofactor.modpow(&(r - 2_u8), r),
        b = literal(b),
    )
}

/// The cofactor times the point with the smaller y, at the least x of 1, 2, 3, … for which that is not the identity.
/// A `b` in Fp asks for a point over Fp.
fn generator<'p>(b: &Fp2<'p>, cofactor: &BigInt, r: &BigInt) -> [Fp2<'p>; 2] {
    let mut x = b.integer(0);
    loop {
        x = &x + &b.integer(1);
        let y = (&x.power(&3.into()) + b).smaller_root();
        let Some(y) = y.filter(|y| b.imaginary != BigInt::ZERO || y.imaginary == BigInt::ZERO) else { continue };
        let multiple = times(&[x.clone(), y, b.integer(1)], cofactor, b);
        if !multiple[2].is_zero() {
            let [_, y, z] = times(&multiple, r, b);
            assert!(z.is_zero() && !y.is_zero(), "the generator's order is not r");
            let inverse = multiple[2].inverse();
            return [&multiple[0] * &inverse, &multiple[1] * &inverse];
        }
    }
}

/// Double and add in projective coordinates, by the formulas of `src/group/point.rs`.
fn times<'p>(point: &[Fp2<'p>; 3], factor: &BigInt, b: &Fp2<'p>) -> [Fp2<'p>; 3] {
    let triple = |value: &Fp2<'p>| value * &b.integer(3);
    let add = |p: &[Fp2<'p>; 3], q: &[Fp2<'p>; 3]| {
        let crossed = |i: usize, j: usize| &(&p[i] * &q[j]) + &(&p[j] * &q[i]);
        let (xx_3, yy, zz_3b) = (triple(&(&p[0] * &q[0])), &p[1] * &q[1], &triple(&(&p[2] * &q[2])) * b);
        let (xy, yz, xz_3b) = (crossed(0, 1), crossed(1, 2), &triple(&crossed(0, 2)) * b);
        let (sum, difference) = (&yy + &zz_3b, &yy - &zz_3b);
        [
            &(&xy * &difference) - &(&yz * &xz_3b),
            &(&sum * &difference) + &(&xx_3 * &xz_3b),
            &(&yz * &sum) + &(&xx_3 * &xy),
        ]
    };
    (0..factor.bits() - 1).rev().fold(point.clone(), |sum, bit| {
        let doubled = add(&sum, &sum);
        if factor.bit(bit) { add(&doubled, point) } else { doubled }
    })
}

/// `frobenius` is ξ^((p − 1)/6).
fn pairing(name: &str, Curve { family, x, .. }: &Curve, frobenius: &Fp2) -> String {
    let (module, model, particular) = match family {
        Family::Bls12 => ("bls12", "Bls12", "const TWIST_TYPE: TwistType = TwistType::M;".into()),
        Family::Bn => {
            let [x_factor, y_factor] = [2, 3].map(|exponent| in_fp2(&frobenius.power(&exponent.into())));
            let constants = format!(
                "const TWIST_TYPE: TwistType = TwistType::D;
                const ATE_LOOP_COUNT: &[i8] = &{:?};
                const TWIST_MUL_BY_Q_X: Fq2 = {x_factor};
                const TWIST_MUL_BY_Q_Y: Fq2 = {y_factor};",
                signed_bits(&(x * 6_u8 + 2_u8).magnitude().clone().into()),
            );
            ("bn", "Bn", constants)
        }
    };
    let config = |config: &str, size_of_x: &BigInt, methods: &str| {
        format!(
            "pub struct {config};
            impl {model}Config for {config} {{
                type Fp = Fq;
                type Fp2Config = Fq2Config;
                type Fp6Config = Fq6Config;
                type Fp12Config = Fq12Config;
                type G1Config = g1::Config;
                type G2Config = g2::Config;
                const X: &[u64] = &{:?};
                const X_IS_NEGATIVE: bool = {};
                {particular}
                {methods}
            }}",
            words(size_of_x),
            x.sign() == Sign::Minus,
        )
    };
    let configs = match family {
        Family::Bls12 => {
            config("Exact", x, "")
                + &config("Config", &(x << (x.bits().next_multiple_of(64) - x.bits())), THROUGH_EXACT)
        }
        Family::Bn => config("Config", x, ""),
    };
    format!(
        "use ark_ec::{module}::{{{model}, {model}Config, G1Prepared, G2Prepared, TwistType}};
        use ark_ec::pairing::{{MillerLoopOutput, PairingOutput}};
        pub type {name} = {model}<Config>;
        {configs}"
    )
}

/// arkworks 0.6 finds a BLS12 curve's lines as if x filled its top word, and its pairing is wrong otherwise. So the lines
/// are found for x shifted up, whose first ones are those of x, and these methods do the rest with x itself.
const THROUGH_EXACT: &str = "
    fn multi_miller_loop(
        a: impl IntoIterator<Item = impl Into<G1Prepared<Self>>>,
        b: impl IntoIterator<Item = impl Into<G2Prepared<Self>>>,
    ) -> MillerLoopOutput<Bls12<Self>> {
        let a = a.into_iter().map(|p| G1Prepared::<Exact>(p.into().0));
        let b = b.into_iter().map(|q| {
            let G2Prepared::<Self> { ell_coeffs, infinity } = q.into();
            G2Prepared::<Exact> { ell_coeffs, infinity }
        });
        MillerLoopOutput(Exact::multi_miller_loop(a, b).0)
    }
    fn final_exponentiation(f: MillerLoopOutput<Bls12<Self>>) -> Option<PairingOutput<Bls12<Self>>> {
        Exact::final_exponentiation(MillerLoopOutput(f.0)).map(|value| PairingOutput(value.0))
    }";

/// The non-adjacent form of n, least significant digit first. Digit i is bit i + 1 of 3n, less that bit of n.
fn signed_bits(n: &BigInt) -> Vec<i8> {
    let triple = n * 3_u8;
    (1..triple.bits()).map(|bit| i8::from(triple.bit(bit)) - i8::from(n.bit(bit))).collect()
}
