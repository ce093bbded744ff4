//! Boolean circuits: an optimising builder, integer arithmetic and the Bristol Fashion reader.

mod circuit;

pub use circuit::{Circuit, Gate, Wire};
