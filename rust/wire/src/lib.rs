//! Bytes in and out: readers, envelopes, hashes, limits and errors.
//!
//! Every other crate builds on this one. Nothing here does I/O, reads a clock or draws randomness.

mod cache;
mod data;
mod envelope;
mod error;
mod hash;
pub mod limits;
mod reader;
mod registry;
mod slices;
mod writer;

pub use cache::Cache;
pub use data::Data;
pub use envelope::{Preamble, Suite, open_stored, seal_stored};
pub use error::{Code, Error, Result};
pub use hash::{Digest, Hash, Rng};
pub use reader::Reader;
pub use registry::{CurveId, Kind, Placement, SchemeId};
pub use slices::{block_on, in_slices, pause, try_in_slices};
pub use writer::Writer;
