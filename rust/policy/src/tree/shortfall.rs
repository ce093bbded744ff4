//! Why a key does not meet a tree.

use super::attribute::Attribute;
use crate::evaluate::Holder;
use crate::rule::{Term, Test};
use crate::{Explanation, Policy, Type, Value, Values};

/// The conditions that a key with these values and these attributes, in ascending order, does not meet.
///
/// Values alone can seem to meet a test for which the key has no attribute: one on a set's value that it withholds or
/// that was added later, on a field of another fork, or on an enum whose value is newer than the policy.
pub fn missing(policy: &Policy, values: &Values, held: &[Attribute]) -> Vec<String> {
    let holder = Holder { values: &[values], now: 0 };
    let verdict = |test: &Test| holder.test(test).filter(|_| has_attribute_for(test, values, held));
    Explanation::judged_by(&policy.rule, &verdict).missing
}

fn has_attribute_for(test: &Test, values: &Values, held: &[Attribute]) -> bool {
    let Term::Field(field) = &test.subject else { return true };
    let field = field.field();
    let holds = |attribute: Attribute| held.binary_search(&attribute).is_ok();
    let holds_either = |attribute: &dyn Fn(bool) -> Attribute| holds(attribute(false)) || holds(attribute(true));
    match (&field.kind, values.get(&field.name), &*test.objects) {
        (Type::Set(_), _, [Term::Choice { name, .. }]) => {
            holds_either(&|is_in| Attribute::membership(field, name, is_in))
        }
        (Type::Flag, ..) => holds_either(&|value| Attribute::flag(field, value)),
        (kind @ (Type::Text | Type::Enum(_)), Some(Value::Text(text)), _) => {
            kind.choices().is_none_or(|choices| choices.index_of(text).is_some()) && holds(Attribute::text(field, text))
        }
        _ => holds_either(&|value| Attribute::bit(field, 0, value)),
    }
}
