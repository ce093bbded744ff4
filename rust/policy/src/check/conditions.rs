//! Checks the things that are true or false: logic, and the tests that it joins.

use abke_wire::{Error, Result};

use super::checker::{Checker, described};
use super::kind::Kind;
use super::terms::{self, Side};
use crate::canonical::term_text;
use crate::rule::{Operator, Relation, Rule, Term, Test};
use crate::syntax::{Form, Name, Number, Syntax};
use crate::text::{shown, suggestion};
use crate::values::IMPLIED_INTEGER;
use crate::{Choices, Type, calendar};

const UNQUOTE_NUMBER: &str = ". Write a number without quotes";

impl Checker<'_> {
    pub(super) fn rule(&mut self, syntax: &Syntax) -> Result<Rule> {
        match &syntax.form {
            Form::Bool(value) => Ok(Rule::Constant(*value)),
            Form::Not(inner) => Ok(Rule::Not(Box::new(self.rule(inner)?))),
            Form::All(items) => self.chain(items, true).map(Rule::All),
            Form::Any(items) => self.chain(items, false).map(Rule::Any),
            Form::AtLeast(count, items) => self.threshold(syntax, *count, items),
            Form::Test(subject, relation, objects) => self.test(subject, *relation, objects).map(Rule::Test),
            _ => self.test(syntax, Relation::IsTrue, &[]).map(Rule::Test),
        }
    }

    /// The rules of an `and` or an `or`, with brackets around the same operator dropped.
    fn chain(&mut self, items: &[Syntax], is_all: bool) -> Result<Vec<Rule>> {
        let mut rules = Vec::new();
        for item in items {
            match (self.rule(item)?, is_all) {
                (Rule::All(inner), true) | (Rule::Any(inner), false) => rules.extend(inner),
                (rule, _) => rules.push(rule),
            }
        }
        Ok(rules)
    }

    fn threshold(&mut self, syntax: &Syntax, count: Number, items: &[Syntax]) -> Result<Rule> {
        let count = terms::integer(count)?.and_then(|count| usize::try_from(&count).ok());
        let Some(count) = count.filter(|count| (1..=items.len()).contains(count)) else {
            let message = format!("the number before `of` must be from 1 to {}, the number of terms", items.len());
            return Err(self.invalid(syntax, &message));
        };
        Ok(Rule::AtLeast(count, items.iter().map(|item| self.rule(item)).collect::<Result<_>>()?))
    }

    fn test(&mut self, subject_syntax: &Syntax, relation: Relation, objects: &[Syntax]) -> Result<Test> {
        let found = match &subject_syntax.form {
            Form::Name(name) => self.field(subject_syntax, name, self.implied_type(relation, objects)?),
            _ => self.term(subject_syntax, Side::Left),
        };
        let (subject, kind) = found.map_err(|error| self.with_hyphen_advice(subject_syntax, error))?;
        if !kind.takes(relation) {
            // With no schema, it is the quotes that made the field text.
            let advice = if self.scope.is_open() && objects.iter().any(is_quoted_number) { UNQUOTE_NUMBER } else { "" };
            let message = format!("{} is {}, {}{advice}", described(&subject), kind.name(), kind.usage());
            return Err(self.with_hyphen_advice(subject_syntax, self.invalid(subject_syntax, &message)));
        }
        let objects = objects.iter().map(|object| self.object(object, &subject, kind, relation));
        let objects = objects.collect::<Result<_>>()?;
        Ok(Test { subject, relation, objects })
    }

    /// With no schema, the type that a field has from what it is compared with.
    fn implied_type(&self, relation: Relation, objects: &[Syntax]) -> Result<Type> {
        let Some(object) = objects.first().filter(|_| self.scope.is_open()) else { return Ok(Type::Flag) };
        match (&object.form, relation) {
            (Form::Date(_) | Form::Time(_) | Form::Clock(_), _) | (_, Relation::Has) => {
                Err(self.invalid(object, "dates, times and `has` need a schema"))
            }
            (Form::Bool(_), _) => Ok(Type::Flag),
            (Form::Name(_), _) => Ok(Type::Text),
            _ => Ok(IMPLIED_INTEGER),
        }
    }

    /// What stands on the right of `subject`.
    fn object(&mut self, syntax: &Syntax, subject: &Term, kind: Kind, relation: Relation) -> Result<Term> {
        if let Some(value) = self.word_value(syntax, subject, kind)? {
            return Ok(value);
        }
        self.refuse_unquoted(syntax, subject, kind, relation)?;
        let (object, object_kind) = self.term(syntax, Side::Right)?;
        let is_listed = matches!(relation, Relation::In | Relation::Has);
        let is_single = matches!(object, Term::Integer(_) | Term::Date(_) | Term::Time(_) | Term::Clock(_));
        let problem = if is_listed && !is_single {
            "`in` and `has` take literal values. Put a value that is also a field's name in double quotes".into()
        } else if object_kind.name() != kind.name() {
            let (subject, object) = (described(subject), described(&object));
            format!("{subject} is {}, but {object} is {}{}", kind.name(), object_kind.name(), kind.example())
        } else if choices(subject) != choices(&object) {
            "two enums can be compared only if they list the same values in the same order".into()
        } else {
            if self.ambiguity.is_none() {
                self.ambiguity = self.foreign_word(syntax, subject, &object, kind);
            }
            return Ok(object);
        };
        Err(self.invalid(syntax, &problem))
    }

    /// Refuses a value such as `DE-BY` or `3.5`, which is text to its writer and arithmetic or a number to the parser.
    fn refuse_unquoted(&self, syntax: &Syntax, subject: &Term, kind: Kind, relation: Relation) -> Result<()> {
        let is_equality = matches!(relation, Relation::In | Relation::Compare(Operator::Equal | Operator::NotEqual));
        let problem = match &syntax.form {
            Form::Sum(_) | Form::Product(_) | Form::Number(_) if kind.is_worded() => {
                let example = self.hyphenated(syntax).map_or_else(String::new, |word| format!(", as {}", shown(word)));
                format!("{} is {}. Put its value in double quotes{example}", described(subject), kind.name())
            }
            Form::Number(number) if self.scope.is_open() && is_equality && number.digits.contains('.') => {
                format!("{}. If this is text, put it in double quotes", terms::NO_FRACTIONS)
            }
            _ => return Ok(()),
        };
        Err(self.invalid(syntax, &problem))
    }

    /// The fault in a bare word that is a field only because an issuer other than the subject's has one of that name.
    /// That issuer chooses its own schema, and so could turn a value in the policy into a field that it fills in.
    fn foreign_word(&self, syntax: &Syntax, subject: &Term, object: &Term, kind: Kind) -> Option<Error> {
        let (Form::Name(Name { issuer: None, text, .. }), Term::Field(field)) = (&syntax.form, object) else {
            return None;
        };
        let own_fields = subject.fields();
        if own_fields.is_empty() || own_fields.iter().any(|own| own.issuer == field.issuer) {
            return None;
        }
        let or_value = if kind.is_worded() { ", or put it in double quotes to mean the value" } else { "" };
        let message = format!(
            "{} is a field of another issuer. Write {} to mean that field{or_value}",
            shown(text),
            term_text(object)
        );
        Some(self.invalid(syntax, &message))
    }

    /// The value that a word, a quoted string or a run of digits is to this subject, unless it is something else.
    fn word_value(&self, syntax: &Syntax, subject: &Term, kind: Kind) -> Result<Option<Term>> {
        let (text, is_quoted) = match &syntax.form {
            Form::Name(Name { issuer: None, text, is_quoted }) => (text.as_str(), *is_quoted),
            Form::Number(number) if number.is_plain() && kind.is_worded() => (number.digits, true),
            _ => return Ok(None),
        };
        let names_a_field = self.scope.has_field(text);
        let index = choices(subject).and_then(|choices| choices.index_of(text));
        let problem = match (kind, index) {
            (_, Some(_)) if names_a_field && !is_quoted => {
                format!("{} is both a field and a value. Put the value in double quotes", shown(text))
            }
            (_, Some(index)) => return Ok(Some(Term::Choice { index, name: text.to_owned(), names_a_field })),
            _ if !is_quoted && (names_a_field || !(kind.is_worded() || self.scope.is_open())) => return Ok(None),
            (Kind::Text, _) => return Ok(Some(Term::Text(text.to_owned()))),
            (Kind::Enum | Kind::Set, _) => {
                let names = choices(subject).map_or(&[][..], Choices::names);
                let hint = suggestion(text, &mut names.iter().map(String::as_str));
                format!("{} has no value {}{hint}", described(subject), shown(text))
            }
            (Kind::Date, _) if let Some(day) = calendar::parse_date(text) => return Ok(Some(Term::Date(day))),
            (Kind::Time, _) if let Some(time) = calendar::parse_time(text) => return Ok(Some(Term::Time(time))),
            (Kind::Date | Kind::Time, _) if calendar::is_impossible_date(text) => {
                format!("there is no day {}{}", shown(text), kind.example())
            }
            _ => {
                let advice = match kind {
                    Kind::Integer(_) if is_numeral(text) => UNQUOTE_NUMBER,
                    Kind::Flag => ". Write true or false, without quotes",
                    _ => kind.example(),
                };
                format!("{} is {}, but {} is text{advice}", described(subject), kind.name(), shown(text))
            }
        };
        Err(self.invalid(syntax, &problem))
    }
}

fn choices(term: &Term) -> Option<&Choices> {
    if let Term::Field(field) = term { field.field().kind.choices() } else { None }
}

fn is_numeral(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
}

fn is_quoted_number(syntax: &Syntax) -> bool {
    matches!(&syntax.form, Form::Name(Name { issuer: None, text, is_quoted: true }) if is_numeral(text))
}
