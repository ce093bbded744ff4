//! BLS12 and BN curves on arkworks, over a field tuned for WebAssembly.
//!
//! Protocols are written against [`Curve`]. Beneath it:
//!
//! | Module | Job |
//! |---|---|
//! | `field` | One element at a time: arkworks' types on generated kernels |
//! | `lanes` | Four elements at a time, in SIMD |
//! | `digits`, `ladder` | Multiplication by a secret, in a fixed sequence of operations |
//! | `group` | G1 and G2: formulas, batches, encoding and hashing |
//! | `pairing` | The Miller loop and GT |
//! | `raw` | Unchecked copies of elements, which `abke/hazmat` keeps between calls |
//! | `suites` | The two families, and each curve's parameters |

// Each curve uses only some of what they share.
#![cfg_attr(not(all(feature = "bls12-381", feature = "bn254")), allow(unused))]

mod digits;
mod field;
mod group;
mod ladder;
mod lanes;
mod pairing;
mod raw;
#[cfg(any(test, feature = "reference"))]
pub mod reference;
mod scalar;
mod simd;
#[cfg(not(target_feature = "simd128"))]
mod simd_portable;
mod suites;
mod traits;

pub use raw::Raw;
pub use suites::*;
pub use traits::{Coefficient, Curve, Group, Scalar, Target};
