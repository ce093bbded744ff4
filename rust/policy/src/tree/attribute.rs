//! The attributes that keys hold and rows name.

use abke_wire::limits::KEY_ATTRIBUTES;
use abke_wire::{Code, Reader, Result, Writer};

use crate::canonical::spell;
use crate::limits::UNIVERSE;
use crate::text::{distinct, quote, shown};
use crate::values::IMPLIED_INTEGER;
use crate::{Field, Schema, Type, Value, Values};

/// One fact about a holder: a kind byte, then the field's name and any other parts, each after its length.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attribute(Vec<u8>);

impl Attribute {
    /// An added field ends with its type, since two forks of an authority may each add the name with another type.
    fn new(kind: u8, field: &Field, parts: &[&[u8]]) -> Self {
        Self(Writer::collect(|writer| {
            parts.iter().fold(writer.u8(kind).text(&field.name), |writer, part| writer.bytes(part));
            if field.is_added {
                writer.bytes(&[field.kind.tag()]);
            }
        }))
    }

    pub(super) fn flag(field: &Field, value: bool) -> Self {
        Self::new(0, field, &[&[value.into()]])
    }

    /// The bit at `index` of the field's code.
    pub(super) fn bit(field: &Field, index: usize, value: bool) -> Self {
        let width = field.kind.bits() as u32;
        Self::new(1, field, &[&width.to_be_bytes(), &(index as u32).to_be_bytes(), &[value.into()]])
    }

    /// The value of a text or an enum.
    pub(super) fn text(field: &Field, value: &str) -> Self {
        Self::new(2, field, &[value.as_bytes()])
    }

    pub(super) fn membership(field: &Field, name: &str, is_member: bool) -> Self {
        Self::new(3, field, &[name.as_bytes(), &[is_member.into()]])
    }

    /// Bytes that no other attribute has.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The attribute in words, which schemes on `abke/hazmat` hash, so they may never change. No two attributes have
    /// one label, unless their fields were added by an amendment.
    pub fn label(&self) -> Result<String> {
        let mut reader = Reader::new(&self.0, "attribute");
        let (kind, field) = (reader.u8()?, spell(reader.text()?));
        let big_endian = |bytes: &[u8]| bytes.iter().fold(0, |high, &byte| high << 8 | u32::from(byte));
        let number = |reader: &mut Reader| reader.bytes().map(big_endian);
        let negation = |value| if value == 0 { "not " } else { "" };
        Ok(match kind {
            0 => format!("{}{field}", negation(number(&mut reader)?)),
            1 => {
                let (width, index, bit) = (number(&mut reader)?, number(&mut reader)?, number(&mut reader)?);
                format!("{field}[{index} of {width}] == {bit}")
            }
            2 => format!("{field} == {}", quote(reader.text()?)),
            _ => {
                let member = quote(reader.text()?);
                format!("{}{field} has {member}", negation(number(&mut reader)?))
            }
        })
    }

    /// The name of the field that this is about.
    pub fn field(&self) -> &str {
        Reader::new(self.0.get(1..).unwrap_or_default(), "attribute").text().unwrap_or_default()
    }
}

/// Refuses a schema that encryption cannot use.
pub fn check_schema(schema: &Schema) -> Result<()> {
    match schema.fields().iter().find(|field| field.kind == Type::Location) {
        Some(field) => Err(Code::InvalidArgument
            .error(format!("The field {} is a location, which only logins can read", shown(&field.name)))),
        None => Ok(()),
    }
}

/// What a key with these values holds, in ascending order. An absent field gives nothing.
pub fn attributes(schema: Option<&Schema>, values: &Values) -> Result<Vec<Attribute>> {
    attributes_withholding(schema, values, &Values::default())
}

/// [`attributes`] for a narrowed key. A set's value that it withholds gives nothing.
pub fn attributes_withholding(schema: Option<&Schema>, values: &Values, withheld: &Values) -> Result<Vec<Attribute>> {
    schema.map(check_schema).transpose()?;
    let mut held = Vec::new();
    for (name, value) in values.iter() {
        let implied = |kind| Schema::implied(name, kind);
        let schema = match (schema, value) {
            (Some(schema), _) => schema.clone(),
            // No policy can negate a flag here, so a false one is of no use.
            (None, Value::Flag(false)) => continue,
            (None, Value::Integer(_)) => implied(IMPLIED_INTEGER),
            (None, Value::Flag(true)) => implied(Type::Flag),
            (None, _) => implied(Type::Text),
        };
        let field = &schema.fields()[schema.find(name).ok_or_else(|| schema.lacks(name))?];
        let kind = &field.kind;
        match (kind, value) {
            (Type::Flag, Value::Flag(value)) => held.push(Attribute::flag(field, *value)),
            (Type::Text | Type::Enum(_), Value::Text(text)) => held.push(Attribute::text(field, text)),
            (Type::Set(choices), Value::Set(members)) => {
                KEY_ATTRIBUTES.check(held.len() + kind.bits())?;
                let membership =
                    |choice: &String| Attribute::membership(field, choice, members.binary_search(choice).is_ok());
                let withheld = withheld.members(name);
                held.extend(
                    choices.names().iter().filter(|choice| withheld.binary_search(choice).is_err()).map(membership),
                );
            }
            _ => {}
        }
        if let Some(code) = value.code(kind).filter(|_| *kind != Type::Flag) {
            held.extend(code.iter().enumerate().map(|(index, &bit)| Attribute::bit(field, index, bit)));
        }
        KEY_ATTRIBUTES.check(held.len())?;
    }
    Ok(distinct(held))
}

/// Every attribute that a key or a policy under this schema can have, in ascending order.
pub fn universe(schema: &Schema) -> Result<Vec<Attribute>> {
    check_schema(schema)?;
    let mut all = Vec::new();
    for field in schema.fields() {
        let (name, width) = (&field.name, field.kind.bits());
        let names = field.kind.choices().map_or(&[][..], |choices| choices.names());
        let enum_values = if let Type::Enum(_) = field.kind { names } else { &[] };
        UNIVERSE.check(all.len() + 2 * width + enum_values.len())?;
        all.extend(enum_values.iter().map(|value| Attribute::text(field, value)));
        for (index, value) in (0..width).flat_map(|index| [(index, false), (index, true)]) {
            all.push(match field.kind {
                Type::Flag => Attribute::flag(field, value),
                Type::Set(_) => Attribute::membership(field, &names[index], value),
                Type::Text => {
                    let advice = "A small-universe scheme lists every value in its public key. Make it an enum";
                    return Err(Code::InvalidArgument.error(format!("The field {} is text. {advice}", shown(name))));
                }
                _ => Attribute::bit(field, index, value),
            });
        }
    }
    Ok(distinct(all))
}
