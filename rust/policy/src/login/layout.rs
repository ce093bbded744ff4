//! Where each attribute is among a credential's bits.

use core::ops::Range;

use abke_wire::{Code, Hash, Result};

use crate::geo::{COORDINATE_BITS, RADIUS};
use crate::limits::CREDENTIAL_BITS;
use crate::text::shown;
use crate::types::TEXT_BITS;
use crate::{Field, Schema, Type, Value, Values};

/// The bits of a credential: one that is always 1, the expiry, each field in the schema's order, and perhaps a serial.
///
/// An optional field starts with a bit that is set if it has a value. Numbers have their lowest bit first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    schema: Schema,
    /// Where each field starts, and then where the last one ends.
    starts: Vec<usize>,
    has_serial: bool,
}

impl Layout {
    /// The bit that is always 1. Every login reads it, so that none passes without a secret.
    pub const RESERVED_BIT: usize = 0;
    /// The last valid day, coded as a `date` field is.
    pub const EXPIRY: Range<usize> = 1..18;
    /// The reserved bit and the expiry, which every credential holds.
    pub const HEADER: Range<usize> = 0..Self::EXPIRY.end;
    /// The bytes of a serial.
    pub const SERIAL_BYTES: usize = 16;

    /// Refuses a schema with too many bits.
    pub fn new(schema: &Schema, has_serial: bool) -> Result<Self> {
        let mut starts = vec![Self::HEADER.end];
        let mut end = Self::HEADER.end;
        for field in schema.fields() {
            end += usize::from(field.optional) + field.kind.bits();
            starts.push(end);
        }
        CREDENTIAL_BITS.check(end - Self::HEADER.end)?;
        Ok(Self { schema: schema.clone(), starts, has_serial })
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of bits in all.
    pub fn bits(&self) -> usize {
        self.serial().end
    }

    /// The bits of the field at this place in the schema, its presence bit included. Empty if there is no such field.
    pub fn field(&self, index: usize) -> Range<usize> {
        if let Some([start, end, ..]) = self.starts.get(index..) { *start..*end } else { 0..0 }
    }

    /// The bits of the serial, which come last. Empty if the scheme has none.
    pub fn serial(&self) -> Range<usize> {
        let start = self.starts[self.starts.len() - 1];
        start..start + if self.has_serial { 8 * Self::SERIAL_BYTES } else { 0 }
    }

    /// All [`Self::bits`] bits. Those of an absent field, or of a serial that is not given, are 0.
    pub fn encode(
        &self,
        values: &Values,
        expires_day: i64,
        serial: Option<&[u8; Self::SERIAL_BYTES]>,
    ) -> Result<Vec<bool>> {
        let expiry = Value::Date(expires_day).code(&Type::Date);
        let mut bits = Vec::with_capacity(self.bits());
        bits.push(true);
        bits.extend(expiry.ok_or_else(|| Code::InvalidArgument.error("expires must be a date from 1900 to 2200"))?);
        for (field, &end) in self.schema.fields().iter().zip(&self.starts[1..]) {
            if let Some(value) = values.get(&field.name) {
                bits.extend(field.optional.then_some(true));
                bits.extend(encode_value(field, value)?);
            }
            bits.resize(end, false);
        }
        bits.extend(serial.into_iter().flat_map(|serial| bits_of(serial)));
        bits.resize(self.bits(), false);
        Ok(bits)
    }
}

fn bits_of(bytes: &[u8]) -> impl Iterator<Item = bool> {
    bytes.iter().flat_map(|byte| (0..8).map(move |index| byte >> index & 1 == 1))
}

/// What stands for a text in a login, lowest byte first. The field's name is left out, so that two can be compared.
pub(super) fn text_hash(text: &str) -> [u8; TEXT_BITS / 8] {
    Hash::new("abke v1 text value").part(text.as_bytes()).finish()
}

fn encode_value(field: &Field, value: &Value) -> Result<Vec<bool>> {
    let bits = match (&field.kind, value) {
        (Type::Text, Value::Text(text)) => Some(bits_of(&text_hash(text)).collect()),
        (Type::Set(choices), Value::Set(members)) => {
            Some(choices.names().iter().map(|name| members.binary_search(name).is_ok()).collect())
        }
        (Type::Location, Value::Location(point)) => {
            let code = |coordinate: i64| (0..COORDINATE_BITS).map(move |index| (coordinate + RADIUS) >> index & 1 == 1);
            Some(point.coordinates().into_iter().flat_map(code).collect())
        }
        (kind, _) => value.code(kind),
    };
    bits.ok_or_else(|| {
        Code::InvalidArgument.error(format!("The value of {} does not fit the schema", shown(&field.name)))
    })
}
