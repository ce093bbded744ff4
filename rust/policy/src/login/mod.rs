//! Policies for logins: what a server offers, and the circuits that both sides compile from it.

mod compiled;
mod groups;
mod layout;
mod offer;
mod synthesis;

pub use compiled::{Compiled, Group, Input};
pub use groups::compile;
pub use layout::Layout;
pub use offer::{Offered, check_syntax, missing, offer, offer_with};

pub use crate::Circuits;
