//! The two forms in which points and elements of GT cross to TypeScript.

use abke_curves::{Group, Raw, Target};
use abke_wire::{Code, Data, Result};

use super::Gt;

/// The operation's name chooses the form, and its input never does.
#[derive(Clone, Copy)]
pub enum Form {
    /// A caller's bytes, which get every check.
    Compressed,
    /// Copies that this module wrote, and that `ts/hazmat/elements.ts` has kept out of the caller's reach. They get no
    /// check. Nothing stays behind here, so a new instance reads them as well as the one that wrote them.
    Decoded,
}

/// The points' bytes, joined. Each length is checked, or two wrong ones could add up to a right one.
pub fn join<G: Group>(points: &[&Data]) -> Result<Vec<u8>> {
    let mut joined = Vec::new();
    for point in points {
        if point.bytes()?.len() != G::BYTES {
            return Err(Code::Malformed.error(format!("A compressed point of this group takes {} bytes", G::BYTES)));
        }
        joined.extend(point.bytes()?);
    }
    Ok(joined)
}

fn read_raw<T: Raw>(data: &Data) -> Result<T> {
    T::from_raw(data.bytes()?).ok_or_else(|| Code::Internal.error("A decoded element has the wrong length"))
}

impl Form {
    pub fn read_points<G: Group + Raw>(self, points: &[&Data]) -> Result<Vec<G>> {
        match self {
            Self::Compressed => G::decode_with_identity(&join::<G>(points)?),
            Self::Decoded => points.iter().map(|point| read_raw(point)).collect(),
        }
    }

    /// The points, joined.
    pub fn write_points<G: Group + Raw>(self, points: &[G]) -> Data {
        match self {
            Self::Compressed => G::encode(points).into(),
            Self::Decoded => points.iter().map(Raw::to_raw).collect::<Vec<_>>().concat().into(),
        }
    }

    pub fn read_target(self, data: &Data) -> Result<Gt> {
        match self {
            Self::Compressed if data.bytes()? == [0; Gt::BYTES] => Ok(Gt::one()),
            Self::Compressed => Gt::decode(data.bytes()?),
            Self::Decoded => read_raw(data),
        }
    }

    pub fn write_target(self, value: &Gt) -> Data {
        match self {
            Self::Compressed => value.encode().into(),
            Self::Decoded => value.to_raw().into(),
        }
    }
}
