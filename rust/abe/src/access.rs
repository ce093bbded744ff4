//! A policy, compiled for encryption.

use abke_policy::tree::{AccessTree, Attribute};
use abke_policy::{Policy, Schema, sorted_order};
use abke_wire::{Code, Result};

use crate::cache::{Cached, attributes_weight};
use crate::sharing::Sharing;

/// A policy and its rows. All of it follows from the canonical text and the schema, so a header stores no matrix that
/// a sender could forge.
pub struct Access {
    pub policy: Policy,
    /// ρ: the attribute of each row.
    pub rows: Vec<Attribute>,
    /// For each row, how many earlier rows, anywhere in the tree, have its attribute.
    pub occurrences: Vec<usize>,
    pub sharing: Sharing,
    /// The memory of the schema, which counts here too, since a cached policy keeps it from being freed.
    pub schema_weight: usize,
}

impl Access {
    /// Refuses any text but the canonical one, so that a policy has one form in a header.
    pub fn compile(text: &str, schema: Option<&Schema>, schema_weight: usize) -> Result<Self> {
        let policy = Policy::parse_stored(text, schema)?;
        if policy.text() != text {
            return Err(Code::PolicyInvalid.error("The policy is not in its canonical form"));
        }
        let AccessTree { root, rows } = AccessTree::compile(&policy)?;
        let sharing = Sharing::new(&root, rows.len());
        Ok(Self { policy, occurrences: number_occurrences(&rows), rows, sharing, schema_weight })
    }
}

fn number_occurrences(rows: &[Attribute]) -> Vec<usize> {
    let mut occurrences = vec![0; rows.len()];
    for alike in sorted_order(rows.len(), &|a, b| rows[a].cmp(&rows[b])).chunk_by(|&a, &b| rows[a] == rows[b]) {
        alike.iter().enumerate().for_each(|(earlier, &row)| occurrences[row] = earlier);
    }
    occurrences
}

impl Cached for Access {
    fn weight(&self) -> usize {
        1024 + self.schema_weight + 32 * self.policy.text().len() + attributes_weight(&self.rows)
    }
}
