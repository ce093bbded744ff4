//! Tells a holder which conditions of a policy it meets.

use abke_wire::Data;

use crate::canonical::test_text;
use crate::evaluate::Holder;
use crate::goal::Goal;
use crate::rule::{Rule, Test};
use crate::text::sorted_order;

/// A verdict and its reasons.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    /// Whether the policy is met.
    pub satisfied: bool,
    /// Each condition in the order written, with any `not` above it moved onto it.
    pub conditions: Vec<Condition>,
    /// The conditions that stand in the way, each once: those that fail, outside any part that is already met.
    pub missing: Vec<String>,
}

/// One test of a policy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// Its canonical text.
    pub text: String,
    /// Whether it is met.
    pub holds: bool,
    /// Whether it fails because a field has no value.
    pub absent: bool,
}

impl Explanation {
    pub(crate) fn new(rule: &Rule, holder: Holder) -> Self {
        Self::judged_by(rule, &|test| holder.test(test))
    }

    /// `judge` gives each test's verdict, or `None` where it is unknown.
    pub(crate) fn judged_by(rule: &Rule, judge: &dyn Fn(&Test) -> Option<bool>) -> Self {
        let mut explanation = Self { satisfied: false, conditions: Vec::new(), missing: Vec::new() };
        explanation.satisfied = explanation.visit(&Goal::of(rule), judge);
        explanation.missing = without_repeats(explanation.missing);
        explanation
    }

    fn visit(&mut self, goal: &Goal, judge: &dyn Fn(&Test) -> Option<bool>) -> bool {
        let missing_before = self.missing.len();
        let holds = match *goal {
            Goal::Constant(value) => value,
            Goal::Test { test, is_negated } => {
                let (text, verdict) = (test_text(test, is_negated), judge(test));
                let holds = verdict == Some(!is_negated);
                self.missing.push(text.clone());
                self.conditions.push(Condition { text, holds, absent: verdict.is_none() });
                holds
            }
            Goal::AtLeast(count, ref goals) => goals.iter().filter(|goal| self.visit(goal, judge)).count() >= count,
        };
        if holds {
            self.missing.truncate(missing_before);
        }
        holds
    }
}

fn without_repeats(texts: Vec<String>) -> Vec<String> {
    let mut is_repeat = vec![false; texts.len()];
    for pair in sorted_order(texts.len(), &|a, b| texts[a].cmp(&texts[b])).windows(2) {
        is_repeat[pair[1]] = texts[pair[0]] == texts[pair[1]];
    }
    texts.into_iter().zip(is_repeat).filter_map(|(text, is_repeat)| (!is_repeat).then_some(text)).collect()
}

impl From<Explanation> for Data {
    fn from(Explanation { satisfied, conditions, missing }: Explanation) -> Self {
        let conditions = conditions.into_iter().map(|Condition { text, holds, absent }| {
            Data::record([("text", text.into()), ("holds", holds.into()), ("absent", absent.into())])
        });
        let (conditions, missing) = (Data::list(conditions), Data::list(missing));
        Data::record([("satisfied", satisfied.into()), ("conditions", conditions), ("missing", missing)])
    }
}
