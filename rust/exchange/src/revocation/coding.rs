//! Ascending ids in Elias and Fano's code, which takes about 2 + log₂(2²⁴/n) bits for each of n.
//!
//! For each id: a 0 for each step that its high part has risen, a 1, and then its low bits. Bits fill each byte from
//! the top, and zeros fill the last.

use abke_wire::{Code, Error, Result};

use super::ID_BITS;

/// How many bits of each id are written as they are.
fn low_bits(count: usize) -> u32 {
    ((1 << ID_BITS) / count.clamp(1, 1 << ID_BITS)).ilog2()
}

/// An id that came twice would cancel itself in the circuit's XOR, and its holder would pass.
fn check_order(ids: &[u32]) -> Result<()> {
    if ids.is_sorted_by(|a, b| a < b) && ids.last().is_none_or(|last| last >> ID_BITS == 0) {
        return Ok(());
    }
    Err(damaged("its ids do not ascend strictly, or pass 24 bits"))
}

fn damaged(cause: &str) -> Error {
    Code::Malformed.error(format!("The RevocationList is damaged: {cause}"))
}

/// The code of strictly ascending ids.
pub(crate) fn encode(ids: &[u32]) -> Result<Vec<u8>> {
    check_order(ids).map(|()| encode_unchecked(ids))
}

/// The code of ids whose high parts never fall.
pub(crate) fn encode_unchecked(ids: &[u32]) -> Vec<u8> {
    let width = low_bits(ids.len());
    let (mut coded, mut at, mut high) = (Vec::new(), 0, 0);
    for &id in ids {
        at += ((id >> width) - high) as usize;
        high = id >> width;
        let marked = id | 1 << width;
        coded.resize((at + width as usize) / 8 + 1, 0);
        for place in (0..=width).rev() {
            coded[at / 8] |= ((marked >> place & 1) as u8) << (7 - at % 8);
            at += 1;
        }
    }
    coded
}

/// Reads all `count` ids. Each list has one code, and any other bytes are refused.
pub(crate) fn decode(coded: &[u8], count: usize) -> Result<Vec<u32>> {
    let (width, length, padded) = (low_bits(count), 8 * coded.len(), [coded, &[0; 8]].concat());
    // The 32 bits from a place on, with zeros past the end.
    let window = |at: usize| {
        let word = padded.get(at / 8..).and_then(<[u8]>::first_chunk).map_or(0, |&bytes| u64::from_be_bytes(bytes));
        (word << (at % 8) >> 32) as u32
    };
    let (mut ids, mut at, mut high) = (Vec::with_capacity(count.min(length)), 0, 0_u32);
    while ids.len() < count && at < length {
        let zeros = window(at).leading_zeros();
        (at, high) = (at + zeros as usize, high + zeros);
        if zeros < u32::BITS {
            // Held just past the range, so that the shift cannot wrap it back in.
            ids.push(high.min(1 << (ID_BITS as u32 - width)) << width | (window(at) >> (31 - width) ^ 1 << width));
            at += 1 + width as usize;
        }
    }
    if ids.len() < count || at > length {
        return Err(damaged("it has fewer ids than it says"));
    }
    if length - at >= 8 || window(at) != 0 {
        return Err(damaged("it has more ids than it says"));
    }
    check_order(&ids).map(|()| ids)
}
