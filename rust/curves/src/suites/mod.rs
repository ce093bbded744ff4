//! The curves. Each is a Cargo feature, so that building a module compiles only its own curve's kernels.

mod bls12;
mod bn;
mod public;
mod tower;

#[cfg(feature = "bls12-381")]
pub(crate) mod bls12_381;
#[cfg(feature = "bls12-446")]
pub(crate) mod bls12_446;
#[cfg(feature = "bn254")]
pub(crate) mod bn254;
#[cfg(feature = "bn382")]
pub(crate) mod bn382;
#[cfg(feature = "bn446")]
pub(crate) mod bn446;

#[cfg(feature = "bls12-381")]
pub use bls12_381::Bls12_381;
#[cfg(feature = "bls12-446")]
pub use bls12_446::Bls12_446;
#[cfg(feature = "bn254")]
pub use bn254::Bn254;
#[cfg(feature = "bn382")]
pub use bn382::Bn382;
#[cfg(feature = "bn446")]
pub use bn446::Bn446;
