//! One attribute value.

use abke_wire::{Data, Reader, Result, Writer};
use num_bigint::{BigInt, Sign};

use crate::calendar::{self, DATES, TIMES};
use crate::text::{decimal, distinct};
use crate::types::MAX_INTEGER_BITS;
use crate::unicode::Origin;
use crate::{Choices, Point, Type};

/// What an integer is where there is no schema.
pub const IMPLIED_INTEGER: Type = Type::Uint(32);

const SAFE_INTEGER_BITS: u64 = 53;

/// The value of one field.
#[derive(Clone, PartialEq, Eq)]
pub enum Value {
    /// Of a `flag`.
    Flag(bool),
    /// Of a `uint` or an `int`.
    Integer(BigInt),
    /// Of a `text` or an `enum`, in NFC.
    Text(String),
    /// The members of a `set`, in NFC and in ascending order.
    Set(Vec<String>),
    /// Days since 1970.
    Date(i64),
    /// Seconds since 1970.
    Time(i64),
    /// Of a `location`.
    Location(Point),
}

impl Value {
    /// The value, or `None` if it does not fit the type. With no type, the JavaScript type of the value decides.
    pub(super) fn from_data(kind: Option<&Type>, data: &Data, origin: Origin) -> Result<Option<Self>> {
        let kind = kind.unwrap_or(match data {
            Data::Bool(_) => &Type::Flag,
            Data::Text(_) => &Type::Text,
            _ => const { &IMPLIED_INTEGER },
        });
        let choice = |choices: &Choices, data: &Data| -> Result<Option<String>> {
            let name = data.text().ok().map(|name| origin.text(name)).transpose()?;
            Ok(name.filter(|name| choices.index_of(name).is_some()))
        };
        Ok(match (kind, data) {
            (Type::Flag, Data::Bool(value)) => Some(Self::Flag(*value)),
            (Type::Uint(_) | Type::Int(_), _) => {
                let (min, max) = kind.range().unwrap_or_default();
                integer(data).filter(|value| (&min..=&max).contains(&value)).map(Self::Integer)
            }
            (Type::Enum(choices), _) => choice(choices, data)?.map(Self::Text),
            (Type::Set(choices), Data::List(members)) => {
                let members = members.iter().map(|member| choice(choices, member)).collect::<Result<Option<_>>>()?;
                members.map(distinct).map(Self::Set)
            }
            (Type::Text, Data::Text(text)) => Some(Self::Text(origin.text(text)?)),
            (Type::Date, Data::Text(text)) => calendar::parse_date(text).filter(|d| DATES.contains(d)).map(Self::Date),
            (Type::Time, Data::Text(text)) => calendar::parse_time(text).filter(|t| TIMES.contains(t)).map(Self::Time),
            (Type::Location, Data::Record(properties)) => match (data.get("lat"), data.get("lon"), properties.len()) {
                (Data::Number(lat), Data::Number(lon), 2) => Point::from_degrees(*lat, *lon).map(Self::Location),
                _ => None,
            },
            _ => None,
        })
    }

    pub(super) fn to_data(&self) -> Data {
        match self {
            Self::Flag(value) => (*value).into(),
            Self::Integer(value) => match i64::try_from(value) {
                Ok(small) if value.bits() <= SAFE_INTEGER_BITS => small.into(),
                _ => Data::BigInt(decimal(value)),
            },
            Self::Text(text) => text.as_str().into(),
            Self::Set(members) => Data::list(members.iter().cloned()),
            Self::Date(day) => calendar::format_date(*day).into(),
            Self::Time(seconds) => calendar::format_time(*seconds).into(),
            Self::Location(point) => Data::record(["lat", "lon"].into_iter().zip(point.degrees().map(Data::from))),
        }
    }

    pub(super) fn write(&self, writer: &mut Writer) {
        match self {
            Self::Flag(value) => writer.u8(0).bool(*value),
            Self::Integer(value) => writer.u8(1).bool(value.sign() == Sign::Minus).bytes(&value.to_bytes_be().1),
            Self::Text(text) => writer.u8(2).text(text),
            Self::Set(members) => writer.u8(3).list(members, |writer, member| _ = writer.text(member)),
            Self::Date(day) => writer.u8(4).u64(*day as u64),
            Self::Time(seconds) => writer.u8(5).u64(*seconds as u64),
            Self::Location(point) => writer.u8(6).u64(point.lat as u64).u64(point.lon as u64),
        };
    }

    pub(super) fn read(reader: &mut Reader) -> Result<Self> {
        let value = match reader.u8()? {
            0 => Some(Self::Flag(reader.bool()?)),
            1 => match (reader.bool()?, reader.bytes()?) {
                (false, [0]) => Some(Self::Integer(BigInt::ZERO)),
                (is_negative, bytes @ [1..=255, ..]) if bytes.len() <= MAX_INTEGER_BITS / 8 => {
                    let sign = if is_negative { Sign::Minus } else { Sign::Plus };
                    Some(Self::Integer(BigInt::from_bytes_be(sign, bytes)))
                }
                _ => None,
            },
            2 => Some(Self::Text(reader.text()?.to_owned())),
            3 => Some(Self::Set(reader.list(crate::limits::CHOICES.max, |reader| reader.text().map(str::to_owned))?)),
            4 => Some(Self::Date(reader.u64()? as i64)),
            5 => Some(Self::Time(reader.u64()? as i64)),
            6 => Point::new(reader.u64()? as i64, reader.u64()? as i64).map(Self::Location),
            _ => None,
        };
        value.ok_or_else(|| reader.malformed("one of its values is not valid"))
    }

    /// The number of this value among those of `kind`, as [`Type::range`] counts them.
    pub(crate) fn number(&self, kind: &Type) -> Option<BigInt> {
        match (kind, self) {
            (Type::Flag, Self::Flag(value)) => Some(u8::from(*value).into()),
            (Type::Uint(_) | Type::Int(_), Self::Integer(value)) => Some(value.clone()),
            (Type::Enum(choices), Self::Text(name)) => choices.index_of(name).map(BigInt::from),
            (Type::Date, Self::Date(value)) | (Type::Time, Self::Time(value)) => Some((*value).into()),
            _ => None,
        }
    }

    /// The bits of this value's code, lowest first, if it is one of the numbered values of `kind`.
    pub(crate) fn code(&self, kind: &Type) -> Option<Vec<bool>> {
        let (min, max) = kind.range()?;
        let code = self.number(kind).filter(|number| (&min..=&max).contains(&number))? - min;
        Some((0..kind.bits() as u64).map(|index| code.bit(index)).collect())
    }
}

fn integer(data: &Data) -> Option<BigInt> {
    match data {
        // A decimal digit holds over three bits, so longer text fits no field and is not worth converting.
        Data::BigInt(digits) if digits.len() <= MAX_INTEGER_BITS / 3 => digits.parse().ok(),
        _ => data.integer().ok().map(BigInt::from),
    }
}
