//! Ciphertext-policy attribute-based encryption, with outsourced decryption.
//!
//! An [`Authority`] issues [`SecretKey`]s. Its [`PublicKey`] wraps a [`FileKey`] in a [`Header`] that opens for the
//! keys that meet a policy. A secret key can be split into a [`TransformKey`], for a proxy that does the pairings,
//! and a [`RetrievalKey`]. A header may have a [`Stanza`] for each of several authorities.
//! `docs/formats/encryption.md` specifies every byte.
//!
//! Groups G1 and G2 are written additively: `[x]` is x times the generator of the group that a component lives in.
//!
//! A module imports only from the rows below its own, or from those after it in its row:
//!
//! | Layer | Modules |
//! |---|---|
//! | Secret keys | `bare`, `authority`, `outsourcing`, `secret_key`, `holder` |
//! | Public keys and headers | `wrapping`, `public_key`, `amendment`, `realm`, `header`, `roster`, `fingerprint` |
//! | The schemes, and what is kept between calls | `context`, `schemes`, `access`, `cache` |
//! | Algebra | `sharing`, `product`, `bases`, `recurring`, `points` |

mod access;
mod amendment;
mod authority;
#[cfg(feature = "bare")]
mod bare;
mod bases;
mod cache;
mod context;
mod fingerprint;
mod header;
mod holder;
mod outsourcing;
mod points;
mod product;
mod public_key;
mod realm;
mod recurring;
mod roster;
mod schemes;
mod secret_key;
mod sharing;
#[cfg(test)]
mod tests;
mod wrapping;

pub use access::Access;
pub use amendment::Changes;
pub use authority::Authority;
#[cfg(feature = "bare")]
pub use bare::{BareCiphertext, BarePolicy};
pub use context::Context;
pub use fingerprint::{AuthorityId, Fingerprint};
pub use header::{FileKey, Header, Stanza};
pub use outsourcing::{RetrievalKey, TransformKey};
pub use public_key::PublicKey;
pub use roster::{Recipient, Roster};
pub use schemes::OptimizationGoal;
pub use secret_key::SecretKey;
pub use sharing::{Choice, Sharing};
pub use wrapping::Cost;
