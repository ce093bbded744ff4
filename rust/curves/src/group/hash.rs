//! Hashing to a group, as in RFC 9380 with `expand_message_xmd` over SHA-256.

use ark_ff::PrimeField;
use sha2::{Digest, Sha256};

use super::{Model, Point};
use crate::field::{Coordinate, Prime};

const SECURITY_BITS: u32 = 128;
const SHA256_BLOCK_BYTES: usize = 64;

/// `expand_message_xmd` (§5.3.1), for a `length` of at most 8,160 bytes.
pub fn expand_message(message: &[u8], domain: &[u8], length: usize) -> Vec<u8> {
    if domain.len() > 255 {
        return expand_message(
            message,
            &Sha256::new_with_prefix(b"H2C-OVERSIZE-DST-").chain_update(domain).finalize(),
            length,
        );
    }
    let finish = |hash: Sha256, index: u8| -> [u8; 32] {
        hash.chain_update([index]).chain_update(domain).chain_update([domain.len() as u8]).finalize().into()
    };
    let start = Sha256::new_with_prefix([0; SHA256_BLOCK_BYTES]).chain_update(message);
    let first = finish(start.chain_update((length as u16).to_be_bytes()), 0);

    let mut block = [0; 32];
    let blocks = (1..=u8::MAX).flat_map(|index| {
        block = finish(Sha256::new_with_prefix(core::array::from_fn::<u8, 32, _>(|i| first[i] ^ block[i])), index);
        block
    });
    blocks.take(length).collect()
}

/// L (§5): the bytes that are reduced to one element of a prime field.
pub fn uniform_bytes<F: PrimeField>() -> usize {
    (F::MODULUS_BIT_SIZE + SECURITY_BITS).div_ceil(8) as usize
}

/// `hash_to_field` (§5.2), with a count of two elements.
fn hash_to_field<F: Coordinate>(message: &[u8], domain: &[u8]) -> Vec<F> {
    let part_bytes = uniform_bytes::<F::BasePrimeField>();
    let element_bytes = part_bytes * F::extension_degree() as usize;
    let element = |bytes: &[u8]| F::from_base_prime_field_elems(bytes.chunks(part_bytes).map(Prime::read_wide));
    expand_message(message, domain, 2 * element_bytes).chunks(element_bytes).filter_map(element).collect()
}

/// `hash_to_curve` (§3) of each message.
pub fn hash_to_curve<M: Model>(messages: &[&[u8]], domain: &[u8]) -> Vec<Point<M>> {
    let elements: Vec<M::Base> = messages.iter().flat_map(|message| hash_to_field(message, domain)).collect();
    let mapped = M::map_to_curve(&elements);
    M::clear_cofactor(mapped.as_chunks().0.iter().map(|[first, second]| first.plus(second)).collect())
}
