//! A holder's attribute values. They are secrets, so an error names the field and never the value.

mod advice;
mod narrowing;
mod value;

use abke_wire::{Code, Data, Error, Reader, Result, Writer};

pub use narrowing::Selection;
pub(crate) use value::IMPLIED_INTEGER;
pub use value::Value;

use crate::limits::FIELDS;
use crate::schema::{NESTING_ADVICE, checked_name};
use crate::text::{distinct, shown, sorted};
use crate::unicode::{Origin, nfc};
use crate::{Field, Schema, Type};

/// Checked values, in the order of their names. A field that is not here is absent.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Values(Vec<(String, Value)>);

fn invalid(name: &str, problem: &str) -> Error {
    Code::InvalidArgument.error(format!("The value of {} {problem}", shown(name)))
}

impl Values {
    /// Checks an object of values, or a list of the flags that are true. Every field that needs a value must have one.
    pub fn from_data(schema: Option<&Schema>, data: &Data) -> Result<Self> {
        let given = Self::given(schema, data)?;
        let mut defaults = Vec::new();
        for field in schema.map_or(&[][..], Schema::fields) {
            if !field.optional && !given.has(&field.name) {
                defaults.push((field.name.clone(), default_value(field)?));
            }
        }
        defaults.extend(given.0);
        Ok(Self(sorted(defaults, |a, b| a.0.cmp(&b.0))))
    }

    /// Checks the values that are there, and leaves every other field absent. This reads [`Self::to_data`] back.
    pub fn given(schema: Option<&Schema>, data: &Data) -> Result<Self> {
        Self::checked(schema, data, Origin::Caller)
    }

    fn checked(schema: Option<&Schema>, data: &Data, origin: Origin) -> Result<Self> {
        let refusal = || Code::InvalidArgument.error("Values must be an object, or a list of the names of flags");
        let entries: Vec<(String, &Data)> = match data {
            Data::Record(properties) => {
                FIELDS.check(properties.len())?;
                properties
                    .iter()
                    .map(|(name, value)| Ok((checked_name(name, origin)?, value)))
                    .collect::<Result<_>>()?
            }
            Data::List(names) => {
                FIELDS.check(names.len())?;
                let names = data.each(|name| checked_name(name.text().map_err(|_| refusal())?, origin))?;
                distinct(names).into_iter().map(|name| (name, const { &Data::Bool(true) })).collect()
            }
            _ => return Err(refusal()),
        };
        let mut values = Vec::new();
        for (name, data) in entries {
            let kind = schema.map(|schema| kind_of(schema, &name, data)).transpose()?;
            if data.optional().is_some() {
                let value = Value::from_data(kind, data, origin)?;
                let value = value.ok_or_else(|| invalid(&name, &advice::fault(kind, data)))?;
                values.push((name, value));
            }
        }
        let values = sorted(values, |a, b| a.0.cmp(&b.0));
        match values.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(invalid(&pair[0].0, "is given twice, once Unicode is normalised")),
            None => Ok(Self(values)),
        }
    }

    /// The values as a caller would write them. An integer is a `bigint` only if it is not a safe `number`.
    pub fn to_data(&self) -> Data {
        Data::record(self.iter().map(|(name, value)| (name, value.to_data())))
    }

    /// Writes the one encoding that these values have.
    pub fn write(&self, writer: &mut Writer) {
        writer.list(&self.0, |writer, (name, value)| value.write(writer.text(name)));
    }

    /// Reads what [`Self::write`] wrote, and refuses any other encoding. Names and texts are taken as they are stored.
    /// Any field may be absent, as after [`Self::keep`].
    pub fn read(schema: Option<&Schema>, reader: &mut Reader) -> Result<Self> {
        let values = Self(reader.list(FIELDS.max, |reader| Ok((reader.text()?.to_owned(), Value::read(reader)?)))?);
        match Self::checked(schema, &values.to_data(), Origin::Stored) {
            Ok(checked) if checked == values => Ok(values),
            _ => Err(reader.malformed("its values do not fit its schema")),
        }
    }

    /// These values, with every field but the named ones absent.
    pub fn keep(&self, names: &[impl AsRef<str>]) -> Self {
        let places = distinct(names.iter().filter_map(|name| self.place_of(name.as_ref())).collect());
        Self(places.into_iter().map(|place| self.0[place].clone()).collect())
    }

    /// The place of a field that a caller names, as it is stored or in another normal form, if it has a value.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.find(name).or_else(|| self.find(&nfc(name).ok()?))
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.0.binary_search_by(|(key, _)| key.as_str().cmp(name)).ok()
    }

    /// The value of a field, whose name is in NFC.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.find(name).map(|index| &self.0[index].1)
    }

    /// Whether a field, whose name is in NFC, has a value.
    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Each name and its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }
}

/// Shows the names alone, since the values are secret.
impl core::fmt::Debug for Values {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.debug_set().entries(self.iter().map(|(name, _)| name)).finish()
    }
}

fn kind_of<'a>(schema: &'a Schema, name: &str, data: &Data) -> Result<&'a Type> {
    schema.find(name).map(|index| &schema.fields()[index].kind).ok_or_else(|| {
        let mut error = schema.lacks(name);
        if advice::is_nested(data) && !error.message.ends_with('?') {
            error.message += NESTING_ADVICE;
        }
        error
    })
}

fn default_value(field: &Field) -> Result<Value> {
    match field.kind {
        Type::Flag => Ok(Value::Flag(false)),
        Type::Set(_) => Ok(Value::Set(Vec::new())),
        _ => Err(invalid(&field.name, "is missing. Give one, or mark the field `optional: true` in the schema")),
    }
}
