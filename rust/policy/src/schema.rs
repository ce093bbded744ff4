//! The fields that an issuer or an authority vouches for.

use std::sync::Arc;

use abke_wire::{Code, Data, Error, Reader, Result, Writer};

use crate::limits::{CHOICES, FIELDS, NAME_BYTES};
use crate::text::{shown, sorted, suggestion};
use crate::types::MAX_INTEGER_BITS;
use crate::unicode::{Origin, nfc};
use crate::{Choices, Type};

/// A name and what it holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// In NFC, and not empty.
    pub name: String,
    /// What it holds.
    pub kind: Type,
    /// Whether a holder may have no value for it.
    pub optional: bool,
    /// Whether an amendment brought it to an authority's first schema.
    pub is_added: bool,
}

/// Fields in the order of their names' UTF-8 bytes. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema(Arc<[Field]>);

impl Schema {
    /// Checks a caller's schema.
    pub fn from_data(data: &Data) -> Result<Self> {
        Self::checked(data, Origin::Caller)
    }

    fn checked(data: &Data, origin: Origin) -> Result<Self> {
        let Data::Record(properties) = data else {
            return Err(Code::InvalidArgument.error("A schema must be an object from field names to types"));
        };
        FIELDS.check(properties.len())?;
        let mut fields = Vec::new();
        let mut choices = 0;
        for (name, definition) in properties {
            choices += definition.get("values").items().map_or(0, <[Data]>::len);
            CHOICES.check(choices)?;
            fields.push(Field::from_data(name, definition, origin)?);
        }
        let schema = Self::of(fields);
        match schema.0.windows(2).find(|pair| pair[0].name == pair[1].name) {
            Some(pair) => Err(invalid(&pair[0].name, "appears twice, once Unicode is normalised")),
            None => Ok(schema),
        }
    }

    pub(crate) fn of(fields: Vec<Field>) -> Self {
        Self(sorted(fields, |a, b| a.name.cmp(&b.name)).into())
    }

    /// The schema as a caller would write it.
    pub fn to_data(&self) -> Data {
        Data::record(self.0.iter().map(|field| (field.name.as_str(), field.to_data())))
    }

    /// Writes the one encoding that this schema has.
    pub fn write(&self, writer: &mut Writer) {
        writer.list(&self.0, |writer, field| {
            writer.text(&field.name).u8(field.kind.tag()).bool(field.optional);
            if let Type::Uint(bits) | Type::Int(bits) = field.kind {
                writer.count(bits);
            }
            if let Some(choices) = field.kind.choices() {
                writer.list(choices.names(), |writer, name| _ = writer.text(name));
            }
        });
    }

    /// Reads what [`Self::write`] wrote, and refuses any other encoding. Names are taken as they are stored.
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let start = reader.rest();
        let mut choices_left = CHOICES.max;
        let properties = reader.list(FIELDS.max, |reader| {
            let name = reader.text()?.to_owned();
            let kind = Type::NAMES.get(usize::from(reader.u8()?)).copied().unwrap_or_default();
            let mut settings = vec![("type", kind.into()), ("optional", reader.bool()?.into())];
            if let "uint" | "int" = kind {
                settings.push(("bits", i64::from(reader.u32()?).into()));
            }
            if let "enum" | "set" = kind {
                let values = reader.list(choices_left, |reader| reader.text().map(Data::from))?;
                choices_left -= values.len();
                settings.push(("values", Data::List(values)));
            }
            Ok((name, Data::record(settings)))
        })?;
        let encoding = &start[..start.len() - reader.rest().len()];
        Self::checked(&Data::Record(properties), Origin::Stored)
            .ok()
            .filter(|schema| Writer::collect(|writer| schema.write(writer)) == encoding)
            .ok_or_else(|| reader.malformed("its schema is not valid"))
    }

    /// The fields, in order.
    pub fn fields(&self) -> &[Field] {
        &self.0
    }

    /// The place of a field that a caller names. The error is `INVALID_ARGUMENT`, with the nearest name.
    pub fn index_of(&self, name: &str) -> Result<usize> {
        // A name that another platform stored need not be in this platform's NFC.
        if let Some(index) = self.find(name) {
            return Ok(index);
        }
        let name = nfc(name)?;
        self.find(&name).ok_or_else(|| self.lacks(&name))
    }

    pub(crate) fn lacks(&self, name: &str) -> Error {
        let hint = suggestion(name, &mut self.names());
        Code::InvalidArgument.error(format!("The schema has no field {}{hint}", shown(name)))
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.0.binary_search_by(|field| field.name.as_str().cmp(name)).ok()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|field| field.name.as_str())
    }

    /// Stands in for a schema where there is none: one optional field, typed by its use.
    pub(crate) fn implied(name: &str, kind: Type) -> Self {
        Self(Arc::new([Field { name: name.to_owned(), kind, optional: true, is_added: false }]))
    }
}

