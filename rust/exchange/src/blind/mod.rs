//! Blind issuance for ELH. An issuer that knows any rⱼ recognises every login, by testing eⱼ = rⱼ·g. Here the holder
//! picks the rⱼ, and proves that each eⱼ is a multiple of the base that its bit dictates.
//!
//! ```text
//! issuer  offer     the statement, a nonce and a deadline, under the issuer's MAC
//! holder  request   the offer, a nonce, each eⱼ, and a Schnorr proof of each rⱼ
//! issuer  response  the signatures
//! ```
//!
//! g, h and u are hashes of both nonces, so neither side knows a relation among them.
//!
//! With pseudonyms, the offer names its subject, and the request has K = k·G and a proof that y = k·e₀.

mod applicant;
mod issuing;
mod offer;

pub use self::applicant::Applicant;
pub use self::issuing::ProvenRequest;
pub use self::offer::Terms;
