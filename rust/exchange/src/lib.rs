//! Attribute-based key exchange, after Kolesnikov, Krawczyk, Lindell, Malozemoff and Rabin (CCS 2016).
//!
//! From the bottom up: [`bls`] signatures certify the keys of [`ase`]; an [`Issuer`] turns attribute values into such
//! keys, simply or [`blind`]ly; and the [`handshake`] shows that a [`Credential`] meets a policy. Section numbers
//! refer to the paper. Nothing here does I/O, reads a clock or draws randomness.

#![allow(dead_code, unused_imports)]
pub mod ase;
mod batch;
pub mod bls;
mod identity;
pub mod limits;
mod memo;
pub use batch::Origin;
pub use identity::{ServerIdentity, ServerKey};
