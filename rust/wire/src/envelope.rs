//! What every stored object starts with, and the checksum that keys and credentials end with.
//!
//! `"abke" ‖ version ‖ kind ‖ curve ‖ scheme ‖ placement ‖ body ‖ checksum`

use crate::{Code, CurveId, Hash, Kind, Placement, Reader, Result, SchemeId, Writer};

const MAGIC: &[u8; 4] = b"abke";
const CHECKSUM_BYTES: usize = 16;

/// The item that a stored byte names. No release gives out 0, so it is damage, and any other number may be a newer one's.
fn known<T>(reader: &Reader, what: &str, byte: u8, from_byte: fn(u8) -> Option<T>) -> Result<T> {
    from_byte(byte).ok_or_else(|| match byte {
        0 => reader.malformed(&format!("its {what} is 0")),
        _ => Code::UnsupportedVersion.error(format!("This release does not know {what} {byte}. Upgrade abke")),
    })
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
        Ok(Self {
            curve: known(reader, "curve", curve, CurveId::from_byte)?,
            scheme: known(reader, "scheme", scheme, SchemeId::from_byte)?,
            placement: known(reader, "placement", placement, Placement::from_byte)?,
        })
    }
}

/// The first bytes of every stored object and ciphertext.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preamble {
    /// The format of what follows. A writer uses the oldest that can hold the object, so that old readers open it.
    pub version: u8,
    /// What follows.
    pub kind: Kind,
    /// The suite that it belongs to.
    pub suite: Suite,
}

impl Preamble {
    /// The encoded length.
    pub const BYTES: usize = 9;

    /// The preamble of an object in its kind's first format.
    pub fn first(kind: Kind, suite: Suite) -> Self {
        Self { version: 1, kind, suite }
    }

    /// Writes the magic, the version, the kind and the suite.
    pub fn write(self, writer: &mut Writer) {
        writer.raw(MAGIC).u8(self.version).u8(self.kind as u8).raw(&self.suite.to_bytes());
    }

    /// Reads a preamble of the `expected` kind, in any format that this release knows.
    pub fn read(reader: &mut Reader, expected: Kind) -> Result<Self> {
        let wrong_kind = |found: &str| Code::Malformed.error(format!("Expected {}, but got {found}", expected.name()));
        if reader.array().ok().as_ref() != Some(MAGIC) {
            return Err(wrong_kind("data that abke did not write"));
        }
        let [version, kind] = reader.array()?;
        if version == 0 {
            return Err(reader.malformed("its format version is 0"));
        }
        let kind = known(reader, "kind", kind, Kind::from_byte)?;
        if version > kind.newest_version() {
            let message = format!("Format version {version} is newer than this release reads. Upgrade abke");
            return Err(Code::UnsupportedVersion.error(message));
        }
        if kind != expected {
            return Err(wrong_kind(kind.name()));
        }
        Ok(Self { version, kind, suite: Suite::read(reader)? })
    }

    /// The stored form of the body that `write_body` writes.
    pub fn seal(self, write_body: impl FnOnce(&mut Writer)) -> Vec<u8> {
        let mut stored = Writer::collect(|writer| {
            self.write(writer);
            write_body(writer);
        });
        stored.extend(checksum(&stored));
        stored
    }

    /// Checks a stored form's version, kind and checksum, and returns its preamble and a reader of its body.
    ///
    /// The checksum finds accidents. Anyone can recompute it, so the body is still untrusted.
    pub fn open(stored: &[u8], kind: Kind) -> Result<(Self, Reader<'_>)> {
        let mut reader = Reader::new(stored, kind.name());
        let preamble = Self::read(&mut reader, kind)?;
        let body = reader.raw(reader.rest().len().saturating_sub(CHECKSUM_BYTES))?;
        // The checksum covers secrets, so the comparison has no early exit.
        let expected = checksum(&stored[..Self::BYTES + body.len()]);
        if reader.array::<CHECKSUM_BYTES>().map(u128::from_le_bytes)? ^ u128::from_le_bytes(expected) != 0 {
            return Err(reader.malformed("its checksum is wrong. Copy it again from its source"));
        }
        Ok((preamble, Reader::new(body, kind.name())))
    }
}

fn checksum(contents: &[u8]) -> [u8; CHECKSUM_BYTES] {
    Hash::new("abke v1 checksum").part(contents).finish()
}

/// [`Preamble::seal`], for a kind that has one format.
pub fn seal_stored(kind: Kind, suite: Suite, write_body: impl FnOnce(&mut Writer)) -> Vec<u8> {
    Preamble::first(kind, suite).seal(write_body)
}

/// [`Preamble::open`], for a kind that has one format.
pub fn open_stored(stored: &[u8], kind: Kind) -> Result<(Suite, Reader<'_>)> {
    Preamble::open(stored, kind).map(|(preamble, reader)| (preamble.suite, reader))
}
