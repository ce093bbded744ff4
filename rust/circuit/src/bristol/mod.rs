//! Circuits in Bristol Fashion, as functions that a policy can call.

mod function;
mod lines;
mod reader;
mod slots;

pub use function::Bristol;
