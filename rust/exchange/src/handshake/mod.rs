//! Figure 6.1 on a hostile network, as two state machines with no I/O.
//!
//! ```text
//! client                                                server
//!   hello    key shares                            ──▶
//!                                                  ◀──  offer      key shares, policy, issuers
//!   key      unlinked public keys (or decline)     ──▶
//!                                                  ◀──  challenge  encrypted labels, garbled circuits
//! version 2, whose challenge carries its seed under the true labels:
//!   finish   if the challenge was honest           ──▶
//! version 1:
//!   commit   to the output labels                  ──▶
//!                                                  ◀──  open       the seed of the challenge
//!   reveal   if the challenge was honest           ──▶
//!                                                  ◀──  accept     if the labels are the true ones
//! ```
//!
//! The versions share all up to the challenge. [`v1`] and [`v2`] have their endings.
//! Each state is consumed by its transition, so an error ends the login and nothing is used twice.

mod agreement;
mod challenge;
pub mod client;
mod conversation;
mod demand;
mod extensions;
mod membership;
mod offer;
pub mod server;
#[cfg(test)]
mod tests;
pub mod v1;
pub mod v2;
mod version;
mod wallet;

use abke_wire::{Code, Error};

pub use self::agreement::HELLO_BYTES;
pub use self::challenge::Garbled;
pub use self::conversation::SessionSecrets;
pub use self::demand::{Demand, Issuers, Terms};
pub use self::extensions::Extensions;
pub use self::membership::Membership;
pub use self::offer::{Offer, OfferedIssuer};
pub use self::version::Version;
pub use self::wallet::{Refusal, Selection, Wallet};
use crate::ase::Form;

/// A message to send, and the most bytes that its answer may have.
pub struct Flight {
    /// The whole message.
    pub message: Vec<u8>,
    /// The longest answer that can be valid, so that the caller need not buffer a longer one.
    pub max_next_bytes: usize,
}

fn key_form(version: Version) -> Form {
    match version {
        Version::V1 => Form::Separate,
        Version::V2 => Form::Summed,
    }
}

fn unproven() -> Error {
    Code::PeerMisbehaved.error("The visitor did not prove that it meets the policy")
}

/// Bytes from the peer that do not parse are its fault.
fn blame_peer(error: Error) -> Error {
    if error.code == Code::Malformed {
        error.recast(Code::PeerMisbehaved, "The other side broke the protocol")
    } else {
        error
    }
}
