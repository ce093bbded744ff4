//! Bounds on schemas and numbers, beside those of [`abke_wire::limits`].

use abke_wire::limits::Limit;

/// The fields of one schema.
pub const FIELDS: Limit = Limit { counts: "fields in a schema", max: 16_384 };
/// The values of all of a schema's enums and sets together.
pub const CHOICES: Limit = Limit { counts: "enum and set values in a schema", max: 65_536 };
/// A field's name, or one value of an enum or a set.
pub const NAME_BYTES: Limit = Limit { counts: "bytes in a name", max: 1024 };
/// The bits that a login schema's fields take. A credential has a signature or a key for each.
pub const CREDENTIAL_BITS: Limit = Limit { counts: "bits in the fields of a credential", max: 16_384 };
/// The attributes that a small-universe public key lists.
pub const UNIVERSE: Limit = Limit { counts: "possible attributes in a small-universe schema", max: 32_768 };
/// A literal, or the largest that a sum, a product or a circuit's result could be.
pub const NUMBER_BITS: Limit = Limit { counts: "bits in a number in a policy", max: 16_384 };
/// The combining characters that follow one another in new input. No name is long enough to hold more.
pub const COMBINING_RUN: Limit = Limit { counts: "combining marks in a row", max: NAME_BYTES.max / 2 };
