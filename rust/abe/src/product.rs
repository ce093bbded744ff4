//! Decryption's product of pairings. A scheme lists the factors, and this finds the cheap way to compute them.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use abke_curves::{Curve, Group, Scalar, Target};
use abke_wire::{Result, in_slices, pause};

use crate::points::{Column, Points, combine, misplaced, times_each};

/// How many of a key's G2 points keep their lines.
const KEPT_LINES: usize = 256;
/// Bounds the memory of one multi-pairing. Each further one costs a final exponentiation.
const PAIRS_AT_ONCE: usize = 256;
const PREPARED_AT_ONCE: usize = 24;
/// A sum of this many terms fills the SIMD lanes by itself. Shorter sums pool their terms in one batch instead.
const MULTI_BASE_TERMS: usize = 4;

/// Σ weight·column\[index\] over the terms. Weights of 1 and −1 cost no multiplication, so none may be a secret.
pub struct Sum<S> {
    pub column: usize,
    pub terms: Vec<(usize, S)>,
}

impl<S: Scalar> Sum<S> {
    pub fn of(column: usize, terms: impl IntoIterator<Item = (usize, S)>) -> Self {
        Self { column, terms: terms.into_iter().collect() }
    }

    pub fn point(column: usize, index: usize) -> Self {
        Self::of(column, [(index, S::ONE)])
    }
}

/// The pairing of some points of a header with some points of a key, whichever of them are in G1.
pub struct Factor<S> {
    pub header: Sum<S>,
    pub key: Sum<S>,
}

/// A key's points, and the Miller lines of those that have been paired.
pub struct PairingKey<C: Curve> {
    pub points: Points<C>,
    lines: Vec<Vec<OnceCell<Rc<C::Prepared>>>>,
    kept: Cell<usize>,
}

type Terms<G> = Vec<(G, <G as Group>::Scalar)>;
type Slot<'a, C> = Option<&'a OnceCell<Rc<<C as Curve>::Prepared>>>;
/// A factor's terms in G1 and in G2, and where to keep the lines if those in G2 are one point of the key.
type Oriented<'a, C> = (Terms<<C as Curve>::G1>, Terms<<C as Curve>::G2>, Slot<'a, C>);

impl<C: Curve> PairingKey<C> {
    pub fn new(points: Points<C>) -> Self {
        let slots = |column: &Column<C>| match column {
            Column::G1(_) => Vec::new(),
            Column::G2(points) => vec![OnceCell::new(); points.len()],
        };
        Self { lines: points.0.iter().map(slots).collect(), points, kept: Cell::new(0) }
    }

    /// The most memory that its lines will take.
    pub fn lines_weight(&self) -> usize {
        self.lines.iter().map(Vec::len).sum::<usize>().min(KEPT_LINES) * C::prepared_bytes()
    }

    /// The product of the factors.
    pub async fn product(&self, header: &Points<C>, factors: &[Factor<C::Scalar>]) -> Result<C::Gt> {
        let mut product = C::Gt::one();
        for factors in factors.chunks(PAIRS_AT_ONCE) {
            let (mut left, mut right, mut slots) = (Vec::new(), Vec::new(), Vec::new());
            for factor in factors {
                let (g1, g2, slot) = self.orient(header, factor)?;
                left.push(g1);
                right.push(g2);
                slots.push(slot);
            }
            let lines = self.prepare(&sums(right).await, &slots).await;
            let pairs: Vec<_> = sums(left).await.into_iter().zip(lines.iter().map(Rc::as_ref)).collect();
            product = product * C::pairing_product(&pairs);
            pause().await;
        }
        Ok(product)
    }

    fn orient(&self, header: &Points<C>, factor: &Factor<C::Scalar>) -> Result<Oriented<'_, C>> {
        let Factor { header: of_header, key: of_key } = factor;
        let (mut g1, mut g2) = match (&header.0[of_header.column], &self.points.0[of_key.column]) {
            (Column::G1(left), Column::G2(right)) => (terms(left, of_header), terms(right, of_key)),
            (Column::G2(right), Column::G1(left)) => (terms(left, of_key), terms(right, of_header)),
            _ => return Err(misplaced()),
        };
        let [(_, lone_weight)] = &mut g2[..] else { return Ok((g1, g2, None)) };
        // e(P, w·Q) = e(w·P, Q), which multiplies in the cheaper group and leaves Q's lines reusable.
        let moved = core::mem::replace(lone_weight, C::Scalar::ONE);
        g1.iter_mut().for_each(|(_, weight)| *weight = *weight * moved);
        let slot = of_key.terms.first().and_then(|&(index, _)| self.lines[of_key.column].get(index));
        Ok((g1, g2, slot))
    }

    async fn prepare(&self, points: &[C::G2], slots: &[Slot<'_, C>]) -> Vec<Rc<C::Prepared>> {
        let known: Vec<_> = slots.iter().map(|slot| slot.and_then(OnceCell::get).cloned()).collect();
        let unknown: Vec<_> = points.iter().zip(&known).filter(|(_, lines)| lines.is_none()).map(|(&q, _)| q).collect();
        let mut fresh =
            in_slices(unknown.len(), PREPARED_AT_ONCE, |range| C::prepare(&unknown[range])).await.into_iter();
        let lines_for = |(known, &slot): (Option<_>, _)| known.or_else(|| Some(self.keep(slot, fresh.next()?)));
        known.into_iter().zip(slots).filter_map(lines_for).collect()
    }

    fn keep(&self, slot: Slot<'_, C>, lines: C::Prepared) -> Rc<C::Prepared> {
        let lines = Rc::new(lines);
        if self.kept.get() < KEPT_LINES && slot.is_some_and(|slot| slot.set(lines.clone()).is_ok()) {
            self.kept.set(self.kept.get() + 1);
        }
        lines
    }
}

fn terms<G: Group>(points: &[G], sum: &Sum<G::Scalar>) -> Terms<G> {
    sum.terms.iter().map(|&(index, weight)| (points[index], weight)).collect()
}

/// The value of each sum.
async fn sums<G: Group>(all: Vec<Terms<G>>) -> Vec<G> {
    let mut totals = Vec::new();
    let (mut owners, mut pooled_points, mut pooled_weights) = (Vec::new(), Vec::new(), Vec::new());
    for terms in all {
        let (mut addends, mut points, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for (point, weight) in terms {
            if weight == G::Scalar::ONE {
                addends.push(point);
            } else if weight == -G::Scalar::ONE {
                addends.push(-point);
            } else {
                points.push(point);
                weights.push(weight);
            }
        }
        if points.len() >= MULTI_BASE_TERMS {
            addends.push(combine(&points, &weights).await);
        } else {
            owners.extend(points.iter().map(|_| totals.len()));
            pooled_points.extend(points);
            pooled_weights.extend(weights);
        }
        totals.push(if let [only] = addends[..] { only } else { G::sum(&addends) });
    }
    for (owner, multiple) in owners.into_iter().zip(times_each(&pooled_points, &pooled_weights).await) {
        totals[owner] = totals[owner] + multiple;
    }
    totals
}
