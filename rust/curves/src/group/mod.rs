//! G1 and G2, written once over a [`Model`].

mod affine;
pub mod codec;
mod comb;
pub mod hash;
mod kept_comb;
mod lone;
pub mod maps;
pub mod multiply;
mod point;
mod table;

pub use comb::Combs;
pub use kept_comb::KeptComb;
pub use lone::Lone;
pub use point::{Point, Points};
pub use table::Table;

use crate::digits::Lattice;
use crate::field::{Coordinate, Prime};

/// The subgroup of prime order on a curve y² = x³ + b.
pub trait Model: Copy + 'static {
    type Base: Coordinate + Triple<Self>;
    type Batch: crate::lanes::Batch<Element = Self::Base> + Triple<Self>;
    type Order: Prime;

    const B: Self::Base;
    const GENERATOR: [Self::Base; 2];
    /// The cube root of unity with λ·(x, y) = (β·x, y).
    const BETA: <Self::Base as ark_ff::Field>::BasePrimeField;
    const LATTICE: Lattice;
    const FLAGS: codec::Flags;
    /// An integer m, if there is one, for which the group is exactly the points with m·(x, y) = (x, y) + (β·x, y).
    const LAMBDA_PLUS_ONE: Option<&[u64]> = None;

    /// Whether every one of these points of the curve is in the group.
    fn all_in_group(points: &[Point<Self>]) -> bool;

    /// RFC 9380's `map_to_curve` of each element.
    fn map_to_curve(elements: &[Self::Base]) -> Vec<Point<Self>>;

    /// RFC 9380's `clear_cofactor` of each point.
    fn clear_cofactor(points: Vec<Point<Self>>) -> Vec<Point<Self>>;
}

/// Multiplication by 3b, the one constant in the point formulas, in the cheapest way that the curve allows.
pub trait Triple<M> {
    fn times_3b(&self) -> Self;
}
