//! The shape of an access tree.

use super::attribute::Attribute;

/// A part of an access tree. Any node but a row has two children or more. An `All` has no `All` among them, and an
/// `Any` has no `Any`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// Met by holding the attribute of this row.
    Row(usize),
    /// Met if all its children are.
    All(Vec<Node>),
    /// Met if one of its children is.
    Any(Vec<Node>),
    /// Met if this many of its children are, which is more than one and fewer than all.
    Threshold(usize, Vec<Node>),
}

impl Node {
    pub(super) fn is_met(&self, holds: &dyn Fn(usize) -> bool) -> bool {
        match self {
            Self::Row(row) => holds(*row),
            Self::All(nodes) => nodes.iter().all(|node| node.is_met(holds)),
            Self::Any(nodes) => nodes.iter().any(|node| node.is_met(holds)),
            Self::Threshold(count, nodes) => nodes.iter().filter(|node| node.is_met(holds)).count() >= *count,
        }
    }

    pub(super) fn renumber(&mut self, unordered: &mut [Attribute], rows: &mut Vec<Attribute>) {
        match self {
            Self::Row(row) => {
                rows.push(core::mem::take(&mut unordered[*row]));
                *row = rows.len() - 1;
            }
            Self::All(nodes) | Self::Any(nodes) | Self::Threshold(_, nodes) => {
                nodes.iter_mut().for_each(|node| node.renumber(unordered, rows));
            }
        }
    }
}

/// The node that is met by `count` of `nodes`.
/// An `and` takes over the children of an `and` below it, and an `or` those of an `or`.
pub fn at_least(count: usize, mut nodes: Vec<Node>) -> Node {
    if nodes.len() == 1 {
        return nodes.remove(0);
    }
    let is_all = count == nodes.len();
    if !is_all && count > 1 {
        return Node::Threshold(count, nodes);
    }
    let mut children = Vec::new();
    for node in nodes {
        match (node, is_all) {
            (Node::All(inner), true) | (Node::Any(inner), false) => children.extend(inner),
            (node, _) => children.push(node),
        }
    }
    if is_all { Node::All(children) } else { Node::Any(children) }
}
