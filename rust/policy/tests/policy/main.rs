//! The policy language and its compilers.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here is a failed test")]

mod advice;
mod cases;
mod frozen;
mod garbage;
mod issuers;
mod language;
mod limits;
mod login;
mod properties;
mod random;
mod schemas;
mod support;
mod tree;
mod unicode;