fn invalid(name: &str, problem: &str) -> Error {
    Code::InvalidArgument.error(format!("The schema's field {} {problem}", shown(name)))
}

/// What to do about an object where a type or a value belongs, as the end of a message.
pub(crate) const NESTING_ADVICE: &str =
    ". Fields cannot be nested: give each a name of its own, such as address_country";

/// A field's name as it is kept.
pub(crate) fn checked_name(name: &str, origin: Origin) -> Result<String> {
    if name.is_empty() {
        return Err(Code::InvalidArgument.error("A field's name cannot be empty"));
    }
    let name = origin.text(name)?;
    NAME_BYTES.check(name.len())?;
    Ok(name)
}

impl Field {
    fn from_data(name: &str, definition: &Data, origin: Origin) -> Result<Self> {
        let bits = || match definition.get("bits").index() {
            Ok(bits @ 1..=MAX_INTEGER_BITS) => Ok(bits),
            _ => Err(invalid(name, "needs `bits`, a whole number from 1 to 512, without quotes")),
        };
        let choices = || {
            let names = definition.get("values").each(Data::text).unwrap_or_default();
            let names = names.into_iter().map(|name| origin.text(name)).collect::<Result<Vec<_>>>()?;
            names.iter().try_for_each(|name| NAME_BYTES.check(name.len()))?;
            Choices::new(names).ok_or_else(|| invalid(name, "needs `values`, a list of one or more different strings"))
        };
        let (kind, setting) = match definition.text().or(definition.get("type").text()).unwrap_or_default() {
            "flag" => (Type::Flag, None),
            "uint" => (Type::Uint(bits()?), Some("bits")),
            "int" => (Type::Int(bits()?), Some("bits")),
            "enum" => (Type::Enum(choices()?), Some("values")),
            "set" => (Type::Set(choices()?), Some("values")),
            "text" => (Type::Text, None),
            "date" => (Type::Date, None),
            "time" => (Type::Time, None),
            "location" => (Type::Location, None),
            _ => {
                let is_nested = definition.properties().is_ok() && definition.get("type").optional().is_none();
                let advice = if is_nested { NESTING_ADVICE } else { "" };
                return Err(invalid(name, &format!("needs one of these types: {}{advice}", Type::NAMES.join(", "))));
            }
        };
        let is_known = |key: &str| key == "type" || key == "optional" || Some(key) == setting;
        if let Some((key, _)) = definition.properties().unwrap_or_default().iter().find(|(key, _)| !is_known(key)) {
            return Err(invalid(name, &format!("has the setting {}, which its type does not take", shown(key))));
        }
        let optional = definition.get("optional").optional().map_or(Ok(false), Data::bool);
        let optional = optional.map_err(|_| invalid(name, "needs `optional` to be true or false"))?;
        Ok(Self { name: checked_name(name, origin)?, kind, optional, is_added: false })
    }

    fn to_data(&self) -> Data {
        let mut settings = vec![("type", self.kind.name().into())];
        if let Type::Uint(bits) | Type::Int(bits) = self.kind {
            settings.push(("bits", bits.into()));
        }
        if let Some(choices) = self.kind.choices() {
            settings.push(("values", Data::list(choices.names().iter().cloned())));
        }
        if self.optional {
            settings.push(("optional", true.into()));
        }
        if settings.len() == 1 { self.kind.name().into() } else { Data::record(settings) }
    }
}
