//! What the protocols see of a curve.
//!
//! Most of what takes a slice runs four elements at a time, so gather work into as few calls as you can. Slices
//! that go together must be equally long. Every multiplication follows one sequence of operations and memory
//! accesses, whatever its scalar, and is right for every point, the identity included.

use core::fmt::Debug;
use core::ops::{Add, Div, Mul, Neg, Sub};

use abke_wire::{CurveId, Reader, Result, Rng};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroize;

/// Groups G1, G2 and GT of one prime order, with a pairing e: G1 × G2 → GT.
pub trait Curve: Copy + Debug + Eq + 'static {
    /// The curve's name in stored forms.
    const ID: CurveId;

    /// An integer modulo the order.
    type Scalar: Scalar;
    /// The group with the short, fast points.
    type G1: Group<Scalar = Self::Scalar>;
    /// The group on the twist.
    type G2: Group<Scalar = Self::Scalar>;
    /// The target group.
    type Gt: Target<Scalar = Self::Scalar>;
    /// The lines of a G2 point's Miller loop: about 15 KB, worth keeping for a point that is paired again.
    type Prepared: Clone + 'static;
    /// Multiples of some points of G1 that their subgroup check has left: about 600 bytes a point.
    type Combs: Clone + 'static;

    /// Checks each point of the curve for its subgroup, and keeps what [`Self::mul_combs`] needs of that work. A point
    /// outside G1, or the identity, is `MALFORMED`. The points share their inversions, so give a whole slice at once.
    fn combs(points: &[Self::G1]) -> Result<Self::Combs>;

    /// [k·pᵢ, l·pᵢ] for each of the points, for less than one call of [`Group::mul_all`] costs.
    fn mul_combs(combs: &Self::Combs, scalars: &[Self::Scalar; 2]) -> Vec<[Self::G1; 2]>;

    /// Does the half of a pairing that depends on G2 alone. The points must be in the group.
    fn prepare(points: &[Self::G2]) -> Vec<Self::Prepared>;

    /// The memory that one [`Self::Prepared`] holds.
    fn prepared_bytes() -> usize;

    /// ∏ e(pᵢ, qᵢ), with one final exponentiation.
    fn pairing_product(pairs: &[(Self::G1, &Self::Prepared)]) -> Self::Gt;

    /// e(pᵢ, qᵢ) for each pair.
    fn pairings(pairs: &[(Self::G1, &Self::Prepared)]) -> Vec<Self::Gt>;
}

/// An integer modulo the groups' order. Its arithmetic has no branch on its value.
pub trait Scalar:
    Copy
    + Eq
    + From<u64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + ConditionallySelectable
    + ConstantTimeEq
    + Zeroize
    + 'static
{
    /// The scalar 0.
    const ZERO: Self;
    /// The scalar 1.
    const ONE: Self;

    /// The length of a written scalar: the fewest bytes that hold the order.
    const BYTES: usize;

    /// A nonzero scalar: 64 bytes of the stream, big-endian, modulo the order, with 1 in place of 0. An order of over
    /// 384 bits takes 80 bytes.
    fn random(rng: &mut Rng) -> Self;

    /// RFC 9380's `hash_to_field`, with a count of one element.
    fn hash(message: &[u8], domain: &[u8]) -> Self;

    /// 1/x, and 0 for 0.
    fn invert(&self) -> Self;

    /// The scalar as a big-endian integer of [`Self::BYTES`].
    fn to_bytes(&self) -> Vec<u8>;

    /// Refuses any other length, or a value that is not below the order, as `MALFORMED`.
    fn from_bytes(bytes: &[u8]) -> Result<Self>;

    /// [`Self::from_bytes`] of the reader's next [`Self::BYTES`].
    fn read(reader: &mut Reader) -> Result<Self> {
        Self::from_bytes(reader.raw(Self::BYTES)?)
    }
}

/// One of 2¹²⁸ scalars, for batch verification: a + λb with 64-bit a and b, which needs half the doublings.
#[derive(Clone, Copy, Zeroize)]
pub struct Coefficient(pub(crate) [u64; 2]);

impl Coefficient {
    /// A nonzero coefficient.
    pub fn random(rng: &mut Rng) -> Self {
        let [a, b] = [(); 2].map(|()| u64::from_le_bytes(rng.bytes()));
        Self([a | u64::from(a | b == 0), b])
    }
}

