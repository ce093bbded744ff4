//! The schemes of ABE Squared's Appendix B and of Zavattoni and others, and the placements of each.
//!
//! In all of them a key starts with K = `[α − r·b]` and K′ = `[r]`, and a header with C′ = `[s]`. A key's further
//! components have one point for each attribute. Decryption yields A^s, where A = e(g, h)^α.

mod catalogue;
mod interface;
mod optimization;
mod rw13;
mod waters;

pub use catalogue::{Catalogue, default_scheme, every_scheme};
pub use interface::{AbeScheme, C_PRIME, K, K_PRIME, Pick, PublicLayout, Secrets};
pub use optimization::OptimizationGoal;
