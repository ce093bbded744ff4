//! The fields of a header, as they lie in a file.

use abke_curves::Curve;
use abke_policy::login::check_syntax;
use abke_wire::{Code, Error, Kind, Preamble, Reader, Result, Suite, Writer, limits};

use crate::context::Context;
use crate::fingerprint::{AuthorityId, Fingerprint};

/// The file key m as a header holds it: c = m ⊕ H(ctx, A^s).
pub type Masked = [u8; 32];

/// A header whose framing has been read. Nothing in it is authentic yet.
pub struct Header<'a> {
    /// The suite that it claims.
    pub suite: Suite,
    /// The authority that it names.
    pub authority: AuthorityId,
    /// The policy that it claims. An honest one is in canonical form.
    pub policy: &'a str,
    pub(crate) points: &'a [u8],
    pub(crate) masked: Masked,
    /// The whole header.
    pub(crate) bytes: &'a [u8],
}

impl<'a> Header<'a> {
    /// Splits a whole header into its fields.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let (suite, authority, mut reader) = unframe(bytes, Kind::Ciphertext)?;
        let policy = reader.text()?;
        limits::POLICY_BYTES.check(policy.len()).map_err(Self::damaged_policy)?;
        let points = reader.raw(reader.rest().len().saturating_sub(size_of::<Masked>()))?;
        Ok(Self { suite, authority, policy, points, masked: reader.array()?, bytes })
    }

    /// The checks that need no key: a placement that the scheme has, and a policy that is safe to show and parses.
    pub fn inspect<C: Curve>(&self, context: &Context<C>) -> Result<()> {
        context.scheme(self.suite)?;
        check_syntax(self.policy).map_err(Self::damaged_policy)
    }

    pub(crate) fn damaged_policy(error: Error) -> Error {
        error.recast(Code::Malformed, "The header's policy is damaged")
    }

    pub(crate) fn point_reader(&self) -> Reader<'a> {
        Reader::new(self.points, "header")
    }

    pub(crate) fn encoded_len(policy: &str, points: usize) -> usize {
        Preamble::BYTES + 4 + size_of::<AuthorityId>() + 4 + policy.len() + points + size_of::<Masked>()
    }
}

/// `preamble ‖ length of the rest ‖ authority id ‖ fields`, for long headers and short ones.
pub fn frame(kind: Kind, fingerprint: &Fingerprint, fields: &[u8]) -> Vec<u8> {
    Writer::collect(|writer| {
        Preamble::first(kind, fingerprint.suite).write(writer);
        writer.count(size_of::<AuthorityId>() + fields.len()).raw(&fingerprint.id()).raw(fields);
    })
}

/// Reads [`frame`].
pub fn unframe(bytes: &[u8], kind: Kind) -> Result<(Suite, AuthorityId, Reader<'_>)> {
    let mut outer = Reader::new(bytes, "header");
    let suite = Preamble::read(&mut outer, kind)?.suite;
    let mut reader = Reader::new(outer.bytes()?, "header");
    outer.finish()?;
    Ok((suite, reader.array()?, reader))
}
