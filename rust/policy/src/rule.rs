//! A policy whose names and types have been checked.

use core::cmp::Ordering;
use std::rc::Rc;

use abke_circuit::Bristol;
use num_bigint::BigInt;

use crate::calendar::{self, DAY};
use crate::{Field, Point, Schema};

/// Tests, joined by logic. Chains are lists, so depth grows only with brackets and `not`.
#[derive(Clone)]
pub enum Rule {
    Constant(bool),
    Test(Test),
    Not(Box<Rule>),
    All(Vec<Rule>),
    Any(Vec<Rule>),
    AtLeast(usize, Vec<Rule>),
}

/// One condition. It is unknown if any field that it reads is absent.
#[derive(Clone)]
pub struct Test {
    pub subject: Term,
    pub relation: Relation,
    /// What stands on the right: nothing, one term, two bounds or a list.
    pub objects: Vec<Term>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// A flag on its own.
    IsTrue,
    Compare(Operator),
    Between,
    In,
    Has,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::AtLeast => ordering.is_ge(),
        }
    }
}

/// Something with a value.
#[derive(Clone)]
pub enum Term {
    Field(FieldRef),
    Bool(bool),
    Integer(BigInt),
    Text(String),
    /// A value of an enum or a set. It needs quotes if a field has the same name.
    Choice {
        index: usize,
        name: String,
        names_a_field: bool,
    },
    Date(i64),
    Time(i64),
    Clock(Clock),
    Point(Point),
    /// A distance as typed, in millimetres.
    Length(i64),
    /// The distance between two terms, each a point or a location field.
    Distance(Vec<Term>),
    /// The flag marks a term that is subtracted. A sum of one term is a negation.
    Sum(Vec<(bool, Term)>),
    Product(Vec<Term>),
    Call {
        name: String,
        circuit: Rc<Bristol>,
        arguments: Vec<Term>,
    },
}

/// A field of one of the policy's issuers.
#[derive(Clone)]
pub struct FieldRef {
    pub issuer: usize,
    pub schema: Schema,
    pub index: usize,
    /// The issuer's name as canonical text spells it, if it is to be written.
    pub prefix: Option<Rc<str>>,
}

impl FieldRef {
    pub fn field(&self) -> &Field {
        &self.schema.fields()[self.index]
    }
}

/// `today` or `now`, moved by some steps in turn.
#[derive(Clone)]
pub struct Clock {
    pub is_date: bool,
    pub steps: Vec<(i64, Unit)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
}

impl Unit {
    pub const ALL: [Self; 5] = [Self::Year, Self::Month, Self::Day, Self::Hour, Self::Minute];

    pub fn name(self) -> &'static str {
        ["year", "month", "day", "hour", "minute"][self as usize]
    }

    /// Its length, or for years and months the most that it can be.
    pub fn seconds(self) -> i64 {
        [366 * DAY, 31 * DAY, DAY, 3600, 60][self as usize]
    }
}

impl Clock {
    /// The date or the time that this means at `now`.
    pub fn resolve(&self, now: i64) -> Term {
        let add_months =
            |time: i64, months| calendar::add_months(calendar::day_of(time), months) * DAY + time.rem_euclid(DAY);
        let time = self.steps.iter().fold(calendar::writable(now), |time, &(count, unit)| match unit {
            Unit::Year => add_months(time, 12 * count),
            Unit::Month => add_months(time, count),
            _ => time + count * unit.seconds(),
        });
        let time = calendar::writable(time);
        if self.is_date { Term::Date(calendar::day_of(time)) } else { Term::Time(time) }
    }
}

impl Rule {
    /// Visits each test, from left to right.
    pub fn each_test<'a>(&'a self, visit: &mut dyn FnMut(&'a Test)) {
        match self {
            Self::Constant(_) => {}
            Self::Test(test) => visit(test),
            Self::Not(rule) => rule.each_test(visit),
            Self::All(rules) | Self::Any(rules) | Self::AtLeast(_, rules) => {
                rules.iter().for_each(|rule| rule.each_test(visit));
            }
        }
    }

    /// Visits each term, and the terms inside it.
    pub fn each_term<'a>(&'a self, visit: &mut dyn FnMut(&'a Term)) {
        self.each_test(&mut |test| test.each_term(visit));
    }

    /// Whether there is neither `today` nor `now`.
    pub fn is_resolved(&self) -> bool {
        let mut is_resolved = true;
        self.each_term(&mut |term| is_resolved &= !matches!(term, Term::Clock(_)));
        is_resolved
    }

    /// Replaces `today` and `now`. They are never inside another term.
    pub fn resolve(&mut self, now: i64) {
        match self {
            Self::Constant(_) => {}
            Self::Test(test) => {
                for term in core::iter::once(&mut test.subject).chain(&mut test.objects) {
                    if let Term::Clock(clock) = term {
                        *term = clock.resolve(now);
                    }
                }
            }
            Self::Not(rule) => rule.resolve(now),
            Self::All(rules) | Self::Any(rules) | Self::AtLeast(_, rules) => {
                rules.iter_mut().for_each(|rule| rule.resolve(now));
            }
        }
    }
}

impl Test {
    /// Visits each term, and the terms inside it.
    pub fn each_term<'a>(&'a self, visit: &mut dyn FnMut(&'a Term)) {
        core::iter::once(&self.subject).chain(&self.objects).for_each(|term| term.each_term(visit));
    }

    /// The places of the enum or set values that this names.
    pub fn named_choices(&self) -> impl Iterator<Item = usize> {
        self.objects.iter().filter_map(|term| if let Term::Choice { index, .. } = term { Some(*index) } else { None })
    }

    /// The fields that this reads, as often as it reads them.
    pub fn fields(&self) -> Vec<&FieldRef> {
        core::iter::once(&self.subject).chain(&self.objects).flat_map(Term::fields).collect()
    }
}

impl Term {
    fn each_term<'a>(&'a self, visit: &mut dyn FnMut(&'a Term)) {
        visit(self);
        match self {
            Self::Sum(terms) => terms.iter().for_each(|(_, term)| term.each_term(visit)),
            Self::Product(terms) | Self::Distance(terms) | Self::Call { arguments: terms, .. } => {
                terms.iter().for_each(|term| term.each_term(visit));
            }
            _ => {}
        }
    }

    /// The fields that this reads, as often as it reads them.
    pub fn fields(&self) -> Vec<&FieldRef> {
        let mut fields = Vec::new();
        self.each_term(&mut |term| {
            if let Self::Field(field) = term {
                fields.push(field);
            }
        });
        fields
    }

    /// Whether this is made of literals alone.
    pub fn is_literal(&self) -> bool {
        let mut is_literal = true;
        self.each_term(&mut |term| is_literal &= !matches!(term, Self::Field(_) | Self::Clock(_) | Self::Call { .. }));
        is_literal
    }
}
