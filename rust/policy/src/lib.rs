//! Schemas, the policy language, and its compilers to circuits and access trees.
//!
//! Text is parsed (`syntax`), checked against a schema (`check`) and kept as a `Rule`. The evaluator gives a rule its
//! meaning, and the two compilers, [`login`] and [`tree`], are tested against it.
//!
//! Times are seconds since 1970 and dates are days since 1970, both in UTC.

mod additions;
pub mod calendar;
mod canonical;
mod check;
mod circuits;
mod codes;
mod evaluate;
mod explain;
mod geo;
mod goal;
pub mod limits;
pub mod login;
mod policy;
mod rule;
mod schema;
mod syntax;
mod text;
pub mod tree;
mod types;
mod unicode;
mod values;

pub use circuits::Circuits;
pub use explain::{Condition, Explanation};
pub use geo::Point;
pub use policy::Policy;
pub use schema::{Field, Schema};
pub use syntax::outline;
pub use text::{is_hidden, shown, sorted_order};
pub use types::{Choices, Type};
pub use unicode::{nfc, use_normalizer};
pub use values::{Selection, Value, Values};
