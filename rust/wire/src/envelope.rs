//! What every stored object starts with, and the checksum that keys and credentials end with.
//!
//! `"abke" ‖ version ‖ kind ‖ curve ‖ scheme ‖ placement ‖ body ‖ checksum`

use crate::{Code, Hash, Reader, Result, Writer};

const MAGIC: &[u8; 4] = b"abke";
const CHECKSUM_BYTES: usize = 16;

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT_VERSION: u8 = 1;

/// An enum whose variants each have a byte in stored forms and a name in the API.
macro_rules! registry {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $byte:literal $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $(#[doc = $text] $variant = $byte,)* }

        impl $name {
            /// The name in the API and in messages.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            /// The variant of that name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }

            /// The variant that a stored byte stands for.
            pub fn from_byte(byte: u8) -> Option<Self> {
                match byte { $($byte => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

registry! {
    /// What a stored object is.
    Kind {
        Issuer = 1 "Issuer",
        IssuerPublicKey = 2 "IssuerPublicKey",
        Credential = 3 "Credential",
        IssuanceOffer = 4 "IssuanceOffer",
        IssuanceRequest = 5 "IssuanceRequest",
        IssuanceResponse = 6 "IssuanceResponse",
        ServerIdentity = 7 "ServerIdentity",
        ServerKey = 8 "ServerKey",
        Authority = 16 "Authority",
        AuthorityPublicKey = 17 "AuthorityPublicKey",
        SecretKey = 18 "SecretKey",
        TransformKey = 19 "TransformKey",
        RetrievalKey = 20 "RetrievalKey",
        Ciphertext = 21 "Ciphertext",
        ShortCiphertext = 22 "ShortCiphertext",
    }
}

registry! {
    /// A pairing-friendly curve.
    CurveId {
        Bls12_381 = 1 "bls12-381",
        Bn254 = 2 "bn254",
    }
}

registry! {
    /// A scheme for logins or for encryption.
    SchemeId {
        Elh = 1 "elh",
        Ibe = 2 "ibe",
        Ed25519 = 3 "ed25519",
        Ac17Lu = 16 "ac17-lu",
        Ac17 = 17 "ac17",
        Wat11I = 18 "wat11-i",
        Wat11Iv = 19 "wat11-iv",
        Wat11IvG2 = 20 "wat11-iv-g2",
        Rw13 = 21 "rw13",
    }
}

registry! {
    /// Which group each component of a scheme lives in.
    Placement {
        Only = 0 "only",
        Encrypt = 1 "OE",
        Keygen = 2 "OK",
        Decrypt = 3 "OD",
    }
}

/// A curve, a scheme and a placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Suite {
    /// The curve.
    pub curve: CurveId,
    /// The scheme.
    pub scheme: SchemeId,
    /// The placement.
    pub placement: Placement,
}

impl Suite {
    /// One byte for each part.
    pub fn to_bytes(self) -> [u8; 3] {
        [self.curve as u8, self.scheme as u8, self.placement as u8]
    }

    /// Reads [`Self::to_bytes`].
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let [curve, scheme, placement] = reader.array()?;
        match (CurveId::from_byte(curve), SchemeId::from_byte(scheme), Placement::from_byte(placement)) {
            (Some(curve), Some(scheme), Some(placement)) => Ok(Self { curve, scheme, placement }),
            _ => Err(reader.malformed("it names an unknown curve or scheme")),
        }
    }
}

/// The first bytes of every stored object and ciphertext.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preamble {
    /// What follows.
    pub kind: Kind,
    /// The suite that it belongs to.
    pub suite: Suite,
}

impl Preamble {
    /// The encoded length.
    pub const BYTES: usize = 9;

    /// Writes the magic, the version, the kind and the suite.
    pub fn write(self, writer: &mut Writer) {
        writer.raw(MAGIC).u8(FORMAT_VERSION).u8(self.kind as u8).raw(&self.suite.to_bytes());
    }

    /// Reads a preamble of the `expected` kind, and returns its suite.
    pub fn read(reader: &mut Reader, expected: Kind) -> Result<Suite> {
        let wrong_kind = |found: &str| Code::Malformed.error(format!("Expected {}, but got {found}", expected.name()));
        if reader.array().ok().as_ref() != Some(MAGIC) {
            return Err(wrong_kind("data that abke did not write"));
        }
        match reader.u8()? {
            FORMAT_VERSION => {}
            0 => return Err(reader.malformed("its format version is 0")),
            newer => {
                let message = format!("Format version {newer} is newer than this release reads. Upgrade abke");
                return Err(Code::UnsupportedVersion.error(message));
            }
        }
        match Kind::from_byte(reader.u8()?) {
            Some(kind) if kind == expected => Suite::read(reader),
            other => Err(wrong_kind(other.map_or("an unknown kind of object", Kind::name))),
        }
    }
}

fn checksum(contents: &[u8]) -> [u8; CHECKSUM_BYTES] {
    Hash::new("abke v1 checksum").part(contents).finish()
}

/// The stored form of the body that `write_body` writes.
pub fn seal_stored(kind: Kind, suite: Suite, write_body: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut stored = Writer::collect(|writer| {
        Preamble { kind, suite }.write(writer);
        write_body(writer);
    });
    stored.extend(checksum(&stored));
    stored
}

/// Checks a stored form's version, kind and checksum, and returns its suite and a reader of its body.
///
/// The checksum finds accidents. Anyone can recompute it, so the body is still untrusted.
pub fn open_stored(stored: &[u8], kind: Kind) -> Result<(Suite, Reader<'_>)> {
    let mut reader = Reader::new(stored, kind.name());
    let suite = Preamble::read(&mut reader, kind)?;
    let body = reader.raw(reader.rest().len().saturating_sub(CHECKSUM_BYTES))?;
    // The checksum covers secrets, so the comparison has no early exit.
    let expected = checksum(&stored[..Preamble::BYTES + body.len()]);
    if reader.array::<CHECKSUM_BYTES>().map(u128::from_le_bytes)? ^ u128::from_le_bytes(expected) != 0 {
        return Err(reader.malformed("its checksum is wrong. Copy it again from its source"));
    }
    Ok((suite, Reader::new(body, kind.name())))
}
