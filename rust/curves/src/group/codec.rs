//! Points as bytes. Compressed, a point is x, big-endian, with flags in the spare top bits. Uncompressed, it is x and
//! then y, with no flags. Each point has one encoding of each kind.

use abke_wire::{Code, Error, Result};
use ark_ff::Field;
use subtle::{Choice, ConditionallySelectable};

use super::{Model, Point};
use crate::field::Coordinate;

/// The values of the spare bits of the first byte.
pub struct Flags {
    pub mask: u8,
    pub smaller_y: u8,
    pub larger_y: u8,
    pub identity: u8,
}

impl Flags {
    /// For a field that leaves three spare bits.
    pub const ZCASH: Self = Self { mask: 0xe0, smaller_y: 0x80, larger_y: 0xa0, identity: 0xc0 };
    /// For one that leaves two.
    pub const GNARK: Self = Self { mask: 0xc0, smaller_y: 0x80, larger_y: 0xc0, identity: 0x40 };
}

fn invalid(cause: &str) -> Error {
    Code::Malformed.error(format!("A curve point is invalid: {cause}"))
}

pub fn encode<M: Model>(points: &[Point<M>]) -> Vec<u8> {
    let mut bytes = vec![0; points.len() * M::Base::BYTES];
    let slots = bytes.chunks_exact_mut(M::Base::BYTES);
    for ((slot, [x, y]), point) in slots.zip(Point::to_affine(points)).zip(points) {
        x.write_to(slot);
        let sign = u8::conditional_select(&M::FLAGS.smaller_y, &M::FLAGS.larger_y, y.is_larger());
        slot[0] |= u8::conditional_select(&sign, &M::FLAGS.identity, point.is_infinity());
    }
    bytes
}

/// A point before its y is found.
struct Compressed<F> {
    x: F,
    has_larger_y: Choice,
}

/// Reads one point's flags and x. It gives `None` for the identity.
fn read_compressed<M: Model>(bytes: &[u8]) -> Result<Option<Compressed<M::Base>>> {
    let mut bytes = bytes.to_vec();
    let flags = bytes[0] & M::FLAGS.mask;
    bytes[0] ^= flags;
    if flags == M::FLAGS.identity && bytes.iter().all(|&byte| byte == 0) {
        return Ok(None);
    }
    if flags | (M::FLAGS.smaller_y ^ M::FLAGS.larger_y) != M::FLAGS.larger_y {
        return Err(invalid("its flags are wrong"));
    }
    let x = M::Base::read_from(&bytes).ok_or_else(|| invalid("its x is not below the field's modulus"))?;
    Ok(Some(Compressed { x, has_larger_y: u8::from(flags == M::FLAGS.larger_y).into() }))
}

/// Reads points of the curve. They may be the identity, or lie outside the group: the caller checks for both.
pub fn decompress<M: Model>(bytes: &[u8]) -> Result<Vec<Point<M>>> {
    if !bytes.len().is_multiple_of(M::Base::BYTES) {
        return Err(invalid(&format!("each takes {} bytes", M::Base::BYTES)));
    }
    let compressed = bytes.chunks_exact(M::Base::BYTES).map(read_compressed::<M>).collect::<Result<Vec<_>>>()?;
    let squares: Vec<M::Base> = compressed.iter().flatten().map(|point| point.x.square() * point.x + M::B).collect();
    let mut roots = M::Base::square_roots(&squares).into_iter();
    let points = compressed.into_iter().map(|point| {
        let Some(Compressed { x, has_larger_y }) = point else { return Ok(Point::infinity()) };
        let mut y = roots.next().flatten().ok_or_else(|| invalid("it is not on the curve"))?;
        y.take_if(&-y, y.is_larger() ^ has_larger_y);
        Ok(Point::from_affine([x, y]))
    });
    points.collect()
}

/// The identity is written as zeros, which are no point of the curve.
pub fn encode_uncompressed<M: Model>(points: &[Point<M>]) -> Vec<u8> {
    let mut bytes = vec![0; 2 * points.len() * M::Base::BYTES];
    let slots = bytes.chunks_exact_mut(M::Base::BYTES);
    slots.zip(Point::to_affine(points).as_flattened()).for_each(|(slot, coordinate)| coordinate.write_to(slot));
    bytes
}

/// Reads points of the curve. They may lie outside the group, which the caller checks.
pub fn read_uncompressed<M: Model>(bytes: &[u8]) -> Result<Vec<Point<M>>> {
    if !bytes.len().is_multiple_of(2 * M::Base::BYTES) {
        return Err(invalid(&format!("each takes {} bytes", 2 * M::Base::BYTES)));
    }
    let points = bytes.chunks_exact(2 * M::Base::BYTES).map(|bytes| {
        let (x, y) = bytes.split_at(M::Base::BYTES);
        let (Some(x), Some(y)) = (M::Base::read_from(x), M::Base::read_from(y)) else {
            return Err(invalid("a coordinate is not below the field's modulus"));
        };
        let is_on_curve = bool::from(y.square().equals(&(x.square() * x + M::B)));
        if is_on_curve { Ok(Point::from_affine([x, y])) } else { Err(invalid("it is not on the curve")) }
    });
    points.collect()
}

/// Checks each point by itself: a random combination would miss a part of order 3 a third of the time.
pub fn in_group<M: Model>(points: Vec<Point<M>>) -> Result<Vec<Point<M>>> {
    if M::all_in_group(&points) { Ok(points) } else { Err(outside_the_group()) }
}

pub fn outside_the_group() -> Error {
    invalid("it is outside the group of prime order")
}

pub fn without_identity<M: Model>(points: Vec<Point<M>>) -> Result<Vec<Point<M>>> {
    if points.iter().any(|point| point.is_infinity().into()) { Err(invalid("it is the identity")) } else { Ok(points) }
}
