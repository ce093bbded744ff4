//! The curve's batch calls, in slices.

use std::collections::BTreeSet;

use abke_curves::{Curve, Group};
use abke_wire::{Reader, Result, in_slices, try_in_slices};
use subtle::Choice;

/// Where points come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Anywhere: each is checked for its subgroup.
    Untrusted,
    /// Bytes that this program has made or fully checked before.
    Checked,
}

impl Origin {
    pub(crate) fn decode<G: Group>(self, bytes: &[u8]) -> Result<Vec<G>> {
        match self {
            Self::Untrusted => G::decode(bytes),
            Self::Checked => G::decode_on_curve(bytes),
        }
    }
}

/// `count` points, none of them the identity.
pub(crate) async fn read_points<G: Group>(reader: &mut Reader<'_>, count: usize, origin: Origin) -> Result<Vec<G>> {
    let bytes = reader.items(count, G::BYTES)?;
    try_in_slices(count, G::SLICE, |range| origin.decode(&bytes[range.start * G::BYTES..range.end * G::BYTES])).await
}

/// Checks each point for its subgroup, and keeps that work for multiplying it. One item holds a slice of the points.
pub(crate) async fn combs<C: Curve>(points: &[C::G1]) -> Result<Vec<C::Combs>> {
    try_in_slices(points.len(), C::G1::SLICE, |range| Ok(vec![C::combs(&points[range])?])).await
}

/// k·pᵢ for each i.
pub(crate) async fn mul_all<G: Group>(points: &[G], scalar: &G::Scalar) -> Vec<G> {
    in_slices(points.len(), G::SLICE, |range| G::mul_all(&points[range], scalar)).await
}

/// kᵢ·pᵢ for each i.
pub(crate) async fn mul_each<G: Group>(points: &[G], scalars: &[G::Scalar]) -> Vec<G> {
    in_slices(points.len(), G::SLICE, |range| G::mul_each(&points[range.clone()], &scalars[range])).await
}

/// Two bases, for multiples of the one or the other by a secret bit.
pub(crate) enum Bases<G: Group> {
    Plain([G; 2]),
    Tabled([G::Table; 2]),
}

impl<G: Group> Bases<G> {
    /// Two tables cost seven multiplications, and save two thirds of each later one.
    const USES_WORTH_TABLES: usize = 12;

    /// Bases that will be multiplied about `uses` times in all.
    pub(crate) fn new(bases: [G; 2], uses: usize) -> Self {
        if uses < Self::USES_WORTH_TABLES { Self::Plain(bases) } else { Self::Tabled(bases.map(|base| base.table())) }
    }

    /// kᵢ·bases[bᵢ] for each i, with the same work for either bit.
    pub(crate) async fn mul(&self, bits: &[Choice], scalars: &[G::Scalar]) -> Vec<G> {
        match self {
            Self::Plain([zero, one]) => {
                let chosen: Vec<_> = bits.iter().map(|&bit| G::conditional_select(zero, one, bit)).collect();
                mul_each(&chosen, scalars).await
            }
            Self::Tabled([zero, one]) => {
                in_slices(bits.len(), 4 * G::SLICE, |range| {
                    G::mul_either([zero, one], &bits[range.clone()], &scalars[range])
                })
                .await
            }
        }
    }
}

/// Whether no two of these public points are equal.
pub(crate) fn are_distinct<G: Group>(points: &[G]) -> bool {
    G::encode(points).chunks(G::BYTES).collect::<BTreeSet<_>>().len() == points.len()
}

/// Whether two lists are equal, without showing where they differ.
pub(crate) fn all_equal<T: subtle::ConstantTimeEq>(left: &[T], right: &[T]) -> bool {
    subtle::ConstantTimeEq::ct_eq(left, right).into()
}

/// [`all_equal`] for megabytes. It makes one [`Choice`] in all, where that makes one for each byte.
pub(crate) fn all_bytes_equal(left: &[u8], right: &[u8]) -> bool {
    let ((left_words, left_rest), (right_words, right_rest)) = (left.as_chunks(), right.as_chunks());
    let mut difference = 0;
    for (left, right) in left_words.iter().zip(right_words) {
        difference |= u64::from_le_bytes(*left) ^ u64::from_le_bytes(*right);
    }
    (left.len() == right.len()) & all_equal(&[difference], &[0]) & all_equal(left_rest, right_rest)
}

#[test]
fn a_change_to_any_byte_or_to_the_length_is_seen() {
    let bytes: Vec<u8> = (0..21).collect();
    assert!(all_bytes_equal(&bytes, &bytes));
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 0x80;
        assert!(!all_bytes_equal(&bytes, &changed) && !all_bytes_equal(&bytes, &bytes[..at]));
    }
    assert!(!all_bytes_equal(&[0; 8], &[0; 16]));
}
