//! Sharing down a tree, with no curve in the way.

use abke_curves::{Bn254, Curve, Scalar};
use abke_policy::tree::Node;
use abke_wire::{Rng, block_on};

use crate::sharing::Sharing;

type S = <Bn254 as Curve>::Scalar;

fn rows(range: std::ops::Range<usize>) -> Vec<Node> {
    range.map(Node::Row).collect()
}

fn random_tree(rng: &mut Rng, depth: usize, rows: &mut usize) -> Node {
    if depth == 0 || *rows >= 6 || rng.below(5) == 0 {
        *rows += 1;
        return Node::Row(*rows - 1);
    }
    let children: Vec<_> = (0..2 + rng.below(3)).map(|_| random_tree(rng, depth - 1, rows)).collect();
    match rng.below(4) {
        0 => Node::All(children),
        1 => Node::Any(children),
        _ => Node::Threshold(1 + rng.below(children.len()), children),
    }
}

fn satisfies(node: &Node, set: usize) -> bool {
    let count = |children: &[Node]| children.iter().filter(|child| satisfies(child, set)).count();
    match node {
        Node::Row(row) => set >> row & 1 == 1,
        Node::All(children) => count(children) == children.len(),
        Node::Any(children) => count(children) > 0,
        Node::Threshold(needed, children) => count(children) >= *needed,
    }
}

fn rank(mut matrix: Vec<Vec<S>>) -> usize {
    let mut rank = 0;
    while let Some(row) = matrix.pop() {
        let Some(pivot) = row.iter().position(|&x| x != S::ZERO) else { continue };
        rank += 1;
        for other in &mut matrix {
            let factor = other[pivot];
            other.iter_mut().zip(&row).for_each(|(x, &y)| *x = *x * row[pivot] - factor * y);
        }
    }
    rank
}

/// Whether any linear combination of these rows' shares is the secret, judged over more sharings than there are rows.
pub fn determines_secret(sharing: &Sharing, held: &[usize], rng: &mut Rng) -> bool {
    let secrets: Vec<_> = (0..held.len() + 2).map(|_| S::random(rng)).collect();
    let sharings: Vec<_> = secrets.iter().map(|&secret| block_on(sharing.share(secret, rng))).collect();
    let known: Vec<Vec<_>> = held.iter().map(|&row| sharings.iter().map(|shares| shares[row]).collect()).collect();
    rank([known.clone(), vec![secrets]].concat()) == rank(known)
}

/// The rows that recover a fresh secret, if those held can.
fn recovering_rows(sharing: &Sharing, held: impl Fn(usize) -> bool, rng: &mut Rng) -> Option<Vec<(usize, S)>> {
    let weights = block_on(sharing.cheapest(&held)?.weights::<S>());
    let secret = S::random(rng);
    let shares = block_on(sharing.share(secret, rng));
    assert!(weights.iter().all(|&(row, _)| held(row)));
    assert!(weights.iter().fold(S::ZERO, |sum, &(row, weight)| sum + weight * shares[row]) == secret);
    Some(weights)
}

#[test]
fn satisfying_sets_recover_with_the_fewest_rows_and_others_learn_nothing() {
    let mut rng = Rng::from_seed(b"trees");
    let mut outcomes = [0; 2];
    for _ in 0..150 {
        let mut count = 0;
        let root = random_tree(&mut rng, 3, &mut count);
        let sharing = Sharing::new(&root, count);
        for _ in 0..4 {
            let set = rng.below(1 << count);
            let held: Vec<_> = (0..count).filter(|row| set >> row & 1 == 1).collect();
            let subsets = (0..=set).filter(|subset| subset & !set == 0 && satisfies(&root, *subset));
            let fewest = subsets.map(|subset| subset.count_ones() as usize).min();
            let used = recovering_rows(&sharing, |row| held.contains(&row), &mut rng);
            assert_eq!(used.map(|rows| rows.len()), fewest);
            assert_eq!(determines_secret(&sharing, &held, &mut rng), fewest.is_some());
            outcomes[usize::from(fewest.is_some())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

/// With ABE Squared's column counter as printed, two thresholds share a coin, and {A, B, D} opens this.
#[test]
fn sibling_thresholds_draw_their_own_coins() {
    let sharing = Sharing::new(&Node::Any(vec![Node::Threshold(3, rows(0..3)), Node::Threshold(2, rows(3..5))]), 5);
    let mut rng = Rng::from_seed(b"columns");
    assert!(!determines_secret(&sharing, &[0, 1, 3], &mut rng));
    assert!(determines_secret(&sharing, &[3, 4], &mut rng));
}

#[test]
fn without_a_threshold_every_weight_is_one() {
    let sharing = Sharing::new(&Node::All(vec![Node::Any(rows(0..3)), Node::All(rows(3..6))]), 6);
    let weights = recovering_rows(&sharing, |row| row != 0, &mut Rng::from_seed(b"ones")).unwrap();
    assert!(weights == [1, 3, 4, 5].map(|row| (row, S::ONE)));
}

#[test]
fn wide_thresholds_recover_from_scattered_shares() {
    let mut rng = Rng::from_seed(b"wide");
    for (needed, count) in [(2, 10_000), (600, 2_000), (999, 1_000)] {
        let sharing = Sharing::new(&Node::Threshold(needed, rows(0..count)), count);
        let stride = count / needed;
        let held = |row: usize| (count - 1 - row).is_multiple_of(stride) && (count - 1 - row) / stride < needed;
        assert_eq!(recovering_rows(&sharing, held, &mut rng).unwrap().len(), needed);
        assert!(sharing.cheapest(|row| held(row) && row != count - 1).is_none());
    }
}
