//! A checked policy.

use core::fmt;

use abke_wire::{Code, Error, Result};

use crate::canonical::rule_text;
use crate::check::{Scope, check};
use crate::evaluate::Holder;
use crate::goal::Goal;
use crate::rule::{Rule, Term};
use crate::text::distinct;
use crate::unicode::Origin;
use crate::{Circuits, Explanation, Schema, Values};

/// A policy that has passed the rules that logins and encryption share. `Display` gives its canonical text.
#[derive(Clone)]
pub struct Policy {
    pub(crate) rule: Rule,
    pub(crate) has_schema: bool,
    text: String,
}

pub(crate) fn never_met() -> Error {
    Code::PolicyInvalid
        .error("Nobody can meet this policy. Look for a contradiction, or a number outside its field's range")
}

impl Policy {
    /// Parses and checks a policy. With no schema, any name is an optional field whose type follows from its use.
    pub fn parse(text: &str, schema: Option<&Schema>) -> Result<Self> {
        Self::parse_with_circuits(text, schema, &Circuits::new())
    }

    /// [`Self::parse`] for a policy that may call circuits.
    pub fn parse_with_circuits(text: &str, schema: Option<&Schema>, circuits: &Circuits) -> Result<Self> {
        Self::new(check(text, Origin::Caller, &Scope::unnamed(schema), circuits)?.rule, schema.is_some())
    }

    /// Parses the text that a header holds. Its names and values are taken as they are, and not normalised again.
    pub fn parse_stored(text: &str, schema: Option<&Schema>) -> Result<Self> {
        Self::new(check(text, Origin::Stored, &Scope::unnamed(schema), &Circuits::new())?.rule, schema.is_some())
    }

    pub(crate) fn new(rule: Rule, has_schema: bool) -> Result<Self> {
        if let Goal::Constant(false) = Goal::of(&rule).folded() {
            return Err(never_met());
        }
        Ok(Self { text: rule_text(&rule)?, rule, has_schema })
    }

    /// The canonical text, which parses back to this policy.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The policy with dates and times in place of `today` and `now`. That can make it too long, or impossible to meet.
    pub fn resolve(&self, now: i64) -> Result<Self> {
        let mut rule = self.rule.clone();
        rule.resolve(now);
        Self::new(rule, self.has_schema)
    }

    /// Both this policy and `clause`, which was checked under the same schema. They are joined as trees, so that
    /// nothing in one can change how the other is read.
    pub fn and(&self, clause: &Self) -> Result<Self> {
        let terms = |policy: &Self| match &policy.rule {
            Rule::All(rules) => rules.clone(),
            rule => vec![rule.clone()],
        };
        Self::new(Rule::All(terms(self).into_iter().chain(terms(clause)).collect()), self.has_schema)
    }

    /// Each field that it reads, alone and with each value that it names of an enum or a set, in ascending order.
    pub(crate) fn reads(&self) -> Vec<(&str, Option<&str>)> {
        let mut read = Vec::new();
        self.rule.each_test(&mut |test| {
            for field in test.fields() {
                let field = field.field().name.as_str();
                read.push((field, None));
                for object in &test.objects {
                    if let Term::Choice { name, .. } = object {
                        read.push((field, Some(name.as_str())));
                    }
                }
            }
        });
        distinct(read)
    }

    /// Whether these values meet the policy.
    pub fn evaluate(&self, values: &Values, now: i64) -> bool {
        Holder { values: &[values], now }.rule(&self.rule) == Some(true)
    }

    /// Which conditions these values meet.
    pub fn explain(&self, values: &Values, now: i64) -> Explanation {
        Explanation::new(&self.rule, Holder { values: &[values], now })
    }

    /// The conditions that keep these values from meeting the policy.
    pub fn missing(&self, values: &Values, now: i64) -> Vec<String> {
        self.explain(values, now).missing
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
