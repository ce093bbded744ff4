//! Multiplication of many points, four at a time.

use super::{Lone, Model, Point, Points};
use crate::Coefficient;
use crate::digits::{Digits, SHORT};
use crate::ladder;
use crate::lanes::in_lanes;

/// Points that share one chain of doublings. More would push their tables out of the processor's cache.
const SHARED_CHAIN: usize = 32;

/// Up to this many points are multiplied one at a time, since three on their own take as long as four side by side.
const MOST_LONE: usize = 2;
/// In a sum the points share their doublings, so one at a time stays the quicker way for longer.
const MOST_LONE_IN_A_SUM: usize = 5;

pub fn digits_of<M: Model>(scalars: &[crate::scalar::Exponent<M::Order>]) -> Vec<Digits> {
    scalars.iter().map(|scalar| Digits::of_scalar(&scalar.0, &M::LATTICE)).collect()
}

pub fn odd_digits_of<M: Model>(scalars: &[crate::scalar::Exponent<M::Order>]) -> Vec<Digits> {
    scalars.iter().map(|scalar| Digits::odd(&scalar.0, &M::LATTICE)).collect()
}

/// Joins the lanes of each batch, less the spare ones at the end.
pub fn scatter_all<M: Model>(batches: impl Iterator<Item = Points<M>>, count: usize) -> Vec<Point<M>> {
    let mut points = Vec::with_capacity(count + 3);
    batches.for_each(|batch| points.extend(batch.scatter()));
    points.truncate(count);
    points
}

/// Maps the points four at a time. If only a few are left at the end, those go one at a time. Each map is given the
/// index of its first point.
fn map_points<M: Model>(
    points: &[Point<M>],
    four: impl Fn(usize, Points<M>) -> Points<M>,
    lone: impl Fn(usize, Lone<M>) -> Lone<M>,
) -> Vec<Point<M>> {
    let mut results = Vec::with_capacity(points.len());
    for chunk in points.chunks(4) {
        if chunk.len() > MOST_LONE {
            results.extend(&four(results.len(), Points::gather(chunk)).scatter()[..chunk.len()]);
        } else {
            chunk.iter().for_each(|point| results.push(lone(results.len(), Lone::gather(point)).scatter()));
        }
    }
    results
}

/// kᵢ·Pᵢ for each i.
pub fn each<M: Model>(points: &[Point<M>], scalars: &[Digits]) -> Vec<Point<M>> {
    debug_assert_eq!(points.len(), scalars.len());
    map_points(
        points,
        |first, four| ladder::combine(&[(four, in_lanes(&scalars[first..]))], M::LATTICE.windows),
        |index, lone| ladder::combine(&[(lone, [&scalars[index]; 4])], M::LATTICE.windows),
    )
}

/// Σ cᵢ·Pᵢ for each row, with one row in each lane.
pub fn row_sums<M: Model>(rows: &[Vec<(Point<M>, Coefficient)>]) -> Vec<Point<M>> {
    let nothing = (Point::infinity(), Coefficient([0; 2]));
    let sums = rows.chunks(4).map(|rows| {
        let columns = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(|column| {
            let terms = in_lanes(rows).map(|row| row.get(column).unwrap_or(&nothing));
            (Points::gather(&terms.map(|term| term.0)), Digits::of_coefficients(&terms.map(|term| term.1)))
        });
        let columns: Vec<_> = columns.collect();
        let terms: Vec<_> = columns.iter().map(|(points, digits)| (*points, in_lanes(digits))).collect();
        ladder::combine(&terms, SHORT)
    });
    scatter_all(sums, rows.len())
}

/// Σ kᵢ·Pᵢ.
pub fn sum<M: Model>(points: &[Point<M>], scalars: &[Digits], windows: usize) -> Point<M> {
    debug_assert_eq!(points.len(), scalars.len());
    if points.len() <= MOST_LONE_IN_A_SUM {
        let terms = points.iter().zip(scalars).map(|(point, digits)| (Lone::gather(point), [digits; 4]));
        return ladder::combine(&terms.collect::<Vec<_>>(), windows).scatter();
    }
    let zero = Digits::ZERO;
    let mut total = Point::infinity();
    for (points, scalars) in points.chunks(SHARED_CHAIN).zip(scalars.chunks(SHARED_CHAIN)) {
        let terms: Vec<_> = (points.chunks(4).zip(scalars.chunks(4)))
            .map(|(points, scalars)| {
                (Points::gather(points), [0, 1, 2, 3].map(|lane| scalars.get(lane).unwrap_or(&zero)))
            })
            .collect();
        total = ladder::combine(&terms, windows).scatter().iter().fold(total, |total, lane| total.plus(lane));
    }
    total
}

/// factor·Pᵢ for each i. The time depends on the factor.
pub fn by_public<M: Model>(points: &[Point<M>], factor: u128) -> Vec<Point<M>> {
    map_points(points, |_, four| ladder::times_public(&four, factor), |_, lone| ladder::times_public(&lone, factor))
}
