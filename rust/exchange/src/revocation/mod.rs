//! Revocation with nothing for a holder to update. Each credential has a random id among its bits, the issuer signs
//! the list of revoked ids, and a login's circuit includes "my id is not in the list".

mod circuit;
pub(crate) mod coding;
mod list;

use abke_wire::Rng;

pub(crate) use self::circuit::ListCircuit;
pub use self::list::{RevocationList, Validity};

/// The width of a revocation id.
pub const ID_BITS: usize = 24;

/// Any id, with equal chance. The issuer must claim it before it is used.
pub(crate) fn random_id(rng: &mut Rng) -> u32 {
    u32::from_be_bytes(rng.bytes()) >> (32 - ID_BITS)
}
