//! The fields and values that amendments add to an authority's first schema.
//!
//! Additions are a schema of their own. A name that the first schema has lists new values, and any other is a new field.

use abke_wire::{Code, Data, Error, Result};

use crate::codes::AddedValues;
use crate::goal::Goal;
use crate::limits::{CHOICES, FIELDS};
use crate::rule::Term;
use crate::text::{distinct, shown};
use crate::{Choices, Field, Policy, Schema, Type};

fn redefined(name: &str, problem: &str) -> Error {
    Code::InvalidArgument.error(format!("The schema has the field {} already, {problem}", shown(name)))
}

const STAYS_OPTIONAL: &str = "and whether it is optional cannot change";

impl Schema {
    /// This schema with a caller's additions.
    pub fn amended_from_data(&self, data: &Data) -> Result<Self> {
        let amended = self.amended(&Self::from_data(data)?)?;
        for (name, definition) in data.properties()? {
            if *definition.get("optional") == Data::Bool(false) && amended.fields()[amended.index_of(name)?].optional {
                return Err(redefined(name, STAYS_OPTIONAL));
            }
        }
        Ok(amended)
    }

    /// This schema with further fields and values. Additions that redefine anything are `INVALID_ARGUMENT`.
    pub fn amended(&self, additions: &Self) -> Result<Self> {
        let mut fields = self.fields().to_vec();
        for addition in additions.fields() {
            match self.find(&addition.name) {
                Some(index) => fields[index].kind = extended(&fields[index], addition)?,
                None => {
                    let kind = match addition.kind.choices() {
                        Some(choices) => addition.kind.with_choices(choices.clone().with_first(0)),
                        None => addition.kind.clone(),
                    };
                    fields.push(Field {
                        name: addition.name.clone(),
                        kind,
                        optional: addition.optional,
                        is_added: true,
                    });
                }
            }
        }
        FIELDS.check(fields.len())?;
        CHOICES.check(fields.iter().filter_map(|field| field.kind.choices()).map(|all| all.names().len()).sum())?;
        Ok(Self::of(fields))
    }

    /// All that was added to the first schema, if anything was.
    pub fn additions(&self) -> Option<Self> {
        let all = |field: &Field| addition(field, field.kind.choices().map_or(0..0, Choices::added).collect());
        unless_empty(self.fields().iter().filter_map(all).collect())
    }

    /// The additions that a header must carry: those that its policy names, and the enum values that a test admits.
    /// The policy must have been parsed under this schema, and be one that encryption can express.
    pub fn additions_read_by(&self, policy: &Policy) -> Option<Self> {
        // For each field that is read: whether all its values count, and those that are named.
        let mut read: Vec<Option<(bool, Vec<usize>)>> = vec![None; self.fields().len()];
        Goal::of(&policy.rule).each_test(&mut |test, is_negated| {
            let Term::Field(field) = &test.subject else { return };
            let (is_whole, named) = read[field.index].get_or_insert_default();
            // Such a test names some values, and admits all the others.
            *is_whole |= AddedValues::meeting(test, is_negated).is_some_and(|added| added.admits_unnamed);
            named.extend(test.named_choices());
        });
        let fields = self.fields().iter().zip(read).filter_map(|(field, read)| {
            let ((is_whole, mut named), added) = (read?, field.kind.choices().map_or(0..0, Choices::added));
            named.retain(|index| added.contains(index));
            addition(field, if is_whole { added.collect() } else { distinct(named) })
        });
        unless_empty(fields.collect())
    }
}

fn unless_empty(fields: Vec<Field>) -> Option<Schema> {
    (!fields.is_empty()).then(|| Schema::of(fields))
}

/// The type of a field, with the values of `addition` after its own.
fn extended(field: &Field, addition: &Field) -> Result<Type> {
    let lists = field.kind.choices().zip(addition.kind.choices()).filter(|_| field.kind.tag() == addition.kind.tag());
    let Some((own, new)) = lists else {
        let advice = "Only an enum or a set can be named again, with the same type and its new values";
        return Err(redefined(&field.name, &format!("of the type {}. {advice}", field.kind.name())));
    };
    if addition.optional && !field.optional {
        return Err(redefined(&field.name, STAYS_OPTIONAL));
    }
    let Some(all) = Choices::new([own.names(), new.names()].concat()) else {
        let repeated = new.names().iter().find(|name| own.index_of(name).is_some()).map_or("", String::as_str);
        return Err(redefined(&field.name, &format!("with the value {}. List only what is new", shown(repeated))));
    };
    Ok(field.kind.with_choices(all.with_first(own.first_count())))
}

/// How additions list a field with these of its added values. A first field with none is not listed.
fn addition(field: &Field, values: Vec<usize>) -> Option<Field> {
    let kind = match field.kind.choices() {
        Some(all) => field.kind.with_choices(Choices::new(values.iter().map(|&at| all.names()[at].clone()).collect())?),
        None if field.is_added => field.kind.clone(),
        None => return None,
    };
    Some(Field { name: field.name.clone(), kind, optional: field.optional && field.is_added, is_added: false })
}
