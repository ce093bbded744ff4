//! A rule with every `not` pushed down to its tests.
//!
//! Only true passes, so after this step two values of logic are enough: a test on an absent field fails whether or
//! not it is negated. Both compilers start here.

use crate::codes::{AddedValues, Codes};
use crate::evaluate::NOBODY;
use crate::rule::{Rule, Term, Test};

pub enum Goal<'a> {
    Constant(bool),
    Test {
        test: &'a Test,
        is_negated: bool,
    },
    /// Two goals or more, and how many must be met: all for `and`, and one for `or`.
    AtLeast(usize, Vec<Goal<'a>>),
}

impl<'a> Goal<'a> {
    /// What it takes for `rule` to be true.
    pub fn of(rule: &'a Rule) -> Self {
        Self::signed(rule, false)
    }

    fn signed(rule: &'a Rule, is_negated: bool) -> Self {
        let (count, rules) = match rule {
            Rule::Constant(value) => return Self::Constant(*value != is_negated),
            Rule::Test(test) => return Self::Test { test, is_negated },
            Rule::Not(inner) => return Self::signed(inner, !is_negated),
            Rule::All(rules) => (rules.len(), rules),
            Rule::Any(rules) => (1, rules),
            Rule::AtLeast(count, rules) => (*count, rules),
        };
        // Fewer than k of n are true exactly when n − k + 1 are false.
        let count = if is_negated { rules.len() - count + 1 } else { count };
        Self::at_least(count, rules.iter().map(|rule| Self::signed(rule, is_negated)).collect())
    }

    fn at_least(count: usize, mut goals: Vec<Self>) -> Self {
        if count == 0 || count > goals.len() {
            Self::Constant(count == 0)
        } else if goals.len() == 1 {
            goals.remove(0)
        } else {
            Self::AtLeast(count, goals)
        }
    }

    /// Folds `true`, `false`, tests of literals alone, and comparisons that no value meets.
    pub fn folded(self) -> Self {
        match self {
            Self::Test { test, is_negated } => {
                if test.subject.is_literal() && test.objects.iter().all(Term::is_literal) {
                    Self::Constant(NOBODY.test(test) == Some(!is_negated))
                } else if Codes::meeting(test, is_negated).is_some_and(|codes| codes.is_empty())
                    && AddedValues::meeting(test, is_negated).is_none_or(|added| added.is_empty())
                {
                    Self::Constant(false)
                } else {
                    self
                }
            }
            Self::AtLeast(count, goals) => {
                let mut goals: Vec<Self> = goals.into_iter().map(Self::folded).collect();
                let met = goals.iter().filter(|goal| matches!(goal, Self::Constant(true))).count();
                goals.retain(|goal| !matches!(goal, Self::Constant(_)));
                Self::at_least(count.saturating_sub(met), goals)
            }
            Self::Constant(_) => self,
        }
    }

    /// Adds the terms of the outermost `and` to `terms`, or this goal itself if it is something else.
    pub fn split_into(self, terms: &mut Vec<Self>) {
        match self {
            Self::AtLeast(count, goals) if count == goals.len() => {
                goals.into_iter().for_each(|goal| goal.split_into(terms));
            }
            _ => terms.push(self),
        }
    }

    /// Visits each test and whether it is negated, from left to right.
    pub fn each_test(&self, visit: &mut dyn FnMut(&'a Test, bool)) {
        match self {
            Self::Constant(_) => {}
            Self::Test { test, is_negated } => visit(test, *is_negated),
            Self::AtLeast(_, goals) => goals.iter().for_each(|goal| goal.each_test(visit)),
        }
    }
}
