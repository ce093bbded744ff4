//! Generates the straight-line multiplication kernels, the GLV lattices and each curve's constants, from its parameter x.

mod columns;
mod curve;
mod fp2;
mod lane_bounds;
mod lane_kernels;
mod lattice;
mod stock;
mod word_kernels;

use std::{env, fs, io, path::PathBuf};

use num_bigint::BigInt;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);

    let is_enabled =
        |curve: &curve::Curve| env::var_os(format!("CARGO_FEATURE_{}", curve.name.to_uppercase())).is_some();
    for curve in curve::all().into_iter().filter(is_enabled) {
        curve.check();
        let curve::Curve { name, x, p, r, .. } = &curve;
        let source = [
            format!("pub const X: i128 = {x};"),
            format!("pub const X_SQUARED: &[u64] = &{:?};", digits(&x.pow(2), 64, 4)),
            word_kernels::generate("FqKernels", p),
            word_kernels::generate("FrKernels", r),
            lane_kernels::generate("FqKernels", p),
            lattice::generate(p, r),
        ];
        fs::write(folder.join(format!("{name}.rs")), source.join("\n"))?;
        if let Some(equation) = curve.equation {
            fs::write(folder.join(format!("{name}_stock.rs")), stock::generate(&curve, equation))?;
        }
    }
    Ok(())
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
