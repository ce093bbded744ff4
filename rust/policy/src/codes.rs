//! The values of one field that pass a comparison with constants, and a decision on its bits that finds them.

use core::cmp::Ordering;

use abke_wire::Result;
use num_bigint::BigInt;

use crate::evaluate::NOBODY;
use crate::rule::{FieldRef, Operator, Relation, Term, Test};
use crate::text::distinct;
use crate::{Choices, Type};

/// Some of the codes `0..end` of a field.
pub struct Codes<'a> {
    pub field: &'a FieldRef,
    /// The codes, ascending, at which membership changes. It starts as false.
    edges: Vec<BigInt>,
    end: BigInt,
}

/// What is left to decide once the higher bits are known.
pub enum Branch<T> {
    Never,
    Always,
    Depends(T),
}

/// Decides by the bit with this index, between the branch where it is 0 and the branch where it is 1.
pub type Join<'a, T> = dyn FnMut(usize, Branch<T>, Branch<T>) -> Result<T> + 'a;

impl<'a> Codes<'a> {
    /// The codes that meet a test, if it compares one field of a numbered type with literals.
    pub fn meeting(test: &'a Test, is_negated: bool) -> Option<Self> {
        let (field, constants, is_reversed) = match (&test.subject, &*test.objects, test.relation) {
            (subject, [Term::Field(field)], Relation::Compare(_)) => (field, core::slice::from_ref(subject), true),
            (Term::Field(field), objects, _) => (field, objects, false),
            _ => return None,
        };
        let (min, max) = field.field().kind.range()?;
        let code = |term: &Term| term.is_literal().then(|| NOBODY.number(term))?.map(|number| number - &min);
        let constants = constants.iter().map(code).collect::<Option<Vec<BigInt>>>()?;

        let mut codes = Self { field, edges: Vec::new(), end: max - &min + 1 };
        let mut from = |code: BigInt, is_member: bool| codes.set_from(code, is_member != is_negated);
        from(BigInt::ZERO, false);
        match (test.relation, &*constants) {
            (Relation::IsTrue, _) => from(1.into(), true),
            (Relation::Compare(operator), [constant]) => {
                let accepts = |order: Ordering| operator.accepts(if is_reversed { order.reverse() } else { order });
                from(BigInt::ZERO, accepts(Ordering::Less));
                from(constant.clone(), accepts(Ordering::Equal));
                from(constant + 1, accepts(Ordering::Greater));
            }
            (Relation::Between, [low, high]) if low <= high => {
                from(low.clone(), true);
                from(high + 1, false);
            }
            (Relation::In, _) => distinct(constants).into_iter().for_each(|constant| {
                from(constant.clone(), true);
                from(constant + 1, false);
            }),
            _ => {}
        }
        Some(codes)
    }

    /// Sets the membership of `code` and all above it. Calls come in ascending order.
    fn set_from(&mut self, code: BigInt, is_member: bool) {
        let code = code.max(BigInt::ZERO);
        if code >= self.end || is_member == (self.edges.len() % 2 == 1) {
            return;
        }
        if self.edges.last() == Some(&code) {
            self.edges.pop();
        } else {
            self.edges.push(code);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    /// The members, as ranges. For flags and enums, whose codes are small.
    pub fn small_ranges(&self) -> Vec<core::ops::Range<usize>> {
        let small = |code: Option<&BigInt>| usize::try_from(code.unwrap_or(&self.end)).unwrap_or(usize::MAX);
        self.edges.chunks(2).map(|pair| small(pair.first())..small(pair.get(1))).collect()
    }

    /// Splits the codes by their highest bit, then each half by the next, until a part is all in or all out.
    ///
    /// No value has a code past the end, so a bit that only such codes set is not read.
    pub fn decide<T>(&self, join: &mut Join<T>) -> Result<Branch<T>> {
        self.decide_block(&BigInt::ZERO, self.field.field().kind.bits(), join)
    }

    fn decide_block<T>(&self, start: &BigInt, bits: usize, join: &mut Join<T>) -> Result<Branch<T>> {
        let passed = self.edges.partition_point(|edge| edge <= start);
        let end = start + (BigInt::from(1) << bits);
        if self.edges.get(passed).is_none_or(|edge| *edge >= end) {
            return Ok(if passed % 2 == 1 { Branch::Always } else { Branch::Never });
        }
        // An edge lies inside the block, so it has two codes at least.
        let middle = start + (BigInt::from(1) << (bits - 1));
        let zero = self.decide_block(start, bits - 1, join)?;
        if middle >= self.end {
            return Ok(zero);
        }
        let one = self.decide_block(&middle, bits - 1, join)?;
        join(bits - 1, zero, one).map(Branch::Depends)
    }
}

/// Some of the values that amendments have added to an enum. They have no codes.
pub struct AddedValues<'a> {
    choices: &'a Choices,
    /// The places of the added values that the test names, ascending.
    named: Vec<usize>,
    /// Whether the members are all the added values but those.
    pub admits_unnamed: bool,
}

impl<'a> AddedValues<'a> {
    /// The added values that meet a test, if it compares an enum with literals.
    pub fn meeting(test: &'a Test, is_negated: bool) -> Option<Self> {
        let Term::Field(field) = &test.subject else { return None };
        let Type::Enum(choices) = &field.field().kind else { return None };
        let named = distinct(test.named_choices().filter(|index| choices.added().contains(index)).collect());
        let admits_unnamed = is_negated != (test.relation == Relation::Compare(Operator::NotEqual));
        test.objects.iter().all(Term::is_literal).then_some(Self { choices, named, admits_unnamed })
    }

    pub fn is_empty(&self) -> bool {
        self.named.len() == if self.admits_unnamed { self.choices.added().len() } else { 0 }
    }

    /// The members, in the order added.
    pub fn names(&self) -> Vec<&'a str> {
        let name = |index: usize| self.choices.names()[index].as_str();
        if self.admits_unnamed {
            self.choices.added().filter(|index| self.named.binary_search(index).is_err()).map(name).collect()
        } else {
            self.named.iter().copied().map(name).collect()
        }
    }
}
