//! Generates the straight-line multiplication kernels and the GLV lattices, from each curve's parameter x.

mod columns;
mod lane_kernels;
mod lattice;
mod word_kernels;

use std::{env, fs, io, path::Path};

use num_bigint::BigInt;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build");

    let x = -BigInt::from(0xd201_0000_0001_0000_u64);
    let r: BigInt = x.pow(4) - x.pow(2) + 1;
    let p = (&x - 1_u8).pow(2) * &r / 3 + &x;
    write_curve("bls12_381", &p, &r)?;

    let x = BigInt::from(4_965_661_367_192_848_881_u64);
    let p: BigInt = 36 * x.pow(4) + 36 * x.pow(3) + 24 * x.pow(2) + 6 * &x + 1;
    let r = &p - 6 * x.pow(2);
    write_curve("bn254", &p, &r)
}

/// `p` is the field's modulus, and `r` the groups' order.
fn write_curve(name: &str, p: &BigInt, r: &BigInt) -> io::Result<()> {
    let source = [
        word_kernels::generate("FqKernels", p),
        word_kernels::generate("FrKernels", r),
        lane_kernels::generate("FqKernels", p),
        lattice::generate(p, r),
    ];
    let folder = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&folder).join(format!("{name}.rs")), source.join("\n"))
}

/// A function's body. Clippy does not finish on chains of bindings this long, so it sees only the signature.
fn kernel(body: String) -> String {
    format!("{{ #[cfg(clippy)] {{ loop {{}} }} #[cfg(not(clippy))] {{ {body} }} }}")
}

/// Appends a line of source.
#[macro_export]
macro_rules! emit {
    ($source:expr, $($format:tt)*) => {{
        $source.push_str(&format!($($format)*));
        $source.push('\n');
    }};
}

/// The low `count` digits of `value` in base 2^`width`, in two's complement if it is negative.
fn digits(value: &BigInt, width: usize, count: usize) -> Vec<u64> {
    let digit = |index: usize| (0..width).map(|bit| u64::from(value.bit((index * width + bit) as u64)) << bit).sum();
    (0..count).map(digit).collect()
}

/// −1/p modulo 2^`width`: the factor that makes a column's low limb vanish.
fn montgomery_factor(p: &BigInt, width: usize) -> u64 {
    let radix = BigInt::from(1) << width;
    digits(&-p.modpow(&((&radix >> 1) - 1), &radix), width, 1)[0]
}
