//! The two curves. Every constant is read from the unmodified arkworks crate, or derived from its parameter.

mod bls12_381;
mod bn254;
mod public;
mod tower;

pub use bls12_381::Bls12_381;
pub use bn254::Bn254;
