//! What a server asks for.

use abke_policy::{calendar, login};
use abke_wire::{Code, Digest, Hash, Placement, Reader, Result, SchemeId, Suite, Writer};

use super::{Extensions, Version};
use crate::issuer_key::is_issuer_name;
use crate::limits::{KEYS_OF_AN_ISSUER, LOGIN_ISSUERS, OFFER_BYTES};

/// Bounds the lists that have no limit of their own. No more items fit in an offer, but for its revocation lists.
pub(super) const MOST_ITEMS: usize = OFFER_BYTES.max / 4;

/// An issuer whose credential the login needs.
#[derive(Clone)]
pub struct OfferedIssuer {
    /// Its name.
    pub name: String,
    /// A credential under any one of these keys will do.
    pub key_ids: Vec<Digest>,
}

/// The body of the offer message.
#[derive(Clone)]
pub struct Offer {
    /// The version of the login that it is for, which the hello has said.
    pub version: Version,
    /// The curve and scheme of every issuer.
    pub suite: Suite,
    /// The origins that the server answers for.
    pub audiences: Vec<String>,
    /// In ascending order of name. An issuer's place in this list is its place in every later message.
    pub issuers: Vec<OfferedIssuer>,
    /// Canonical text, with `today` and `now` resolved.
    pub policy: String,
    /// The name and digest of each circuit that the policy calls.
    pub circuits: Vec<(String, Digest)>,
    /// The server's clock, in seconds since 1970.
    pub now: i64,
    /// Version 1 sends none.
    pub extensions: Extensions,
}

impl Offer {
    pub(super) fn write(&self, writer: &mut Writer) {
        writer.raw(&self.suite.to_bytes());
        writer.list(&self.audiences, |writer, audience| _ = writer.text(audience));
        writer.list(&self.issuers, |writer, issuer| {
            writer.text(&issuer.name).list(&issuer.key_ids, |writer, id| _ = writer.raw(id));
        });
        writer.text(&self.policy);
        writer.list(&self.circuits, |writer, (name, digest)| _ = writer.text(name).raw(digest));
        writer.u64(self.now as u64);
        if self.version != Version::V1 {
            self.extensions.write(writer);
        }
    }

    pub(super) fn read(version: Version, reader: &mut Reader) -> Result<Self> {
        let suite = Suite::read(reader)?;
        let audiences = reader.list(MOST_ITEMS, |reader| Ok(reader.text()?.to_owned()))?;
        let issuers = reader.list(LOGIN_ISSUERS.max, |reader| {
            let name = reader.text()?.to_owned();
            Ok(OfferedIssuer { name, key_ids: reader.list(KEYS_OF_AN_ISSUER.max, Reader::array)? })
        })?;
        let policy = reader.text()?.to_owned();
        let circuits = reader.list(MOST_ITEMS, |reader| Ok((reader.text()?.to_owned(), reader.array()?)))?;
        let now = reader.u64()? as i64;
        let extensions = if version == Version::V1 { Extensions::default() } else { Extensions::read(reader)? };

        if !matches!((suite.scheme, suite.placement), (SchemeId::Elh | SchemeId::Ibe, Placement::Only)) {
            return Err(reader.malformed("its scheme is not one for logins"));
        }
        let is_usable = |issuer: &OfferedIssuer| is_issuer_name(&issuer.name) && !issuer.key_ids.is_empty();
        if issuers.is_empty() || !issuers.iter().all(is_usable) || !issuers.is_sorted_by(|a, b| a.name < b.name) {
            return Err(reader.malformed("its list of issuers is invalid"));
        }
        if !extensions.membership.fits(&issuers) {
            return Err(reader.malformed("its pseudonym or its revocation lists do not fit its issuers"));
        }
        Ok(Self { version, suite, audiences, issuers, policy, circuits, now, extensions })
    }

    /// Whether the offer is fit to show to a visitor. It needs no schema, so the answer is the same for everyone.
    pub fn check_readable(&self) -> Result<()> {
        self.extensions.check_known()?;
        login::check_syntax(&self.policy).map_err(|error| {
            let code = if error.code == Code::LimitExceeded { error.code } else { Code::PeerMisbehaved };
            error.recast(code, "The server's policy cannot be read")
        })
    }

    /// The UTC day that expiry is judged by.
    pub(super) fn today(&self) -> i64 {
        calendar::day_of(self.now)
    }
}

/// What a server's identity signs: the hello, its share and the offer.
pub(super) fn signed_digest(version: Version, transcript: &Digest, offer: &[u8]) -> Digest {
    let domain = match version {
        Version::V1 => "abke v1 offer signature",
        Version::V2 => "abke v2 offer signature",
    };
    Hash::new(domain).part(transcript).part(offer).finish()
}
