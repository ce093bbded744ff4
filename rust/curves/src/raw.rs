//! Elements as they lie in memory, for a caller that keeps them between calls.

use ark_ff::Field;

use crate::field::Prime;
use crate::group::{Model, Point};
use crate::pairing::target::Gt;
use crate::pairing::{Engine, Fq12};

/// A copy of an element's words, which costs no arithmetic to write or to read. It is no format: equal points have
/// many copies, and a copy of k·P says something about k that the point does not.
pub trait Raw: Sized {
    /// The copy. All those of one group have one length.
    fn to_raw(&self) -> Vec<u8>;

    /// Reads a copy **with no check** but of its length, so the bytes must never have been in a stranger's hands.
    fn from_raw(bytes: &[u8]) -> Option<Self>;
}

fn write<F: Field<BasePrimeField: Prime>>(elements: &[F]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size_of_val(elements));
    for part in elements.iter().flat_map(Field::to_base_prime_field_elements) {
        part.words().iter().for_each(|word| bytes.extend_from_slice(&word.to_le_bytes()));
    }
    bytes
}

fn read<F: Field<BasePrimeField: Prime>, const COUNT: usize>(bytes: &[u8]) -> Option<[F; COUNT]> {
    let part_bytes = <F::BasePrimeField as Prime>::BYTES;
    let element_bytes = part_bytes * F::extension_degree() as usize;
    if bytes.len() != COUNT * element_bytes {
        return None;
    }
    let part = |bytes: &[u8]| {
        Prime::from_words(|words| {
            words.iter_mut().zip(bytes.as_chunks().0).for_each(|(word, bytes)| *word = u64::from_le_bytes(*bytes));
        })
    };
    let element = |bytes: &[u8]| F::from_base_prime_field_elems(bytes.chunks(part_bytes).map(part));
    bytes.chunks(element_bytes).filter_map(element).collect::<Vec<_>>().try_into().ok()
}

impl<M: Model> Raw for Point<M> {
    fn to_raw(&self) -> Vec<u8> {
        write(&[self.x, self.y, self.z])
    }

    fn from_raw(bytes: &[u8]) -> Option<Self> {
        read(bytes).map(|[x, y, z]| Self::new(x, y, z))
    }
}

impl<E: Engine> Raw for Gt<E> {
    fn to_raw(&self) -> Vec<u8> {
        write(&[self.0])
    }

    fn from_raw(bytes: &[u8]) -> Option<Self> {
        read::<Fq12<E>, 1>(bytes).map(|[value]| Self(value))
    }
}
