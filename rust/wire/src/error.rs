//! The one error type. Its codes are the public `AbkeError.code` values.

use crate::Data;

/// The result of anything that can refuse its input.
pub type Result<T> = core::result::Result<T, Error>;

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// Policy text does not parse.
    PolicySyntax,
    /// A policy parses, but does not fit its schema or its use.
    PolicyInvalid,
    /// A bad schema, option or attribute value.
    InvalidArgument,
    /// The key or credential does not meet the policy.
    NotSatisfied,
    /// The credential has expired.
    Expired,
    /// The issuer has revoked the credential.
    Revoked,
    /// The visitor declined.
    Declined,
    /// A key of another authority, or no credential from an accepted issuer.
    WrongAuthority,
    /// Not this kind of object, or damaged.
    Malformed,
    /// Written by a newer release.
    UnsupportedVersion,
    /// A ciphertext was changed.
    Integrity,
    /// The other side broke the protocol.
    PeerMisbehaved,
    /// One of [`crate::limits`] was passed.
    LimitExceeded,
    /// A server cannot take this login for now.
    Busy,
    /// A bug.
    Internal,
}

impl Code {
    /// The stable public name.
    pub fn name(self) -> &'static str {
        match self {
            Self::PolicySyntax => "POLICY_SYNTAX",
            Self::PolicyInvalid => "POLICY_INVALID",
            Self::InvalidArgument => "INVALID_ARGUMENT",
            Self::NotSatisfied => "NOT_SATISFIED",
            Self::Expired => "EXPIRED",
            Self::Revoked => "REVOKED",
            Self::Declined => "DECLINED",
            Self::WrongAuthority => "WRONG_AUTHORITY",
            Self::Malformed => "MALFORMED",
            Self::UnsupportedVersion => "UNSUPPORTED_VERSION",
            Self::Integrity => "INTEGRITY",
            Self::PeerMisbehaved => "PEER_MISBEHAVED",
            Self::LimitExceeded => "LIMIT_EXCEEDED",
            Self::Busy => "BUSY",
            Self::Internal => "INTERNAL",
        }
    }

    /// An error with this code. The message names the cause and what to do, and never holds a secret.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), details: Vec::new() }
    }
}

/// A coded error.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Why the call failed.
    pub code: Code,
    /// The cause, and what to do about it.
    pub message: String,
    /// Further properties of the thrown error, such as `line`, `column` and `missing`.
    pub details: Vec<(&'static str, Data)>,
}

impl Error {
    /// Adds a property to the thrown error.
    pub fn with(mut self, name: &'static str, value: impl Into<Data>) -> Self {
        self.details.push((name, value.into()));
        self
    }

    /// The same failure under another code, with `context` before its message.
    pub fn recast(self, code: Code, context: &str) -> Self {
        code.error(format!("{context}: {}", self.message))
    }
}

impl From<Error> for Data {
    fn from(error: Error) -> Self {
        let summary = [("code", error.code.name().into()), ("message", error.message.into())];
        Data::record(summary.into_iter().chain(error.details))
    }
}
