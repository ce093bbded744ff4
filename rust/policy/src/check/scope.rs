//! Finds the field that a name means.

use std::rc::Rc;

use crate::canonical::spell;
use crate::rule::FieldRef;
use crate::syntax::Name;
use crate::text::{shown, suggestion};
use crate::unicode::Origin;
use crate::{Schema, Type};

struct Issuer {
    /// Its place in the caller's list.
    index: usize,
    /// Its name as its key stores it, and as canonical text spells it. A schema outside a login has no name.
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
            if !scope.0.iter().any(|issuer| issuer.name() == name) {
                let spelling = spell(name).into();
                scope.0.push(Issuer { index, name: Some((name.to_owned(), spelling)), schema: schema.clone() });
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

    /// Whether a bare word right of an operator names a field. An added one does not count, or adding the flag `legal`
    /// would make every stored `dept == legal` unreadable.
    pub fn has_field(&self, name: &str) -> bool {
        self.0.iter().any(|Issuer { schema, .. }| schema.find(name).is_some_and(|at| !schema.fields()[at].is_added))
    }

    /// The field, or why there is none. With no schema, it has the type `implied`.
    pub fn field(&self, name: &Name, implied: Type) -> Result<FieldRef, String> {
        let text = &name.text;
        let issuers = match &name.issuer {
            Some(prefix) => core::slice::from_ref(self.issuer(prefix, text)?),
            None if self.is_open() => {
                // The lexer has normalised the word, if it needed that.
                crate::schema::checked_name(text, Origin::Stored).map_err(|error| error.message)?;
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

    /// The issuer of `prefix.field`. Where there is none, the dot is most often part of one name or value.
    fn issuer(&self, prefix: &str, field: &str) -> Result<&Issuer, String> {
        self.0.iter().find(|issuer| issuer.name.is_some() && issuer.name() == prefix).ok_or_else(|| {
            let whole = shown(&format!("{prefix}.{field}"));
            let advice =
                format!("Fields are not nested. Put a name or a value with a dot in double quotes, as {whole}");
            if self.0.iter().all(|issuer| issuer.name.is_none()) {
                return format!("only a login has issuers to name before a dot. {advice}");
            }
            let hint = suggestion(prefix, &mut self.0.iter().map(Issuer::name));
            format!(
                "there is no issuer {}{}",
                shown(prefix),
                if hint.is_empty() { format!(". {advice}") } else { hint }
            )
        })
    }
}

impl Issuer {
    fn name(&self) -> &str {
        self.name.as_ref().map_or("", |(name, _)| name)
    }
}
