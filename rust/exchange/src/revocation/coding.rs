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
    let width = low_bits(count);
    let bit = |at: usize| coded.get(at / 8).map(|byte| u32::from(byte >> (7 - at % 8) & 1));
    let (mut ids, mut at, mut high) = (Vec::new(), 0, 0_u32);
    for _ in 0..count {
        while bit(at) == Some(0) {
            (at, high) = (at + 1, high + 1);
        }
        let end = at + 1 + width as usize;
        if end > 8 * coded.len() {
            return Err(damaged("it has fewer ids than it says"));
        }
        // Held just past the range, so that the shifts cannot wrap it back in.
        let mut id = high.min(1 << (ID_BITS as u32 - width));
        for place in at + 1..end {
            id = id << 1 | bit(place).unwrap_or(0);
        }
        ids.push(id);
        at = end;
    }
    if coded.len() != at.div_ceil(8) || (at..8 * coded.len()).any(|place| bit(place) == Some(1)) {
        return Err(damaged("it has more ids than it says"));
    }
    check_order(&ids).map(|()| ids)
}
