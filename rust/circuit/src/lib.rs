//! Boolean circuits: an optimising builder, integer arithmetic and the Bristol Fashion reader.
//!
//! Both sides of a login build the circuit for themselves, so the gates made here, and their order, are part of the
//! protocol. In this crate a wire is always one of a circuit's, and has nothing to do with the crate `abke_wire`.

mod bit;
mod bristol;
mod builder;
mod circuit;
mod compare;
mod graph;
mod integer;
mod nodes;
mod sum;

pub use bit::Bit;
pub use bristol::Bristol;
pub use builder::Builder;
pub use circuit::{Circuit, Gate, Wire};
pub use integer::Integer;
pub use sum::Sum;