/// G1 or G2, written additively. Only the decoders named `on_curve` can yield a point outside the group.
pub trait Group:
    Copy
    + Debug
    + Eq
    + Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<Self::Scalar, Output = Self>
    + ConditionallySelectable
    + ConstantTimeEq
    + Zeroize
    + 'static
{
    /// An integer modulo the order.
    type Scalar: Scalar;
    /// Multiples of one base. It costs about four multiplications to build, and makes each three times cheaper.
    type Table: 'static;
    /// Fewer multiples of one base: 2 KB in G1, all within the value. It costs half a multiplication to build, and
    /// makes each less than half as dear. Unlike tables, the combs of different bases fill the lanes together.
    type Comb: 'static;

    /// The length of a compressed point.
    const BYTES: usize;
    /// The memory that one [`Self::Table`] holds.
    const TABLE_BYTES: usize;
    /// How many multiplications make a slice of work: see [`abke_wire::in_slices`].
    const SLICE: usize;

    /// The neutral element.
    fn identity() -> Self;

    /// The standard generator.
    fn generator() -> Self;

    /// Whether this is the neutral element.
    fn is_identity(&self) -> bool;

    /// Σ pᵢ.
    fn sum(points: &[Self]) -> Self;

    /// kᵢ·pᵢ for each i.
    fn mul_each(points: &[Self], scalars: &[Self::Scalar]) -> Vec<Self>;

    /// k·pᵢ for each i.
    fn mul_all(points: &[Self], scalar: &Self::Scalar) -> Vec<Self>;

    /// Σ kᵢ·pᵢ, on one chain of doublings.
    fn combine(points: &[Self], scalars: &[Self::Scalar]) -> Self;

    /// Σ cᵢ·pᵢ for each row, on one chain of doublings a row. It suits many short rows.
    fn combine_rows(rows: &[Vec<(Self, Coefficient)>]) -> Vec<Self>;

    /// Σ cᵢ·pᵢ, on one chain of doublings.
    fn combine_short(points: &[Self], coefficients: &[Coefficient]) -> Self;

    /// A table for this base, which must be in the group.
    fn table(&self) -> Self::Table;

    /// kᵢ·base for each i.
    fn mul_table(base: &Self::Table, scalars: &[Self::Scalar]) -> Vec<Self>;

    /// kᵢ·bases[bᵢ] for each i, without showing which base was taken.
    fn mul_either(bases: [&Self::Table; 2], bits: &[Choice], scalars: &[Self::Scalar]) -> Vec<Self>;

    /// A comb for each of these bases, which must be in the group.
    fn comb_each(bases: &[Self]) -> Vec<Self::Comb>;

    /// kᵢ·baseᵢ for each i.
    fn mul_combed(bases: &[&Self::Comb], scalars: &[Self::Scalar]) -> Vec<Self>;

    /// RFC 9380's `hash_to_curve` of each message. Its time depends on the messages.
    fn hash(messages: &[&[u8]], domain: &[u8]) -> Vec<Self>;

    /// The compressed points, joined. Each call costs a field inversion.
    fn encode(points: &[Self]) -> Vec<u8>;

    /// Reads joined points. Each must be canonical, on the curve and in the group, or the call is `MALFORMED`.
    fn decode_with_identity(bytes: &[u8]) -> Result<Vec<Self>>;

    /// [`Self::decode_with_identity`], refusing the identity too, as every key and message must.
    fn decode(bytes: &[u8]) -> Result<Vec<Self>>;

    /// [`Self::decode`] **without the subgroup check**, for points that were checked before or will be recomputed.
    fn decode_on_curve(bytes: &[u8]) -> Result<Vec<Self>>;

    /// x and y of each point, joined. That doubles its length, and saves its reader a square root.
    fn encode_uncompressed(points: &[Self]) -> Vec<u8>;

    /// [`Self::decode`] for [`Self::encode_uncompressed`].
    fn decode_uncompressed(bytes: &[u8]) -> Result<Vec<Self>>;

    /// [`Self::decode_uncompressed`] **without the subgroup check**, for points that go to [`Curve::combs`] next.
    fn decode_uncompressed_on_curve(bytes: &[u8]) -> Result<Vec<Self>>;
}

/// GT, written multiplicatively.
pub trait Target:
    Copy
    + Debug
    + Eq
    + Mul<Output = Self>
    + Div<Output = Self>
    + ConditionallySelectable
    + ConstantTimeEq
    + Zeroize
    + 'static
{
    /// An integer modulo the order.
    type Scalar: Scalar;
    /// Powers of one base. To build it is nearly half the work of [`Self::pow`].
    type Comb: 'static;

    /// The length of an element after torus compression.
    const BYTES: usize;
    /// The memory that one [`Self::Comb`] holds.
    const COMB_BYTES: usize;

    /// The neutral element.
    fn one() -> Self;

    /// This to a secret power.
    fn pow(&self, exponent: &Self::Scalar) -> Self;

    /// A comb for this base.
    fn comb(&self) -> Self::Comb;

    /// The comb's base to a secret power.
    fn pow_combed(base: &Self::Comb, exponent: &Self::Scalar) -> Self;

    /// The compressed form. 1 is all zeros.
    fn encode(&self) -> Vec<u8>;

    /// Refuses, as `MALFORMED`, anything but the canonical form of an element of the group other than 1.
    fn decode(bytes: &[u8]) -> Result<Self>;

    /// [`Self::decode`] and then [`Self::comb`], on one chain of squarings.
    fn decode_with_comb(bytes: &[u8]) -> Result<(Self, Self::Comb)>;
}
