//! Turns syntax into a rule: finds each field, gives each word its meaning, and checks the types.

mod checker;
mod conditions;
mod kind;
mod scope;
mod terms;

use abke_wire::{Error, Result};

use checker::Checker;
pub use scope::Scope;

use crate::rule::Rule;
use crate::unicode::Origin;
use crate::{Circuits, syntax};

/// A policy that fits its scope.
pub struct Checked {
    pub rule: Rule,
    /// The first bare word on the right of an operator that was taken for another issuer's field.
    pub ambiguity: Option<Error>,
}

/// Parses and checks the whole text.
pub fn check(text: &str, origin: Origin, scope: &Scope, circuits: &Circuits) -> Result<Checked> {
    let (syntax, _) = syntax::parse(text, origin)?;
    let mut checker = Checker { text, scope, circuits, gates: 0, ambiguity: None };
    let rule = checker.rule(&syntax)?;
    Ok(Checked { rule, ambiguity: checker.ambiguity })
}
