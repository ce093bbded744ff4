//! Turns syntax into a rule: finds each field, gives each word its meaning, and checks the types.

mod scope;
mod terms;

use abke_wire::{Code, Error, Result};

pub use scope::Scope;
use terms::{Kind, Side};

use crate::rule::{Operator, Relation, Rule, Term, Test};
use crate::syntax::{self, Form, Name, Number, Syntax};
use crate::text::{shown, suggestion};
use crate::values::IMPLIED_INTEGER;
use crate::{Choices, Circuits, Type, calendar};

/// Parses and checks the whole text.
pub fn check(text: &str, scope: &Scope, circuits: &Circuits) -> Result<Rule> {
    let (syntax, _) = syntax::parse(text)?;
    Checker { text, scope, circuits, gates: 0 }.rule(&syntax)
}

struct Checker<'a> {
    text: &'a str,
    scope: &'a Scope,
    circuits: &'a Circuits,
    /// What the arithmetic and the calls so far will take. Counting here refuses a costly policy before any is built.
    gates: usize,
}

impl Checker<'_> {
    fn invalid(&self, syntax: &Syntax, message: &str) -> Error {
        syntax::error_at(self.text, syntax.at, Code::PolicyInvalid, message)
    }

    fn rule(&mut self, syntax: &Syntax) -> Result<Rule> {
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
        let (subject, kind) = match &subject_syntax.form {
            Form::Name(name) => self.field(subject_syntax, name, self.implied_type(relation, objects)?)?,
            _ => self.term(subject_syntax, Side::Left)?,
        };
        if !kind.takes(relation) {
            let message = format!("{} is {}, {}", described(&subject), kind.name(), kind.usage());
            return Err(self.invalid(subject_syntax, &message));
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
            return Ok(object);
        };
        Err(self.invalid(syntax, &problem))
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
            _ => format!("{} is {}, but {} is text{}", described(subject), kind.name(), shown(text), kind.example()),
        };
        Err(self.invalid(syntax, &problem))
    }
}

fn choices(term: &Term) -> Option<&Choices> {
    if let Term::Field(field) = term { field.field().kind.choices() } else { None }
}

fn described(term: &Term) -> String {
    match term {
        Term::Field(field) => shown(&field.field().name),
        _ => shown(&crate::canonical::term_text(term)),
    }
}

impl Kind {
    fn takes(self, relation: Relation) -> bool {
        let is_ordered = matches!(self, Self::Integer(_) | Self::Date | Self::Time);
        let is_named = matches!(self, Self::Enum | Self::Text);
        match relation {
            Relation::IsTrue => matches!(self, Self::Flag),
            Relation::Has => matches!(self, Self::Set),
            Relation::In => is_ordered || is_named,
            Relation::Compare(Operator::Equal | Operator::NotEqual) => {
                is_ordered || is_named || matches!(self, Self::Flag)
            }
            Relation::Compare(_) | Relation::Between => is_ordered || matches!(self, Self::Length),
        }
    }

    /// Whether its values are written as words.
    fn is_worded(self) -> bool {
        matches!(self, Self::Enum | Self::Set | Self::Text)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Flag => "a flag",
            Self::Integer(_) => "an integer",
            Self::Enum => "an enum",
            Self::Set => "a set",
            Self::Text => "text",
            Self::Date => "a date",
            Self::Time => "a time",
            Self::Location => "a location",
            Self::Length => "a distance",
        }
    }

    fn usage(self) -> &'static str {
        match self {
            Self::Flag => "which stands alone or takes == or !=",
            Self::Integer(_) | Self::Date | Self::Time => "which needs a comparison such as >=, `in` or `between`",
            Self::Enum | Self::Text => "which needs ==, != or `in`",
            Self::Set => "which needs `has`",
            Self::Location => "which only `distance` can read",
            Self::Length => "which needs <, <=, >, >= or `between`",
        }
    }

    fn example(self) -> &'static str {
        match self {
            Self::Date => ". Write a date like 2030-01-31 or today - 18 years",
            Self::Time => ". Write a time like 2030-01-31T12:00:00Z or now - 10 minutes",
            Self::Length => ". Write a distance like 500 m or 25 km",
            Self::Enum | Self::Set | Self::Text => ". Put a value in double quotes",
            _ => "",
        }
    }
}
