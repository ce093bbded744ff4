//! What both sides of a blind issuance read from its offer, and the frame of its messages.

use abke_curves::{Curve, Group, Scalar};
use abke_wire::{Code, Digest, Hash, Kind, Preamble, Reader, Result, Writer};

use crate::ase::{Bits, Elh};
use crate::pseudonym::enrolment::{self, Enrolment};
use crate::{Features, IssuerKey, Statement};

/// What the issuer has fixed.
pub struct Terms {
    /// What will be certified.
    pub statement: Statement,
    /// The last second at which a request is taken.
    pub deadline: i64,
    /// Whether the nonce is to be claimed in the shared ledger, or in the memory of the process that made the offer.
    /// The MAC covers this, so that an offer cannot be redeemed once in each.
    pub in_ledger: bool,
    /// Who the holder is. A key with pseudonyms needs it, and a revocable one may have it, to file the id under.
    pub subject: Option<String>,
}

impl Terms {
    /// The terms of an offer, for a holder who must see them before it picks its secret.
    pub fn of_offer<C: Curve>(offer: &[u8], issuer: &IssuerKey<C>) -> Result<Self> {
        ParsedOffer::open(offer, issuer).map(|offer| offer.terms)
    }

    /// All that the MAC covers.
    pub(super) fn to_bytes<C: Curve>(&self, nonce: &Digest, issuer: &IssuerKey<C>) -> Result<Vec<u8>> {
        let refuse = |message| Err(Code::InvalidArgument.error(message));
        let subject = match (&self.subject, issuer.features()) {
            (None, Features { pseudonyms: true, .. }) => {
                return refuse("This issuer has pseudonyms, so pass { subject }, the same one at each renewal");
            }
            (Some(_), Features { pseudonyms: false, revocable: false }) => {
                return refuse("This issuer's key has no pseudonyms and is not revocable, so leave out subject");
            }
            (subject, _) => subject.as_deref().map(enrolment::subject).transpose()?,
        };
        Ok(Writer::collect(|writer| {
            self.statement.write(writer.raw(nonce).u64(self.deadline as u64).bool(self.in_ledger), issuer);
            if issuer.features().format_version() > 1 {
                writer.option(subject.as_deref(), |writer, subject| _ = writer.text(subject));
            }
        }))
    }
}

/// The offer and the request change with the key's features. The response does not.
fn preamble<C: Curve>(kind: Kind, issuer: &IssuerKey<C>) -> Preamble {
    let preamble = issuer.preamble(kind);
    Preamble { version: preamble.version.min(kind.newest_version()), ..preamble }
}

/// Opens one of the three messages, each of which starts with the issuer's key id.
pub(super) fn open_message<'a, C: Curve>(stored: &'a [u8], kind: Kind, issuer: &IssuerKey<C>) -> Result<Reader<'a>> {
    let (found, mut reader) = Preamble::open(stored, kind)?;
    if found != preamble(kind, issuer) || reader.array()? != *issuer.id() {
        return Err(Code::WrongAuthority.error(format!("This {} belongs to another issuer key", kind.name())));
    }
    Ok(reader)
}

pub(super) fn seal_message<C: Curve>(kind: Kind, issuer: &IssuerKey<C>, parts: &[&[u8]]) -> Vec<u8> {
    preamble(kind, issuer).seal(|writer| _ = writer.raw(issuer.id()).raw(&parts.concat()))
}

/// An offer that has been parsed, and not yet authenticated.
pub(super) struct ParsedOffer<'a> {
    pub(super) nonce: Digest,
    pub(super) terms: Terms,
    pub(super) bits: Bits,
    pub(super) authenticated: &'a [u8],
    pub(super) mac: Digest,
}

impl<'a> ParsedOffer<'a> {
    pub(super) fn open<C: Curve>(offer: &'a [u8], issuer: &IssuerKey<C>) -> Result<Self> {
        let mut reader = open_message(offer, Kind::IssuanceOffer, issuer)?;
        let offer = Self::read(&mut reader, issuer)?;
        reader.finish().map(|()| offer)
    }

    pub(super) fn read<C: Curve>(reader: &mut Reader<'a>, issuer: &IssuerKey<C>) -> Result<Self> {
        let (start, fields) = (reader.rest(), issuer.all_fields());
        let (nonce, deadline, in_ledger) = (reader.array()?, reader.u64()? as i64, reader.bool()?);
        let statement = Statement::read(reader, issuer, &fields)?;
        let subject = if issuer.features().format_version() > 1 { reader.option(Reader::text)? } else { None };
        let lacks_pseudonym = issuer.features().pseudonyms && !(statement.has_pseudonym && subject.is_some());
        if lacks_pseudonym || !subject.is_none_or(enrolment::is_subject) {
            return Err(reader.malformed("its subject is invalid, or it offers no pseudonym"));
        }
        let bits = statement.bits(issuer, &fields)?;
        let authenticated = &start[..start.len() - reader.rest().len()];
        let terms = Terms { statement, deadline, in_ledger, subject: subject.map(String::from) };
        Ok(Self { nonce, terms, bits, authenticated, mac: reader.array()? })
    }

    /// The bases (g, h, u) of the credential.
    pub(super) fn bases<C: Curve>(&self, issuer: &IssuerKey<C>, holder_nonce: &Digest) -> Vec<C::G1> {
        let seed = Hash::new("abke v1 issuance bases").part(issuer.id()).part(&self.nonce).part(holder_nonce).finish();
        Elh::<C>::bases(&seed, self.terms.statement.link.as_ref())
    }

    /// One Fiat-Shamir challenge for all the proofs. `elements` is (g, h, u, e₀, e₁, …), with y among them.
    ///
    /// If K were left out, a holder could choose it after the challenge, and register another k than its y has.
    pub(super) fn challenge<C: Curve>(
        &self,
        issuer: &IssuerKey<C>,
        elements: &[C::G1],
        commitments: &[C::G1],
        enrolment: Option<Enrolment<C::G1>>,
    ) -> C::Scalar {
        let mut hash =
            Hash::new(if enrolment.is_some() { "abke v2 issuance challenge" } else { "abke v1 issuance challenge" });
        hash.part(issuer.id())
            .part(self.authenticated)
            .part(&C::G1::encode(elements))
            .part(&C::G1::encode(commitments));
        if let Some(enrolment) = enrolment {
            hash.part(&C::G1::encode(&enrolment));
        }
        C::Scalar::random(&mut hash.stream())
    }
}
