//! Plain JavaScript data, as it crosses into and out of WebAssembly. `ts/engine/data.ts` is the other end.

use crate::{Code, Error, Reader, Result, Writer};

const MAX_DEPTH: usize = 1024;

/// A JavaScript value. `undefined` arrives as `Null`, and a `Date` as its ISO 8601 text.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Data {
    /// `null` or `undefined`.
    #[default]
    Null,
    /// A `boolean`.
    Bool(bool),
    /// A `number`.
    Number(f64),
    /// A `bigint`, in decimal.
    BigInt(String),
    /// A `string`.
    Text(String),
    /// A `Uint8Array`.
    Bytes(Vec<u8>),
    /// An array.
    List(Vec<Data>),
    /// A plain object's own properties, in order.
    Record(Vec<(String, Data)>),
}

fn mistyped(expected: &str) -> Error {
    Code::InvalidArgument.error(format!("An argument should be {expected}"))
}

impl Data {
    /// An object with these properties.
    pub fn record<'a>(properties: impl IntoIterator<Item = (&'a str, Data)>) -> Self {
        Self::Record(properties.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
    }

    /// An array of these items.
    pub fn list<T: Into<Data>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// A property, or `Null` if there is none.
    pub fn get(&self, name: &str) -> &Data {
        let Self::Record(properties) = self else { return &Self::Null };
        properties.iter().find(|(key, _)| key == name).map_or(&Self::Null, |(_, value)| value)
    }

    /// This value, unless it is `Null`.
    pub fn optional(&self) -> Option<&Data> {
        (!matches!(self, Self::Null)).then_some(self)
    }

    /// This value as a boolean.
    pub fn bool(&self) -> Result<bool> {
        if let Self::Bool(value) = self { Ok(*value) } else { Err(mistyped("true or false")) }
    }

    /// This value as a safe integer.
    pub fn integer(&self) -> Result<i64> {
        match *self {
            Self::Number(value) if value.abs() < (1u64 << 53) as f64 && value as i64 as f64 == value => {
                Ok(value as i64)
            }
            _ => Err(mistyped("an integer")),
        }
    }

    /// This value as a count, an index or a handle.
    pub fn index(&self) -> Result<usize> {
        usize::try_from(self.integer()?).map_err(|_| mistyped("a count"))
    }

    /// This value as text.
    pub fn text(&self) -> Result<&str> {
        if let Self::Text(value) = self { Ok(value) } else { Err(mistyped("a string")) }
    }

    /// This value as bytes.
    pub fn bytes(&self) -> Result<&[u8]> {
        if let Self::Bytes(value) = self { Ok(value) } else { Err(mistyped("a Uint8Array")) }
    }

    /// This value as exactly `N` bytes.
    pub fn array<const N: usize>(&self) -> Result<[u8; N]> {
        self.bytes()?.try_into().map_err(|_| mistyped(&format!("{N} bytes long")))
    }

    /// This value as an array.
    pub fn items(&self) -> Result<&[Data]> {
        if let Self::List(items) = self { Ok(items) } else { Err(mistyped("an array")) }
    }

    /// Each item of this array, converted.
    pub fn each<'a, T>(&'a self, convert: impl FnMut(&'a Data) -> Result<T>) -> Result<Vec<T>> {
        self.items()?.iter().map(convert).collect()
    }

    /// This value as an object.
    pub fn properties(&self) -> Result<&[(String, Data)]> {
        if let Self::Record(properties) = self { Ok(properties) } else { Err(mistyped("an object")) }
    }

    /// Writes a tag byte, then the value.
    pub fn write(&self, writer: &mut Writer) {
        match self {
            Self::Null => writer.u8(0),
            Self::Bool(value) => writer.u8(1).bool(*value),
            Self::Number(value) => writer.u8(2).u64(value.to_bits()),
            Self::BigInt(digits) => writer.u8(3).text(digits),
            Self::Text(text) => writer.u8(4).text(text),
            Self::Bytes(bytes) => writer.u8(5).bytes(bytes),
            Self::List(items) => writer.u8(6).list(items, |writer, item| item.write(writer)),
            Self::Record(properties) => {
                writer.u8(7).list(properties, |writer, (name, value)| value.write(writer.text(name)))
            }
        };
    }

    /// Reads [`Self::write`].
    pub fn read(reader: &mut Reader) -> Result<Self> {
        Self::read_at(reader, 0)
    }

    fn read_at(reader: &mut Reader, depth: usize) -> Result<Self> {
        if depth > MAX_DEPTH {
            return Err(reader.malformed("it is nested too deeply"));
        }
        let child = |reader: &mut Reader| Self::read_at(reader, depth + 1);
        Ok(match reader.u8()? {
            0 => Self::Null,
            1 => Self::Bool(reader.bool()?),
            2 => Self::Number(f64::from_bits(reader.u64()?)),
            3 => Self::BigInt(reader.text()?.to_owned()),
            4 => Self::Text(reader.text()?.to_owned()),
            5 => Self::Bytes(reader.bytes()?.to_vec()),
            6 => Self::List(reader.list(usize::MAX, child)?),
            7 => Self::Record(reader.list(usize::MAX, |reader| Ok((reader.text()?.to_owned(), child(reader)?)))?),
            _ => return Err(reader.malformed("a value has an unknown type")),
        })
    }
}

macro_rules! conversions {
    ($($source:ty => |$value:ident| $data:expr,)*) => {
        $(impl From<$source> for Data {
            fn from($value: $source) -> Self {
                $data
            }
        })*
    };
}

conversions! {
    bool => |value| Self::Bool(value),
    f64 => |value| Self::Number(value),
    i64 => |value| Self::Number(value as f64),
    usize => |value| Self::Number(value as f64),
    &str => |text| Self::Text(text.to_owned()),
    String => |text| Self::Text(text),
    &[u8] => |bytes| Self::Bytes(bytes.to_vec()),
    Vec<u8> => |bytes| Self::Bytes(bytes),
}

impl<const N: usize> From<[u8; N]> for Data {
    fn from(bytes: [u8; N]) -> Self {
        Self::Bytes(bytes.to_vec())
    }
}

impl<T: Into<Data>> From<Option<T>> for Data {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

#[cfg(feature = "json")]
impl From<&serde_json::Value> for Data {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value;
        match json {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Bool(*value),
            Value::Number(value) => value.as_f64().into(),
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => Self::list(items),
            Value::Object(properties) => Self::record(properties.iter().map(|(name, value)| (&**name, value.into()))),
        }
    }
}
