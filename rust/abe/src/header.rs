//! The fields of a header, as they lie in a file.
//!
//! Version 1 is one stanza. Version 2 is a list of stanzas, each with its own additions, and then a MAC.

use abke_curves::Curve;
use abke_policy::login::check_syntax;
use abke_wire::{Code, Digest, Error, Kind, Preamble, Reader, Result, Suite, Writer, limits};
use hkdf::Hkdf;
use hkdf::hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use zeroize::Zeroizing;

use crate::context::Context;
use crate::fingerprint::{AuthorityId, Fingerprint, wrong_authority};
use crate::roster::{HEADER_BYTES, MAC_BYTES, RECIPIENTS, listing};

/// The secret m that a header wraps, from which the payload's key derives.
pub type FileKey = Zeroizing<[u8; 32]>;

/// The file key m as a header holds it: c = m ⊕ H(ctx, A^s).
pub type Masked = [u8; 32];

/// A header whose framing has been read. Nothing in it is authentic yet.
pub struct Header<'a> {
    /// The suite of the first stanza.
    suite: Suite,
    /// One for each recipient, with distinct authorities.
    pub stanzas: Vec<Stanza<'a>>,
    binding: Option<Binding<'a>>,
}

/// What holds the stanzas of version 2 together.
struct Binding<'a> {
    roster: Vec<u8>,
    /// All of the header before its MAC.
    covered: &'a [u8],
    mac: &'a [u8],
}

/// The file key, wrapped under one authority's policy.
pub struct Stanza<'a> {
    /// Left as bytes, so that a reader passes over a recipient whose suite is newer than it knows.
    pub(crate) suite: [u8; 3],
    /// The authority that it names.
    pub authority: AuthorityId,
    /// The policy that it claims. An honest one is in canonical form.
    pub policy: &'a str,
    /// The added fields and values that the policy reads, as stored.
    pub(crate) additions: &'a [u8],
    pub(crate) points: &'a [u8],
    pub(crate) masked: Masked,
    /// All of it from the id on.
    pub(crate) fields: &'a [u8],
}

impl<'a> Stanza<'a> {
    fn read(version: u8, suite: [u8; 3], fields: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(fields, "header");
        let (authority, policy) = (reader.array()?, reader.text()?);
        limits::POLICY_BYTES.check(policy.len()).map_err(damaged_policy)?;
        let additions = if version > 1 { reader.bytes()? } else { &[] };
        let points = reader.raw(reader.rest().len().saturating_sub(size_of::<Masked>()))?;
        Ok(Self { suite, authority, policy, additions, points, masked: reader.array()?, fields })
    }

    /// The suite that it claims.
    pub fn suite(&self) -> Result<Suite> {
        Suite::read(&mut Reader::new(&self.suite, "header"))
    }

    pub(crate) fn point_reader(&self) -> Reader<'a> {
        Reader::new(self.points, "header")
    }
}

