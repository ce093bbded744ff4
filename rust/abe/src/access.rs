//! A policy, compiled for encryption.

use abke_policy::tree::{AccessTree, Attribute};
use abke_policy::{Policy, Schema, sorted_order};
use abke_wire::{Code, Result, Writer};

use crate::cache::{Cached, attributes_weight};
use crate::sharing::Sharing;

/// A policy and its rows. All of it follows from the canonical text and the schema, so a header stores no matrix that
/// a sender could forge.
pub struct Access {
    /// The policy, with `today` and `now` resolved.
    pub policy: Policy,
    /// The stored form of the additions that it was compiled under, or nothing.
    pub additions: Vec<u8>,
    /// ρ: the attribute of each row.
    pub rows: Vec<Attribute>,
    /// For each row, how many earlier rows, anywhere in the tree, have its attribute.
    pub occurrences: Vec<usize>,
    /// How a secret is shared among the rows.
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
        let additions = stored_additions(schema.and_then(Schema::additions).as_ref());
        Ok(Self { policy, additions, occurrences: number_occurrences(&rows), rows, sharing, schema_weight })
    }
}

/// Additions as headers and keys hold them. With none, that is no bytes.
pub fn stored_additions(additions: Option<&Schema>) -> Vec<u8> {
    Writer::collect(|writer| additions.into_iter().for_each(|additions| additions.write(writer)))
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
        1024 + self.schema_weight + self.additions.len() + 32 * self.policy.text().len() + attributes_weight(&self.rows)
    }
}
