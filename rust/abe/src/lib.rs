//! Ciphertext-policy attribute-based encryption, with outsourced decryption.
//!
//! An [`Authority`] issues [`SecretKey`]s. Its [`PublicKey`] wraps a [`FileKey`] in a [`Header`] that opens for the
//! keys that meet a policy. A secret key can be split into a [`TransformKey`], for a proxy that does the pairings,
//! and a [`RetrievalKey`]. `docs/formats/encryption.md` specifies every byte.
//!
//! Groups G1 and G2 are written additively: `[x]` is x times the generator of the group that a component lives in.

mod access;
mod authority;
mod bases;
mod context;
mod header;
mod holder;
mod outsourcing;
mod points;
mod product;
mod public_key;
mod realm;
mod schemes;
mod secret_key;
mod sharing;
#[cfg(test)]
mod tests;

pub use authority::Authority;
pub use context::Context;
pub use header::{FileKey, Header};
pub use outsourcing::{RetrievalKey, TransformKey};
pub use public_key::{Cost, PublicKey};
pub use realm::{AuthorityId, Fingerprint};
pub use schemes::Goal;
pub use secret_key::SecretKey;
