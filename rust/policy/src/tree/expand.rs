//! Expands each test into rows.

use abke_wire::limits::POLICY_ROWS;
use abke_wire::{Code, Error, Result};

use super::attribute::Attribute;
use super::node::{Node, at_least};
use crate::Type;
use crate::canonical::test_text;
use crate::codes::{AddedValues, Branch, Codes};
use crate::goal::Goal;
use crate::policy::never_met;
use crate::rule::{Operator, Relation, Term, Test};
use crate::text::{distinct, shown};

fn inexpressible(test: &Test, is_negated: bool, reason: &str) -> Error {
    Code::PolicyInvalid.error(format!("Encryption cannot express {}: {reason}", shown(&test_text(test, is_negated))))
}

/// Refuses a test that no set of attributes can stand for, even one that folding would drop.
pub fn check_expressible(test: &Test, is_negated: bool, has_schema: bool) -> Result<()> {
    let mut reason = None;
    test.each_term(&mut |term| match term {
        Term::Distance(_) => reason = Some("only a login can measure a distance"),
        Term::Call { .. } => reason = Some("only a login can call a circuit"),
        _ => {}
    });
    let is_computed = |term: &Term| !matches!(term, Term::Field(_)) && !term.is_literal();
    let is_inequality = test.relation == Relation::Compare(Operator::NotEqual);
    let wants_false = |codes: Codes| codes.small_ranges().iter().any(|range| range.contains(&0));
    let reason = reason.or_else(|| match *test.fields() {
        _ if is_computed(&test.subject) || test.objects.iter().any(is_computed) => {
            Some("only a login can do arithmetic on fields. Put a name or a value with a hyphen in double quotes")
        }
        [] => None,
        [_, _, ..] => Some("only a login can compare two fields"),
        [field] => match field.field().kind {
            Type::Text if is_negated != is_inequality => {
                Some("a key cannot show what its text is not. Make the field an enum")
            }
            Type::Flag if !has_schema && Codes::meeting(test, is_negated).is_some_and(wants_false) => {
                Some("a flag can be negated only if the authority has a schema")
            }
            _ if test.relation == Relation::Between && !matches!(test.subject, Term::Field(_)) => {
                Some("the field must come before `between`")
            }
            _ => None,
        },
    });
    reason.map_or(Ok(()), |reason| Err(inexpressible(test, is_negated, reason)))
}

/// The attributes of the rows made so far.
#[derive(Default)]
pub struct Rows {
    pub attributes: Vec<Attribute>,
}

impl Rows {
    fn row(&mut self, attribute: Attribute) -> Result<Node> {
        POLICY_ROWS.check(self.attributes.len() + 1)?;
        self.attributes.push(attribute);
        Ok(Node::Row(self.attributes.len() - 1))
    }

    fn any_of(&mut self, attributes: &mut dyn Iterator<Item = Attribute>) -> Result<Node> {
        Ok(at_least(1, attributes.map(|attribute| self.row(attribute)).collect::<Result<_>>()?))
    }

    /// Expands a folded goal.
    pub fn goal(&mut self, goal: &Goal) -> Result<Node> {
        match goal {
            Goal::Constant(false) => Err(never_met()),
            Goal::Constant(true) => {
                Err(Code::PolicyInvalid
                    .error("This policy is always true, so it would protect nothing. Name an attribute"))
            }
            Goal::Test { test, is_negated } => self.test(test, *is_negated),
            Goal::AtLeast(count, goals) => {
                Ok(at_least(*count, goals.iter().map(|goal| self.goal(goal)).collect::<Result<_>>()?))
            }
        }
    }

    fn test(&mut self, test: &Test, is_negated: bool) -> Result<Node> {
        if let Some(codes) = Codes::meeting(test, is_negated) {
            let added = AddedValues::meeting(test, is_negated).map_or_else(Vec::new, |added| added.names());
            let coded = (added.is_empty() || !codes.is_empty()).then(|| self.codes(&codes));
            let added = added.into_iter().map(|name| self.row(Attribute::text(codes.field.field(), name)));
            return Ok(at_least(1, coded.into_iter().chain(added).collect::<Result<_>>()?));
        }
        let Term::Field(field) = &test.subject else {
            return Err(inexpressible(test, is_negated, "it must compare one field with constants"));
        };
        let field = field.field();
        if let [Term::Choice { name, .. }] = &*test.objects {
            return self.row(Attribute::membership(field, name, !is_negated));
        }
        let texts = test.objects.iter().filter_map(|term| if let Term::Text(text) = term { Some(text) } else { None });
        self.any_of(&mut distinct(texts.collect()).into_iter().map(|text| Attribute::text(field, text)))
    }

    fn codes(&mut self, codes: &Codes) -> Result<Node> {
        let field = codes.field.field();
        let members = || codes.small_ranges().into_iter().flatten();
        match &field.kind {
            Type::Flag => self.any_of(&mut members().map(|code| Attribute::flag(field, code == 1))),
            Type::Enum(choices) if members().count() <= choices.first_count().div_ceil(2) => {
                self.any_of(&mut members().map(|code| Attribute::text(field, &choices.names()[code])))
            }
            _ => self.bits(codes),
        }
    }

    /// One row for each bit that a comparison reads, and two where both of a bit's branches go on.
    fn bits(&mut self, codes: &Codes) -> Result<Node> {
        let field = codes.field.field();
        let bit = |index, value| Attribute::bit(field, index, value);
        let decision = codes.decide(&mut |index, zero, one| {
            let mut row = |value| self.row(bit(index, value));
            Ok(match (zero, one) {
                (Branch::Depends(zero), Branch::Depends(one)) => {
                    at_least(1, vec![at_least(2, vec![zero, row(false)?]), at_least(2, vec![one, row(true)?])])
                }
                (Branch::Depends(rest), Branch::Never) => at_least(2, vec![rest, row(false)?]),
                (Branch::Never, Branch::Depends(rest)) => at_least(2, vec![rest, row(true)?]),
                // Whoever meets `rest` has one value of this bit or the other, and passes with either.
                (Branch::Always, Branch::Depends(rest)) => at_least(1, vec![rest, row(false)?]),
                (Branch::Depends(rest), Branch::Always) => at_least(1, vec![rest, row(true)?]),
                (Branch::Always, _) => row(false)?,
                (Branch::Never, _) => row(true)?,
            })
        })?;
        match decision {
            Branch::Depends(node) => Ok(node),
            // Any value passes, but the key must have one.
            Branch::Always => self.any_of(&mut [bit(0, false), bit(0, true)].into_iter()),
            Branch::Never => Err(never_met()),
        }
    }
}
