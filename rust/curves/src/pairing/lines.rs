//! The lines of a G2 point's Miller loop.
//!
//! Each step's line, tangent or chord, passes through the point before the step and the negative of the point after.
//! So the walk comes first, and then the lines four at a time.

use super::{Engine, FourFq2, Step};
use crate::field::Ring;
use crate::group::{Lone, Point};
use crate::ladder::Summand;
use crate::lanes::{Batch, Quad, in_lanes, invert_lanes};

/// A G2 point's lines, one for each step. The lanes hold Re A, Im A, Re B and Im B, for the A and B that
/// [`Engine::TWIST_MULTIPLIES`] names. The identity has no lines.
#[derive(Clone)]
pub struct Prepared<E: Engine>(pub(super) Vec<Quad<E::Fq>>);

impl<E: Engine> Prepared<E> {
    /// The memory of a point's lines, with the room for a last four that is not full.
    pub fn bytes() -> usize {
        (E::steps().len() + 3) * size_of::<Quad<E::Fq>>()
    }

    pub fn new(point: &Point<E::G2Model>) -> Self {
        if point.is_infinity().into() {
            return Self(Vec::new());
        }
        let walk = walk::<E>(point);
        let steps = walk.len() - 1;
        let fours = walk[..steps].chunks(4).zip(walk[1..].chunks(4));
        let (numerators, denominators): (Vec<_>, Vec<_>) = fours.map(|(from, to)| lines::<E>(from, to)).unzip();

        // No line is horizontal for a point of the group: its three points would be P, λ·P and λ²·P.
        let inverses = invert_lanes(&denominators);
        let mut lines = Vec::with_capacity(steps + 3);
        for ([a, b], inverse) in numerators.iter().zip(&inverses) {
            let (a, b) = (a.times(inverse), b.times(inverse));
            lines.extend(Quad::transposed([&a.real, &a.imaginary, &b.real, &b.imaginary]));
        }
        lines.truncate(steps);
        debug_assert_eq!(lines.capacity() * size_of::<Quad<E::Fq>>(), Self::bytes());
        Self(lines)
    }
}

/// The point, and what it has become after each step.
fn walk<E: Engine>(point: &Point<E::G2Model>) -> Vec<Lone<E::G2Model>> {
    let (steps, addends) = (E::steps(), E::addends(point).iter().map(Lone::gather).collect::<Vec<_>>());
    let mut walk = Vec::with_capacity(steps.len() + 1);
    walk.push(Lone::gather(point));
    for (index, step) in steps.into_iter().enumerate() {
        walk.push(match step {
            Step::Double => walk[index].doubled(),
            Step::Add(addend) => walk[index].added(&addends[addend]),
        });
    }
    walk
}

/// Finds A and B for up to four steps, as the numerators (A·d, B·d) and their common denominator d.
///
/// The cross product of the two points is the line a·x + b·y + c on the twist. At a point of G1 it is a multiple of
/// b·y + a·x·w + c·w³ on a twist that divides by ξ, and of ξ·b·y + a·x·w⁵ + c·w³ on one that multiplies.
fn lines<E: Engine>(from: &[Lone<E::G2Model>], to: &[Lone<E::G2Model>]) -> ([FourFq2<E>; 2], FourFq2<E>) {
    let (p, q) = (Lone::side_by_side(in_lanes(from)), Lone::side_by_side(in_lanes(to)));
    let minus_x = p.x.negated();
    let a = Ring::sum_of_two(&p.y, &q.z, &p.z, &q.y);
    let b = Ring::sum_of_two(&p.z, &q.x, &minus_x, &q.z);
    let c = Ring::sum_of_two(&minus_x, &q.y, &p.y.negated(), &q.x);
    if E::TWIST_MULTIPLIES { ([E::times_xi(&b), c], E::times_xi(&a)) } else { ([b, c], a) }
}
