//! The list of a header's recipients, which every stanza of version 2 is bound to.

use abke_wire::limits::{Limit, POLICY_ROWS};
use abke_wire::{Preamble, Result, Writer};

use crate::fingerprint::AuthorityId;

/// The stanzas of one header.
pub const RECIPIENTS: Limit = Limit { counts: "recipients of a file", max: 16 };
/// A reader cannot count the rows of another authority, so it bounds the bytes.
pub const HEADER_BYTES: Limit =
    Limit { counts: "bytes in a header with additions or several recipients", max: 3_000_000 };

/// The preamble, and the length of the rest.
pub const FRAME_BYTES: usize = Preamble::BYTES + 4;
pub const MAC_BYTES: usize = 32;

/// A stanza that is still to be made. Recipients may be on different curves, so each is measured by its own key.
pub struct Recipient {
    /// Its suite, id and policy.
    pub listing: Vec<u8>,
    /// The rows of its policy.
    pub rows: usize,
    /// The length that it will have.
    pub stanza_bytes: usize,
}

/// Recipients that fit into one header.
pub struct Roster {
    pub(crate) bytes: Vec<u8>,
    pub(crate) header_bytes: usize,
}

impl Roster {
    /// Checks the limits on all of them together, before any stanza is made.
    pub fn new(recipients: &[Recipient]) -> Result<Self> {
        RECIPIENTS.check(recipients.len())?;
        let total = |size: fn(&Recipient) -> usize| recipients.iter().map(size).fold(0, usize::saturating_add);
        Limit { counts: "rows in the policies of all recipients", ..POLICY_ROWS }.check(total(|each| each.rows))?;
        let header_bytes = total(|each| each.stanza_bytes).saturating_add(FRAME_BYTES + 4 + MAC_BYTES);
        HEADER_BYTES.check(header_bytes)?;
        let bytes = Writer::collect(|writer| _ = writer.list(recipients, |writer, each| _ = writer.raw(&each.listing)));
        Ok(Self { bytes, header_bytes })
    }
}

/// One item of a roster.
pub fn listing(suite: [u8; 3], authority: &AuthorityId, policy: &str) -> Vec<u8> {
    Writer::collect(|writer| _ = writer.raw(&suite).raw(authority).text(policy))
}
