//! arkworks' field tower and curve constants, rebuilt over the fast field.

/// Defines `Fq`, `Fr`, `Fq2` and the tower's configurations from the stock crate `$stock`, with `lift` and `lift2`,
/// which carry a stock constant over. The caller defines `times_xi`, on real and imaginary parts.
macro_rules! tower {
    ($stock:ident, $words:literal, $scalar_words:literal, $generated:literal) => {
        #[allow(clippy::all, unused, unsafe_code)]
        mod generated {
            use core::mem::MaybeUninit;

            use crate::digits::{Lattice, LatticeVector};
            use crate::field::WordKernels;
            use crate::lanes::LaneKernels;
            use crate::simd::{Lanes, Wide, splat_all, store};

            include!(concat!(env!("OUT_DIR"), $generated));
        }

        pub type Fq = crate::field::FastFp<$stock::FqConfig, generated::FqKernels, $words>;
        pub type Fr = crate::field::FastFp<$stock::FrConfig, generated::FrKernels, $scalar_words>;
        pub type Fq2 = ark_ff::Fp2<Fq2Config>;

        const fn lift(value: $stock::Fq) -> Fq {
            Fq::new_unchecked(value.0)
        }

        const fn lift2(value: $stock::Fq2) -> Fq2 {
            Fq2::new(lift(value.c0), lift(value.c1))
        }

        const fn lift_all<const N: usize>(values: &[$stock::Fq2]) -> [Fq2; N] {
            let mut lifted = [<Fq2 as ark_ff::AdditiveGroup>::ZERO; N];
            let mut index = 0;
            while index < N {
                lifted[index] = lift2(values[index]);
                index += 1;
            }
            lifted
        }

        #[derive(Clone, Copy)]
        pub struct Fq2Config;

        /// i² = −1.
        impl ark_ff::Fp2Config for Fq2Config {
            type Fp = Fq;

            const NONRESIDUE: Fq = lift($stock::Fq2Config::NONRESIDUE);
            const FROBENIUS_COEFF_FP2_C1: &[Fq] = &[<Fq as ark_ff::Field>::ONE, Self::NONRESIDUE];

            fn mul_fp_by_nonresidue_in_place(value: &mut Fq) -> &mut Fq {
                ark_ff::AdditiveGroup::neg_in_place(value)
            }
        }

        #[derive(Clone, Copy)]
        pub struct Fq6Config;

        impl ark_ff::Fp6Config for Fq6Config {
            type Fp2Config = Fq2Config;

            const NONRESIDUE: Fq2 = lift2($stock::Fq6Config::NONRESIDUE);
            const FROBENIUS_COEFF_FP6_C1: &[Fq2] = &lift_all::<6>($stock::Fq6Config::FROBENIUS_COEFF_FP6_C1);
            const FROBENIUS_COEFF_FP6_C2: &[Fq2] = &lift_all::<6>($stock::Fq6Config::FROBENIUS_COEFF_FP6_C2);

            fn mul_fp2_by_nonresidue_in_place(value: &mut Fq2) -> &mut Fq2 {
                (value.c0, value.c1) = times_xi(&value.c0, &value.c1);
                value
            }
        }

        #[derive(Clone, Copy)]
        pub struct Fq12Config;

        impl ark_ff::Fp12Config for Fq12Config {
            type Fp6Config = Fq6Config;

            const NONRESIDUE: ark_ff::Fp6<Fq6Config> = {
                let stock = $stock::Fq12Config::NONRESIDUE;
                ark_ff::Fp6::new(lift2(stock.c0), lift2(stock.c1), lift2(stock.c2))
            };
            const FROBENIUS_COEFF_FP12_C1: &[Fq2] = &lift_all::<12>($stock::Fq12Config::FROBENIUS_COEFF_FP12_C1);
        }

        /// The two primitive cube roots of unity in Fp.
        const CUBE_ROOTS: [Fq; 2] = [Fq6Config::FROBENIUS_COEFF_FP6_C1[2].c0, Fq6Config::FROBENIUS_COEFF_FP6_C1[4].c0];

        /// ξ^((p − 1)/3) and ξ^((p − 1)/2), by which Frobenius acts on a twist's coordinates.
        fn twist_factors() -> [Fq2; 2] {
            let sixth = Fq12Config::FROBENIUS_COEFF_FP12_C1[1];
            [Fq6Config::FROBENIUS_COEFF_FP6_C1[1], sixth * sixth * sixth]
        }

        crate::suites::tower::stock_curve!(G1Model, Fq, lift, $stock::g1::Config);
        crate::suites::tower::stock_curve!(G2Model, Fq2, lift2, $stock::g2::Config);
    };
}

/// Defines `$name`, with the constants of the curve `$stock`.
macro_rules! stock_curve {
    ($name:ident, $field:ty, $lift:ident, $stock:ty) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct $name;

        impl $name {
            const COEFF_B: $field = $lift(<$stock>::COEFF_B);
            const BASE_POINT: [$field; 2] = [$lift(<$stock>::GENERATOR.x), $lift(<$stock>::GENERATOR.y)];
        }
    };
}

/// Defines the module `stock` for a curve that arkworks has no crate for, from `build/stock.rs`.
#[allow(unused_macros)]
macro_rules! generated_stock {
    ($generated:literal) => {
        #[allow(clippy::all, unused, unexpected_cfgs)]
        pub(crate) mod stock {
            include!(concat!(env!("OUT_DIR"), $generated));
        }
    };
}

#[allow(unused_imports)]
pub(super) use {generated_stock, stock_curve, tower};