impl<'a> Header<'a> {
    /// Splits a whole header into its fields.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let (Preamble { version, suite, .. }, mut reader) = unframe(bytes, Kind::Ciphertext)?;
        if version == 1 {
            return Ok(Self { suite, stanzas: vec![Stanza::read(1, suite.to_bytes(), reader.rest())?], binding: None });
        }
        HEADER_BYTES.check(bytes.len()).map_err(|error| reader.malformed(&error.message))?;
        let stanzas = reader.list(RECIPIENTS.max, |reader| Stanza::read(version, reader.array()?, reader.bytes()?))?;
        if stanzas.first().is_none_or(|first| first.suite != suite.to_bytes()) {
            return Err(reader.malformed("its first recipient does not have the curve and scheme that it starts with"));
        }
        if (0..stanzas.len()).any(|at| stanzas[..at].iter().any(|earlier| earlier.authority == stanzas[at].authority)) {
            return Err(reader.malformed("it names one authority twice"));
        }
        let mac = reader.raw(MAC_BYTES)?;
        reader.finish()?;
        let roster = Writer::collect(|writer| {
            writer.list(&stanzas, |writer, each| _ = writer.raw(&listing(each.suite, &each.authority, each.policy)));
        });
        Ok(Self { suite, stanzas, binding: Some(Binding { roster, covered: &bytes[..bytes.len() - MAC_BYTES], mac }) })
    }

    /// The header of version 2 that holds these stanzas, all made for one roster and this file key.
    pub fn assemble(stanzas: &[&[u8]], file_key: &FileKey) -> Result<Vec<u8>> {
        let suite = Suite::read(&mut Reader::new(stanzas.first().copied().unwrap_or_default(), "header"))?;
        let list = Writer::collect(|writer| _ = writer.list(stanzas, |writer, stanza| _ = writer.raw(stanza)));
        let mut header = Writer::collect(|writer| {
            Preamble { version: 2, kind: Kind::Ciphertext, suite }.write(writer);
            writer.count(list.len() + MAC_BYTES).raw(&list);
        });
        header.extend(mac_over(&header, file_key)?.finalize().into_bytes());
        Ok(header)
    }

    /// The checks that need no key: a placement that the first scheme has, and policies that are safe to show and parse.
    pub fn inspect<C: Curve>(&self, context: &Context<C>) -> Result<()> {
        context.scheme(self.suite)?;
        self.stanzas.iter().try_for_each(|stanza| check_syntax(stanza.policy).map_err(damaged_policy))
    }

    pub(crate) fn stanza_of(&self, fingerprint: &Fingerprint) -> Result<&Stanza<'a>> {
        let stanza = self.stanzas.iter().find(|each| each.authority == fingerprint.id()).ok_or_else(wrong_authority)?;
        fingerprint.recognise(stanza.suite, &stanza.authority)?;
        Ok(stanza)
    }

    /// The list of recipients, which version 1 does not have.
    pub(crate) fn roster(&self) -> Option<&[u8]> {
        self.binding.as_ref().map(|binding| &binding.roster[..])
    }

    /// The ctx of one of its stanzas.
    pub(crate) fn context(&self, fingerprint: &Fingerprint, stanza: &Stanza) -> Digest {
        match self.roster() {
            Some(roster) => fingerprint.bind_among(stanza.policy, stanza.additions, roster),
            None => fingerprint.bind(stanza.policy),
        }
    }

    /// GCM does not commit to its key, so without this a writer could wrap another file key for each recipient, and
    /// show each other content.
    pub(crate) fn check_mac(&self, file_key: &FileKey) -> Result<()> {
        let Some(Binding { covered, mac, .. }) = &self.binding else { return Ok(()) };
        mac_over(covered, file_key)?.verify_slice(mac).map_err(|_| changed())
    }
}

fn mac_over(covered: &[u8], file_key: &FileKey) -> Result<Hmac<Sha256>> {
    let mut key = Zeroizing::new([0; 32]);
    let derived = Hkdf::<Sha256>::new(None, &file_key[..]).expand(b"abke v2 header mac", &mut *key);
    let mac = derived.ok().and_then(|()| Hmac::<Sha256>::new_from_slice(&*key).ok());
    Ok(mac.ok_or_else(|| Code::Internal.error("The header's MAC has no key"))?.chain_update(covered))
}

pub fn changed() -> Error {
    Code::Integrity.error("The file's header was changed. Get the file again from its source")
}

pub fn damaged_policy(error: Error) -> Error {
    error.recast(Code::Malformed, "The header's policy is damaged")
}

/// `preamble ‖ length of the rest ‖ rest`, for long headers and short ones.
pub fn framed(preamble: Preamble, rest: &[u8]) -> Vec<u8> {
    Writer::collect(|writer| {
        preamble.write(writer);
        writer.bytes(rest);
    })
}

/// A header of version 1, whose rest is `authority id ‖ fields`.
pub fn frame(kind: Kind, fingerprint: &Fingerprint, fields: &[u8]) -> Vec<u8> {
    framed(Preamble::first(kind, fingerprint.suite), &[&fingerprint.id()[..], fields].concat())
}

/// Reads [`framed`].
pub fn unframe(bytes: &[u8], kind: Kind) -> Result<(Preamble, Reader<'_>)> {
    let mut outer = Reader::new(bytes, "header");
    let preamble = Preamble::read(&mut outer, kind)?;
    let reader = Reader::new(outer.bytes()?, "header");
    outer.finish()?;
    Ok((preamble, reader))
}
