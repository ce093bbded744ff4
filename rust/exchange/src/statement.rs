//! What a credential says.

use abke_curves::Curve;
use abke_policy::login::Layout;
use abke_policy::{Schema, Values, calendar};
use abke_wire::{Code, Data, Digest, Hash, Reader, Result, Writer};
use zeroize::Zeroizing;

use crate::IssuerKey;
use crate::ase::Bits;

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
        Ok(Self { values: Values::from_data(Some(schema), values)?, expires, link })
    }

    /// The expiry as `YYYY-MM-DD`.
    pub fn expiry_text(&self) -> String {
        calendar::format_date(self.expires)
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        self.values.write(writer);
        writer.u64(self.expires as u64).option(self.link.as_ref(), |writer, link| _ = writer.raw(link));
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
        Ok(Self { values, expires, link })
    }

    /// What a delegate of these fields may say.
    pub(crate) fn keep(&self, names: &[&str]) -> Self {
        Self { values: self.values.keep(names), expires: self.expires, link: None }
    }

    /// The bits of a credential with these fields: the reserved one, the expiry, the fields, and the serial if linked.
    pub(crate) fn bits<C: Curve>(&self, issuer: &IssuerKey<C>, fields: &[bool]) -> Result<Bits> {
        let layout = issuer.layout();
        let serial = self.link.map(|link| Hash::new("abke v1 serial").part(&link).finish());
        let all = Zeroizing::new(layout.encode(&self.values, self.expires, serial.as_ref())?);

        let mut held = vec![false; all.len()];
        held[Layout::HEADER].fill(true);
        held[layout.serial()].fill(serial.is_some());
        for (index, &is_held) in fields.iter().enumerate() {
            held[layout.field(index)].fill(is_held);
        }
        Ok(Bits::select(&all, |index| held[index]))
    }
}
