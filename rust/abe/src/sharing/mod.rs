//! Shares a secret down an access tree, and finds the cheapest way to put it together again.

mod threshold;

use abke_curves::Scalar;
use abke_policy::sorted_order;
use abke_policy::tree::Node;
use abke_wire::Rng;

use crate::points::random_scalars;
use threshold::{Lagrange, shamir};

/// An access tree, flat and in preorder, so that a loop meets each parent before its children.
pub struct Sharing {
    nodes: Vec<FlatNode>,
    rows: usize,
}

/// A node of the tree, whose children are indices into [`Sharing::nodes`].
struct FlatNode {
    needs: Needs,
    children: Vec<usize>,
}

/// What it takes to meet a node.
#[derive(Clone, Copy)]
enum Needs {
    Row(usize),
    All,
    Any,
    AtLeast(usize),
}

impl Sharing {
    pub(crate) fn new(root: &Node, rows: usize) -> Self {
        let mut nodes: Vec<FlatNode> = Vec::new();
        let mut pending = vec![(root, None::<usize>)];
        while let Some((node, parent)) = pending.pop() {
            let (needs, children) = match node {
                Node::Row(row) => (Needs::Row(*row), &[][..]),
                Node::All(children) => (Needs::All, &children[..]),
                Node::Any(children) => (Needs::Any, &children[..]),
                Node::Threshold(needed, children) => (Needs::AtLeast(*needed), &children[..]),
            };
            let index = nodes.len();
            if let Some(parent) = parent {
                nodes[parent].children.push(index);
            }
            nodes.push(FlatNode { needs, children: Vec::new() });
            pending.extend(children.iter().rev().map(|child| (child, Some(index))));
        }
        Self { nodes, rows }
    }

    /// λⱼ for each row j. The order in which coins are drawn is part of the format.
    pub async fn share<S: Scalar>(&self, secret: S, coins: &mut Rng) -> Vec<S> {
        let mut values = vec![secret; self.nodes.len()];
        let mut shares = vec![S::ZERO; self.rows];
        for (index, FlatNode { needs, children }) in self.nodes.iter().enumerate() {
            let value = values[index];
            let parts = match *needs {
                Needs::Row(row) => {
                    shares[row] = value;
                    continue;
                }
                Needs::Any => vec![value; children.len()],
                Needs::All => {
                    let mut parts = random_scalars(children.len().saturating_sub(1), coins);
                    parts.push(parts.iter().fold(value, |rest, &part| rest - part));
                    parts
                }
                Needs::AtLeast(needed) => shamir(value, needed, children.len(), coins).await,
            };
            children.iter().zip(parts).for_each(|(&child, part)| values[child] = part);
        }
        shares
    }

    /// The fewest rows among those `held` that satisfy the tree, if any do.
    pub fn cheapest(&self, held: impl Fn(usize) -> bool) -> Option<Choice<'_>> {
        let mut costs: Vec<Option<usize>> = vec![None; self.nodes.len()];
        let mut taken = vec![Vec::new(); self.nodes.len()];
        for (index, FlatNode { needs, children }) in self.nodes.iter().enumerate().rev() {
            let needed = match *needs {
                Needs::Row(row) => {
                    costs[index] = held(row).then_some(1);
                    continue;
                }
                Needs::All => children.len(),
                Needs::Any => 1,
                Needs::AtLeast(needed) => needed,
            };
            let offer = |(position, &child): (usize, &usize)| Some((costs[child]?, position));
            let offers: Vec<_> = children.iter().enumerate().filter_map(offer).collect();
            if let Some(best) = sorted_order(offers.len(), &|a, b| offers[a].cmp(&offers[b])).get(..needed) {
                costs[index] = Some(best.iter().map(|&offer| offers[offer].0).sum());
                taken[index] = best.iter().map(|&offer| offers[offer].1).collect();
            }
        }
        costs.first()?.map(|_| Choice { sharing: self, taken })
    }
}

/// For each node, the positions of the children that satisfy it most cheaply.
pub struct Choice<'a> {
    sharing: &'a Sharing,
    taken: Vec<Vec<usize>>,
}

impl Choice<'_> {
    /// The chosen rows j, each with εⱼ, so that Σ εⱼ·λⱼ is the secret.
    pub async fn weights<S: Scalar>(&self) -> Vec<(usize, S)> {
        let nodes = &self.sharing.nodes;
        let thresholds = nodes.iter().filter(|node| matches!(node.needs, Needs::AtLeast(_)));
        let lagrange = Lagrange::new(thresholds.map(|node| node.children.len()).max());

        let mut weights = vec![None; nodes.len()];
        weights[0] = Some(S::ONE);
        let mut rows = Vec::new();
        for (index, (node, taken)) in nodes.iter().zip(&self.taken).enumerate() {
            let Some(weight) = weights[index] else { continue };
            let factors = match node.needs {
                Needs::Row(row) => {
                    rows.push((row, weight));
                    continue;
                }
                Needs::All | Needs::Any => vec![S::ONE; taken.len()],
                Needs::AtLeast(_) => lagrange.at_zero(taken).await,
            };
            for (&position, factor) in taken.iter().zip(factors) {
                weights[node.children[position]] = Some(weight * factor);
            }
        }
        rows
    }
}
