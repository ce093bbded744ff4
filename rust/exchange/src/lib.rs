//! Attribute-based key exchange, after Kolesnikov, Krawczyk, Lindell, Malozemoff and Rabin (CCS 2016).
//!
//! From the bottom up: [`bls`] signatures certify the keys of [`ase`]; an [`Issuer`] turns attribute values into such
//! keys, simply or [`blind`]ly; and the [`handshake`] shows that a [`Credential`] meets a policy. Section numbers
//! refer to the paper. Nothing here does I/O, reads a clock or draws randomness.

pub mod ase;
mod batch;
pub mod blind;
pub mod bls;
mod credential;
mod features;
pub mod handshake;
mod identity;
mod issuer;
mod issuer_key;
pub mod limits;
mod memo;
mod program;
pub mod pseudonym;
pub mod revocation;
mod statement;
#[cfg(test)]
mod tests;

pub use batch::Origin;
pub use credential::Credential;
pub use features::Features;
pub use identity::{ServerIdentity, ServerKey};
pub use issuer::Issuer;
pub use issuer_key::{IssuerKey, Keyring};
pub use program::{Compiler, Program};
pub use statement::{Statement, link_digest};
