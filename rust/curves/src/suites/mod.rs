//! The curves. Each is a Cargo feature, so that building a module compiles only its own curve's kernels.

#[cfg(feature = "bls12-381")]
pub(crate) mod bls12_381;
#[cfg(feature = "bn254")]
pub(crate) mod bn254;
mod public;
mod tower;

#[cfg(feature = "bls12-381")]
pub use bls12_381::Bls12_381;
#[cfg(feature = "bn254")]
pub use bn254::Bn254;
