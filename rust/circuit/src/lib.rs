//! Boolean circuits: an optimising builder, integer arithmetic and the Bristol Fashion reader.
//!
//! Both sides of a login build the circuit for themselves, so the gates made here, and their order, are wire format.

mod bristol;
mod builder;
mod circuit;
mod graph;
mod integer;
mod sum;

pub use bristol::Bristol;
pub use builder::Builder;
pub use circuit::{Circuit, Gate, Wire};
pub use graph::Bit;
pub use integer::Integer;
pub use sum::Sum;
