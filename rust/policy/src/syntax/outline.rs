//! The parser's tree as plain data, from which `ts/policy/tree.ts` builds what a visitor is shown.
//!
//! What is shown and what is compiled then come from one parser, so no text can mean one thing to each.

use abke_wire::{Data, Result};

use super::form::{Form, Number, Syntax};
use super::parser::parse;
use crate::calendar::{format_date, format_time};
use crate::rule::Relation;
use crate::unicode::Origin;

/// Each node as `[kind, text, number of children]`, followed by its children. It is flat, since [`Data`] nests less
/// deeply than a policy may.
pub fn outline(text: &str) -> Result<Data> {
    let mut outline = Outline(Vec::new());
    outline.syntax(&parse(text, Origin::Stored)?.0);
    Ok(Data::List(outline.0))
}

struct Outline(Vec<Data>);

impl Outline {
    fn node(&mut self, kind: &str, text: &str, children: usize) {
        self.0.push(Data::List(vec![kind.into(), text.into(), children.into()]));
    }

    fn parent(&mut self, kind: &str, text: &str, children: &[Syntax]) {
        self.node(kind, text, children.len());
        children.iter().for_each(|child| self.syntax(child));
    }

    fn syntax(&mut self, syntax: &Syntax) {
        match &syntax.form {
            Form::Name(name) => {
                if let Some(issuer) = &name.issuer {
                    self.node("issuer", issuer, 1);
                }
                self.node(if name.is_quoted { "quoted" } else { "word" }, &name.text, 0);
            }
            Form::Bool(value) => self.node("boolean", if *value { "true" } else { "false" }, 0),
            Form::Number(number) => self.node("number", &signed(number), 0),
            Form::Length { number, is_km } => self.node(if *is_km { "km" } else { "m" }, &signed(number), 0),
            Form::Date(day) => self.node("date", &format_date(*day), 0),
            Form::Time(seconds) => self.node("time", &format_time(*seconds), 0),
            Form::Clock(clock) => {
                self.node("clock", if clock.is_date { "today" } else { "now" }, clock.steps.len());
                clock.steps.iter().for_each(|(count, unit)| self.node(unit.name(), &format!("{count}"), 0));
            }
            Form::Call(name, arguments) => self.parent("call", name, arguments),
            Form::Sum(terms) => {
                self.node("sum", "", terms.len());
                for (is_negative, term) in terms {
                    if *is_negative {
                        self.node("negative", "", 1);
                    }
                    self.syntax(term);
                }
            }
            Form::Product(factors) => self.parent("product", "", factors),
            Form::Test(subject, relation, objects) => {
                let operator = match relation {
                    Relation::Compare(operator) => operator.symbol(),
                    Relation::Between => "between",
                    Relation::In => "in",
                    Relation::Has | Relation::IsTrue => "has",
                };
                self.node("test", operator, 1 + objects.len());
                core::iter::once(&**subject).chain(objects).for_each(|term| self.syntax(term));
            }
            Form::Not(inner) => self.parent("not", "", core::slice::from_ref(inner)),
            Form::All(items) => self.parent("and", "", items),
            Form::Any(items) => self.parent("or", "", items),
            Form::AtLeast(count, items) => self.parent("threshold", &signed(count), items),
        }
    }
}

fn signed(number: &Number) -> String {
    String::from(if number.is_negative { "-" } else { "" }) + number.digits
}
