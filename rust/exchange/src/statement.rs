//! What a credential says.

use abke_curves::Curve;
use abke_policy::login::Layout;
use abke_policy::{Schema, Values, calendar};
use abke_wire::{Code, Data, Digest, Hash, Reader, Result, Rng, Writer};
use zeroize::Zeroizing;

use crate::ase::Bits;
use crate::revocation::{ID_BITS, random_id};
use crate::{Features, IssuerKey};

/// The link of (federation, subject, epoch), in NFC. Every issuer gets the same one, with no talk among them.
pub fn link_digest(parts: &[&str]) -> Digest {
    let mut hash = Hash::new("abke v1 link");
    for part in parts {
        hash.part(part.as_bytes());
    }
    hash.finish()
}

/// Attribute values, until a day, perhaps tied to other issuers' credentials.
#[derive(Clone)]
pub struct Statement {
    /// The values.
    pub values: Values,
    /// The last valid day, in days since 1970.
    pub expires: i64,
    /// See [`link_digest`].
    pub link: Option<Digest>,
    /// Whether it comes with y. A delegate does not, since whoever has y's secret learns the holder's k for good.
    pub has_pseudonym: bool,
    /// What its issuer would list to revoke it. A delegate keeps it.
    pub revocation_id: Option<u32>,
}

impl Statement {
    /// Checks a caller's values and expiry. That is a date, or a time for its UTC day, and by default a year from `now`.
    pub fn new(schema: &Schema, values: &Data, expires: &Data, link: Option<Digest>, now: i64) -> Result<Self> {
        let expires = match expires {
            Data::Null => Some(calendar::one_year_on(calendar::day_of(now))),
            Data::Text(text) => calendar::parse_date(text).or_else(|| calendar::parse_time(text).map(calendar::day_of)),
            _ => None,
        };
        let refusal =
            || Code::InvalidArgument.error("expires must be a Date or a YYYY-MM-DD string, from 1900 to 2200");
        let expires = expires.filter(|day| calendar::DATES.contains(day)).ok_or_else(refusal)?;
        Ok(Self {
            values: Values::from_data(Some(schema), values)?,
            expires,
            link,
            has_pseudonym: false,
            revocation_id: None,
        })
    }

    /// Adds what this key's features call for.
    pub fn under<C: Curve>(self, issuer: &IssuerKey<C>, rng: &mut Rng) -> Self {
        let Features { pseudonyms, revocable } = issuer.features();
        Self { has_pseudonym: pseudonyms, revocation_id: revocable.then(|| random_id(rng)), ..self }
    }

    /// The expiry as `YYYY-MM-DD`.
    pub fn expiry_text(&self) -> String {
        calendar::format_date(self.expires)
    }

    pub(crate) fn write<C: Curve>(&self, writer: &mut Writer, issuer: &IssuerKey<C>) {
        self.values.write(writer);
        writer.u64(self.expires as u64).option(self.link.as_ref(), |writer, link| _ = writer.raw(link));
        if issuer.features().pseudonyms {
            writer.bool(self.has_pseudonym);
        }
        if let Some(id) = self.revocation_id {
            writer.u32(id);
        }
    }

    /// Reads a statement about just these fields.
    pub(crate) fn read<C: Curve>(reader: &mut Reader, issuer: &IssuerKey<C>, fields: &[bool]) -> Result<Self> {
        let values = Values::read(Some(issuer.schema()), reader)?;
        let (expires, link) = (reader.u64()? as i64, reader.option(Reader::array)?);
        let fits = issuer.schema().fields().iter().zip(fields).all(|(field, &held)| match values.has(&field.name) {
            true => held,
            false => field.optional || !held,
        });
        if !fits || !calendar::DATES.contains(&expires) {
            return Err(reader.malformed("its values or its expiry do not fit its fields"));
        }
        let has_pseudonym = issuer.features().pseudonyms && reader.bool()?;
        let revocation_id = issuer.features().revocable.then(|| reader.u32()).transpose()?;
        if revocation_id.is_some_and(|id| id >> ID_BITS != 0) {
            return Err(reader.malformed("its revocation id is out of range"));
        }
        Ok(Self { values, expires, link, has_pseudonym, revocation_id })
    }

    /// What a delegate of these fields may say.
    pub(crate) fn keep(&self, names: &[&str]) -> Self {
        Self { values: self.values.keep(names), link: None, has_pseudonym: false, ..*self }
    }

    /// The bits of a credential with these fields: the reserved one, the expiry, the fields, the serial if linked,
    /// y and the revocation id.
    pub(crate) fn bits<C: Curve>(&self, issuer: &IssuerKey<C>, fields: &[bool]) -> Result<Bits> {
        let layout = issuer.layout();
        let serial = self.link.map(|link| Hash::new("abke v1 serial").part(&link).finish());
        let mut all = Zeroizing::new(layout.encode(&self.values, self.expires, serial.as_ref())?);
        if self.revocation_id.is_some() != issuer.features().revocable {
            return Err(Code::Internal.error("A statement was made for another key"));
        }
        all.extend(issuer.pseudonym_bit().map(|_| true));
        all.extend(self.revocation_id.iter().flat_map(|id| (0..ID_BITS).map(move |place| id >> place & 1 == 1)));

        let mut held = vec![false; all.len()];
        held[Layout::HEADER].fill(true);
        held[layout.serial()].fill(serial.is_some());
        held[issuer.revocation_bits()].fill(true);
        if let Some(y) = issuer.pseudonym_bit() {
            held[y] = self.has_pseudonym;
        }
        for (index, &is_held) in fields.iter().enumerate() {
            held[layout.field(index)].fill(is_held);
        }
        Ok(Bits::select(&all, |index| held[index]))
    }
}
