//! What a delegated decryption key keeps of its holder's values.
//!
//! A set that merely lost a member would say that the holder is not in it, and the key has no attribute for that. So a
//! key lists the values that it withholds, as sets of their own. They meet neither `has` nor its negation.

use abke_wire::{Code, Data, Reader, Result};

use super::{Value, Values};
use crate::text::{distinct, shown};
use crate::{Policy, Schema, Type};

/// What a holder asks to delegate.
pub struct Selection<'a> {
    /// The fields to keep whole, unless `only` names them.
    pub fields: &'a [&'a str],
    /// An object from the names of sets to the members to keep, or null.
    pub only: &'a Data,
    /// What it reads is kept too, or the delegate would open no new file.
    pub clause: Option<&'a Policy>,
}

fn refusal(message: &str, field: &str) -> abke_wire::Error {
    Code::InvalidArgument.error(format!("{message} {}. `key.values` shows what it has", shown(field)))
}

impl Values {
    /// The members of a set. Any other field, or an absent one, has none.
    pub fn members(&self, name: &str) -> &[String] {
        if let Some(Value::Set(members)) = self.get(name) { members } else { &[] }
    }

    fn has_member(&self, name: &str, member: &String) -> bool {
        self.members(name).binary_search(member).is_ok()
    }

    /// Whether no field has a value.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Reads what a key with these values withholds: other values of the sets that it has.
    pub fn read_withheld(&self, schema: Option<&Schema>, reader: &mut Reader) -> Result<Self> {
        let withheld = Self::read(schema, reader)?;
        let fits = withheld.iter().all(|(name, _)| {
            let values = withheld.members(name);
            self.has(name) && !values.is_empty() && !values.iter().any(|value| self.has_member(name, value))
        });
        if fits { Ok(withheld) } else { Err(reader.malformed("what it withholds does not fit its values")) }
    }

    /// The values of a delegate, and what it withholds, which takes in all that is `withheld` of these.
    pub fn narrowed(&self, withheld: &Self, schema: Option<&Schema>, selection: &Selection) -> Result<(Self, Self)> {
        if let Some(lacked) = selection.fields.iter().find(|field| self.place_of(field).is_none()) {
            // A misspelt name gets the schema's error, which suggests the right one.
            schema.map(|schema| schema.index_of(lacked)).transpose()?;
            return Err(refusal("The key cannot delegate, since it has no field", lacked));
        }
        let (whole, only) = (self.keep(selection.fields), self.checked_subsets(schema, selection.only)?);
        let required = selection.clause.map_or_else(Vec::new, Policy::reads);
        let is_required = |name: &str, value: Option<&str>| required.binary_search(&(name, value)).is_ok();

        let (mut kept, mut dropped) = (Vec::new(), Vec::new());
        for (name, value) in self.iter() {
            if !(whole.has(name) || only.has(name) || is_required(name, None)) {
                continue;
            }
            let Some(Type::Set(choices)) = schema.and_then(|schema| Some(&schema.fields()[schema.find(name)?].kind))
            else {
                kept.push((name.to_owned(), value.clone()));
                continue;
            };
            let stays = |choice: &String| {
                let is_asked_for = match only.has(name) {
                    true => only.has_member(name, choice) || !self.has_member(name, choice),
                    false => whole.has(name),
                };
                !withheld.has_member(name, choice) && (is_asked_for || is_required(name, Some(choice)))
            };
            kept.push((name.to_owned(), Value::Set(self.members(name).iter().filter(|m| stays(m)).cloned().collect())));
            let gone = distinct(choices.names().iter().filter(|choice| !stays(choice)).cloned().collect());
            if !gone.is_empty() {
                dropped.push((name.to_owned(), Value::Set(gone)));
            }
        }
        Ok((Self(kept), Self(dropped)))
    }

    fn checked_subsets(&self, schema: Option<&Schema>, only: &Data) -> Result<Self> {
        let Some(only) = only.optional() else { return Ok(Self::default()) };
        for (name, _) in only.properties()? {
            if !self.place_of(name).is_some_and(|place| matches!(self.0[place].1, Value::Set(_))) {
                return Err(refusal("Only a set can be narrowed, and the key has no set", name));
            }
        }
        let subsets = Self::given(schema, only)?;
        for (name, _) in subsets.iter() {
            if !subsets.members(name).iter().all(|member| self.has_member(name, member)) {
                return Err(refusal("`only` lists a value that the key does not hold, in", name));
            }
        }
        Ok(subsets)
    }
}
