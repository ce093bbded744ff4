//! Finds the field that a name means.

use std::rc::Rc;

use crate::canonical::spell;
use crate::rule::FieldRef;
use crate::syntax::Name;
use crate::text::{normalize, shown, suggestion};
use crate::{Schema, Type};

struct Issuer {
    /// Its place in the caller's list.
    index: usize,
    /// In NFC, and as canonical text spells it. A lone schema has none.
    name: Option<(String, Rc<str>)>,
    schema: Schema,
}

/// The schemas that a policy may read. With none, any name is a field.
pub struct Scope(Vec<Issuer>);

impl Scope {
    pub fn unnamed(schema: Option<&Schema>) -> Self {
        Self(schema.into_iter().map(|schema| Issuer { index: 0, name: None, schema: schema.clone() }).collect())
    }

    /// Where a name is repeated, as with an old key and a new one, its first entry stands for all.
    pub fn named<'a>(issuers: &mut dyn Iterator<Item = (&'a str, &'a Schema)>) -> Self {
        let mut scope = Self(Vec::new());
        for (index, (name, schema)) in issuers.enumerate() {
            let name = normalize(name);
            if !scope.0.iter().any(|issuer| issuer.name() == name) {
                let spelling = spell(&name).into();
                scope.0.push(Issuer { index, name: Some((name, spelling)), schema: schema.clone() });
            }
        }
        scope
    }

    /// The number of different issuers.
    pub fn issuers(&self) -> usize {
        self.0.len()
    }

    pub fn is_open(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.0.iter().any(|issuer| issuer.schema.find(name).is_some())
    }

    /// The field, or why there is none. With no schema, it has the type `implied`.
    pub fn field(&self, name: &Name, implied: Type) -> Result<FieldRef, String> {
        let text = &name.text;
        let issuers = match &name.issuer {
            Some(prefix) => core::slice::from_ref(self.issuer(prefix)?),
            None if self.is_open() => {
                crate::schema::checked_name(text).map_err(|error| error.message)?;
                return Ok(FieldRef { issuer: 0, schema: Schema::implied(text, implied), index: 0, prefix: None });
            }
            None => &self.0[..],
        };
        let mut found = issuers.iter().filter_map(|issuer| Some((issuer, issuer.schema.find(text)?)));
        match (found.next(), found.next()) {
            (Some((issuer, index)), None) => {
                let is_prefixed = name.issuer.is_some() || self.0.len() > 1;
                let prefix = issuer.name.as_ref().filter(|_| is_prefixed).map(|(_, spelling)| spelling.clone());
                Ok(FieldRef { issuer: issuer.index, schema: issuer.schema.clone(), index, prefix })
            }
            (Some((first, _)), Some((second, _))) => {
                let (field, first, second) = (shown(text), shown(first.name()), shown(second.name()));
                Err(format!("both {first} and {second} have a field {field}. Say which, as issuer.field"))
            }
            (None, _) => {
                let hint = suggestion(text, &mut issuers.iter().flat_map(|issuer| issuer.schema.names()));
                Err(format!("there is no field {}{hint}", shown(text)))
            }
        }
    }

    fn issuer(&self, prefix: &str) -> Result<&Issuer, String> {
        if self.0.iter().all(|issuer| issuer.name.is_none()) {
            return Err("only a login has issuers to name. Put a name or a value with a dot in double quotes".into());
        }
        self.0.iter().find(|issuer| issuer.name() == prefix).ok_or_else(|| {
            format!("there is no issuer {}{}", shown(prefix), suggestion(prefix, &mut self.0.iter().map(Issuer::name)))
        })
    }
}

impl Issuer {
    fn name(&self) -> &str {
        self.name.as_ref().map_or("", |(name, _)| name)
    }
}
