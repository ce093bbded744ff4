//! One name for each holder at each site and topic, which nobody can tie to the holder's names elsewhere.
//!
//! A credential has a second bit that is always 1, whose element is y = k·e₀ for the holder's secret k. Unlinking
//! multiplies both alike, so k survives as their ratio. A login shows N = k·B, where B is a hash of the [`Scope`].
//! [`enrolment`] is how an issuer holds each person to one k.

pub(crate) mod enrolment;
mod equal_logs;
mod holder_secret;
mod scope;
mod showing;

pub use self::enrolment::Binding;
pub use self::holder_secret::HolderSecret;
pub use self::scope::Scope;
pub use self::showing::{Context, Showing};
