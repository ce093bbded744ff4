//! Policies for encryption: monotone trees over attributes.
//!
//! Decryption repeats encryption, so the shape of the tree and the order of its rows are part of the file format.

mod attribute;
mod expand;
mod node;
mod shortfall;

use abke_wire::{Code, Result};

pub use attribute::{Attribute, attributes, attributes_withholding, check_schema, universe};
pub use node::Node;
pub use shortfall::missing;

use crate::Policy;
use crate::goal::Goal;

/// A policy as encryption sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AccessTree {
    /// Its rows are numbered from 0, left to right, and each appears once.
    pub root: Node,
    /// The attribute of each row. An attribute may have several rows.
    pub rows: Vec<Attribute>,
}

impl AccessTree {
    /// Compiles a policy whose `today` and `now` are resolved.
    pub fn compile(policy: &Policy) -> Result<Self> {
        if !policy.rule.is_resolved() {
            return Err(
                Code::PolicyInvalid.error("A stored policy must have dates and times in place of `today` and `now`")
            );
        }
        let goal = Goal::of(&policy.rule);
        let mut verdict = Ok(());
        goal.each_test(&mut |test, is_negated| {
            if verdict.is_ok() {
                verdict = expand::check_expressible(test, is_negated, policy.has_schema);
            }
        });
        verdict?;

        let mut unordered = expand::Rows::default();
        let mut root = unordered.goal(&goal.folded())?;
        let mut rows = Vec::new();
        root.renumber(&mut unordered.attributes, &mut rows);
        Ok(Self { root, rows })
    }

    /// Whether a key with these attributes, in ascending order, meets the tree.
    pub fn is_met_by(&self, held: &[Attribute]) -> bool {
        self.root.is_met(&|row| held.binary_search(&self.rows[row]).is_ok())
    }
}
