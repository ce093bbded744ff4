//! Bounds on issuers and offers, beside those of [`abke_wire::limits`].

use abke_wire::limits::Limit;

/// The size of an issuer's name.
pub const ISSUER_NAME_BYTES: Limit = Limit { counts: "bytes in an issuer's name", max: 256 };
/// The issuers whose credentials one login needs.
pub const LOGIN_ISSUERS: Limit = Limit { counts: "issuers in a login", max: 16 };
/// The keys that a server accepts under one name.
pub const KEYS_OF_AN_ISSUER: Limit = Limit { counts: "keys of one issuer", max: 4 };
/// An offer as it is sent, but for its revocation lists.
pub const OFFER_BYTES: Limit = Limit { counts: "bytes in an offer", max: 320 * 1024 };
/// The string that tells an issuer's holders apart.
pub const SUBJECT_BYTES: Limit = Limit { counts: "bytes in a subject", max: 1024 };
/// The origin that a pseudonym is for.
pub const SITE_BYTES: Limit = Limit { counts: "bytes in a pseudonym's site", max: 512 };
/// The text that a pseudonym is for.
pub const TOPIC_BYTES: Limit = Limit { counts: "bytes in a pseudonym's topic", max: 256 };
/// The length of one revocation list.
pub const REVOKED_IDS: Limit = Limit { counts: "ids in a revocation list", max: 250_000 };
/// The longest list takes a little under this, with its frame.
pub const REVOCATION_LIST_BYTES: Limit = Limit { counts: "bytes in a revocation list", max: 256 * 1024 };
/// One for each key that an offer can name.
pub const LISTS_IN_AN_OFFER: usize = LOGIN_ISSUERS.max * KEYS_OF_AN_ISSUER.max;
