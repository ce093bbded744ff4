//! Bounds on input. Each is checked before the work or the allocation that it guards.

use crate::{Code, Result};

/// A named bound.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// What is counted, in the plural.
    pub counts: &'static str,
    /// The largest count that is allowed.
    pub max: usize,
}

impl Limit {
    /// Refuses a count past the limit.
    pub fn check(self, count: usize) -> Result<()> {
        if count <= self.max {
            return Ok(());
        }
        Err(Code::LimitExceeded.error(format!("Too many {}: the limit is {}", self.counts, self.max)))
    }
}

/// The size of a policy's text.
pub const POLICY_BYTES: Limit = Limit { counts: "bytes of policy text", max: 256 * 1024 };
/// Each bracket and each `not` is a level.
pub const POLICY_NESTING: Limit = Limit { counts: "levels of nesting in a policy", max: 256 };
/// The credential bits that one login reads.
pub const LOGIN_INPUT_BITS: Limit = Limit { counts: "input bits in a login", max: 4096 };
/// The AND gates of one login, after optimisation.
pub const AND_GATES: Limit = Limit { counts: "AND gates in a login", max: 2_000_000 };
/// Gates of any kind, before folding and sharing.
pub const GATES: Limit = Limit { counts: "gates", max: 16_000_000 };
/// The wires of a circuit file.
pub const WIRES: Limit = Limit { counts: "wires in a circuit file", max: 16_000_000 };
/// The rows of an encryption policy, after numbers are expanded.
pub const POLICY_ROWS: Limit = Limit { counts: "rows in an encryption policy", max: 10_000 };
/// The attributes of a decryption key, after numbers are expanded.
pub const KEY_ATTRIBUTES: Limit = Limit { counts: "attributes in a key", max: 10_000 };
