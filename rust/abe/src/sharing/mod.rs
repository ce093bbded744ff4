//! Shares a secret down an access tree, and finds the cheapest way to put it together again.

mod threshold;

use abke_curves::Scalar;
use abke_policy::sorted_order;
use abke_policy::tree::Node;
use abke_wire::Rng;

use threshold::{Lagrange, shamir};

/// An access tree, flat and in preorder, so that a loop meets each parent before its children.
pub struct Sharing {
    gates: Vec<Gate>,
    rows: usize,
}

struct Gate {
    rule: Rule,
    children: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Rule {
    Row(usize),
    All,
    Any,
    AtLeast(usize),
}

impl Sharing {
    pub fn new(root: &Node, rows: usize) -> Self {
        let mut gates: Vec<Gate> = Vec::new();
        let mut pending = vec![(root, None::<usize>)];
        while let Some((node, parent)) = pending.pop() {
            let (rule, children) = match node {
                Node::Row(row) => (Rule::Row(*row), &[][..]),
                Node::All(children) => (Rule::All, &children[..]),
                Node::Any(children) => (Rule::Any, &children[..]),
                Node::Threshold(needed, children) => (Rule::AtLeast(*needed), &children[..]),
            };
            let index = gates.len();
            if let Some(parent) = parent {
                gates[parent].children.push(index);
            }
            gates.push(Gate { rule, children: Vec::new() });
            pending.extend(children.iter().rev().map(|child| (child, Some(index))));
        }
        Self { gates, rows }
    }

    /// λⱼ for each row j. The order in which coins are drawn is part of the format.
    pub async fn share<S: Scalar>(&self, secret: S, coins: &mut Rng) -> Vec<S> {
        let mut values = vec![secret; self.gates.len()];
        let mut shares = vec![S::ZERO; self.rows];
        for (index, Gate { rule, children }) in self.gates.iter().enumerate() {
            let value = values[index];
            let parts = match *rule {
                Rule::Row(row) => {
                    shares[row] = value;
                    continue;
                }
                Rule::Any => vec![value; children.len()],
                Rule::All => {
                    let mut parts = random_scalars(children.len().saturating_sub(1), coins);
                    parts.push(parts.iter().fold(value, |rest, &part| rest - part));
                    parts
                }
                Rule::AtLeast(needed) => shamir(value, needed, children.len(), coins).await,
            };
            children.iter().zip(parts).for_each(|(&child, part)| values[child] = part);
        }
        shares
    }

    /// The fewest rows among those `held` that satisfy the tree, if any do.
    pub fn cheapest(&self, held: impl Fn(usize) -> bool) -> Option<Choice<'_>> {
        let mut costs: Vec<Option<usize>> = vec![None; self.gates.len()];
        let mut taken = vec![Vec::new(); self.gates.len()];
        for (index, Gate { rule, children }) in self.gates.iter().enumerate().rev() {
            let needed = match *rule {
                Rule::Row(row) => {
                    costs[index] = held(row).then_some(1);
                    continue;
                }
                Rule::All => children.len(),
                Rule::Any => 1,
                Rule::AtLeast(needed) => needed,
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

/// For each gate, the positions of the children that satisfy it most cheaply.
pub struct Choice<'a> {
    sharing: &'a Sharing,
    taken: Vec<Vec<usize>>,
}

impl Choice<'_> {
    /// The chosen rows j, each with εⱼ, so that Σ εⱼ·λⱼ is the secret.
    pub async fn weights<S: Scalar>(&self) -> Vec<(usize, S)> {
        let gates = &self.sharing.gates;
        let thresholds = gates.iter().filter(|gate| matches!(gate.rule, Rule::AtLeast(_)));
        let lagrange = Lagrange::new(thresholds.map(|gate| gate.children.len()).max());

        let mut weights = vec![None; gates.len()];
        weights[0] = Some(S::ONE);
        let mut rows = Vec::new();
        for (index, (gate, taken)) in gates.iter().zip(&self.taken).enumerate() {
            let Some(weight) = weights[index] else { continue };
            let factors = match gate.rule {
                Rule::Row(row) => {
                    rows.push((row, weight));
                    continue;
                }
                Rule::All | Rule::Any => vec![S::ONE; taken.len()],
                Rule::AtLeast(_) => lagrange.at_zero(taken).await,
            };
            for (&position, factor) in taken.iter().zip(factors) {
                weights[gate.children[position]] = Some(weight * factor);
            }
        }
        rows
    }
}

pub fn random_scalars<S: Scalar>(count: usize, rng: &mut Rng) -> Vec<S> {
    (0..count).map(|_| S::random(rng)).collect()
}
