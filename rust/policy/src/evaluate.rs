//! What a policy means. Logic has three values: `None` is unknown, which an absent field gives.
//!
//! This takes time that depends on the values, so a login's client runs it only after it has answered the server.

use num_bigint::BigInt;

use crate::rule::{FieldRef, Relation, Rule, Term, Test};
use crate::{Point, Type, Value, Values, geo};

/// The values from each issuer, and the time.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub values: &'a [&'a Values],
    pub now: i64,
}

/// A holder with no values, which is enough to evaluate terms that read no field.
pub const NOBODY: Holder = Holder { values: &[], now: 0 };

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Scalar<'a> {
    Number(BigInt),
    Text(&'a str),
}

impl<'a> Holder<'a> {
    pub fn rule(self, rule: &'a Rule) -> Option<bool> {
        match rule {
            Rule::Constant(value) => Some(*value),
            Rule::Test(test) => self.test(test),
            Rule::Not(inner) => self.rule(inner).map(|value| !value),
            Rule::All(rules) => self.at_least(rules.len(), rules),
            Rule::Any(rules) => self.at_least(1, rules),
            Rule::AtLeast(count, rules) => self.at_least(*count, rules),
        }
    }

    fn at_least(self, count: usize, rules: &'a [Rule]) -> Option<bool> {
        let (mut certain, mut possible) = (0, 0);
        for verdict in rules.iter().map(|rule| self.rule(rule)) {
            certain += usize::from(verdict == Some(true));
            possible += usize::from(verdict != Some(false));
        }
        (certain >= count || possible < count).then_some(certain >= count)
    }

    pub fn test(self, Test { subject, relation, objects }: &'a Test) -> Option<bool> {
        if let (Relation::Has, Term::Field(field), [Term::Choice { name, .. }]) = (relation, subject, &**objects) {
            let Value::Set(members) = self.value(field)? else { return None };
            return Some(members.binary_search(name).is_ok());
        }
        let subject = self.scalar(subject)?;
        let objects = objects.iter().map(|object| self.scalar(object)).collect::<Option<Vec<_>>>()?;
        Some(match (relation, &*objects) {
            (Relation::Compare(operator), [object]) => operator.accepts(subject.cmp(object)),
            (Relation::Between, [low, high]) => *low <= subject && subject <= *high,
            (Relation::In, _) => objects.contains(&subject),
            _ => subject == Scalar::Number(1.into()),
        })
    }

    fn value(self, field: &FieldRef) -> Option<&'a Value> {
        self.values.get(field.issuer)?.get(&field.field().name)
    }

    fn scalar(self, term: &'a Term) -> Option<Scalar<'a>> {
        match term {
            Term::Text(text) | Term::Choice { name: text, .. } => Some(Scalar::Text(text)),
            Term::Field(field) if matches!(field.field().kind, Type::Text | Type::Enum(_)) => {
                match self.value(field)? {
                    Value::Text(text) => Some(Scalar::Text(text)),
                    _ => None,
                }
            }
            _ => self.number(term).map(Scalar::Number),
        }
    }

    /// A term as a number. A distance is its squared chord.
    pub fn number(self, term: &Term) -> Option<BigInt> {
        match term {
            Term::Field(field) => self.value(field)?.number(&field.field().kind),
            Term::Bool(value) => Some(u8::from(*value).into()),
            Term::Integer(value) => Some(value.clone()),
            Term::Choice { index, .. } => Some((*index).into()),
            Term::Date(value) | Term::Time(value) => Some((*value).into()),
            Term::Clock(clock) => self.number(&clock.resolve(self.now)),
            Term::Length(millimetres) => Some(geo::squared_chord(*millimetres).into()),
            Term::Distance(places) => Some(self.place(&places[0])?.squared_chord_to(self.place(&places[1])?).into()),
            Term::Sum(terms) => terms.iter().try_fold(BigInt::ZERO, |sum, (is_negative, term)| {
                Some(if *is_negative { sum - self.number(term)? } else { sum + self.number(term)? })
            }),
            Term::Product(factors) => {
                factors.iter().try_fold(BigInt::from(1), |product, factor| Some(&product * &self.number(factor)?))
            }
            Term::Call { circuit, arguments, .. } => {
                Some(circuit.run(&arguments.iter().map(|argument| self.number(argument)).collect::<Option<Vec<_>>>()?))
            }
            Term::Text(_) | Term::Point(_) => None,
        }
    }

    fn place(self, term: &Term) -> Option<Point> {
        match term {
            Term::Point(point) => Some(*point),
            Term::Field(field) if let Some(Value::Location(point)) = self.value(field) => Some(*point),
            _ => None,
        }
    }
}
