//! H(label, i): the first 16 bytes of keyed BLAKE3 over the label and i as four little-endian bytes.
//!
//! That is one compression, which the `blake3` crate cannot batch. This runs four in SIMD lanes.

use wide::u32x4;

use crate::Label;

pub const KEY_BYTES: usize = 32;

const IV: [u32; 4] = [0x6a09_e667, 0xbb67_ae85, 0x3c6e_f372, 0xa54f_f53a];
const PERMUTATION: [usize; 16] = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8];
const MESSAGE_BYTES: u32 = 20;
/// `CHUNK_START | CHUNK_END | ROOT | KEYED_HASH`.
const FLAGS: u32 = 0b1_1011;

type Words = [u32x4; 16];

pub struct GateHash {
    start: Words,
}

impl GateHash {
    pub fn new(key: &[u8; KEY_BYTES]) -> Self {
        let key_words = key.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
        let mut words = key_words.chain(IV).chain([0, 0, MESSAGE_BYTES, FLAGS]);
        Self { start: core::array::from_fn(|_| u32x4::splat(words.next().unwrap_or(0))) }
    }

    #[inline(never)]
    pub fn four(&self, inputs: [(Label, u32); 4]) -> [Label; 4] {
        let mut message = [u32x4::splat(0); 16];
        for (index, word) in message[..4].iter_mut().enumerate() {
            *word = inputs.map(|(label, _)| label.word(index)).into();
        }
        message[4] = inputs.map(|(_, gate)| gate).into();

        // Written out, so that the compiler sees which message words are zero.
        let mut state = self.start;
        round(&mut state, &mut message);
        round(&mut state, &mut message);
        round(&mut state, &mut message);
        round(&mut state, &mut message);
        round(&mut state, &mut message);
        round(&mut state, &mut message);
        round(&mut state, &mut message);

        let words = [0, 1, 2, 3].map(|index| (state[index] ^ state[index + 8]).to_array());
        [0, 1, 2, 3].map(|lane| Label::from_words(words.map(|word| word[lane])))
    }
}

#[inline(always)]
fn round(state: &mut Words, message: &mut Words) {
    mix(state, [0, 4, 8, 12], message[0], message[1]);
    mix(state, [1, 5, 9, 13], message[2], message[3]);
    mix(state, [2, 6, 10, 14], message[4], message[5]);
    mix(state, [3, 7, 11, 15], message[6], message[7]);
    mix(state, [0, 5, 10, 15], message[8], message[9]);
    mix(state, [1, 6, 11, 12], message[10], message[11]);
    mix(state, [2, 7, 8, 13], message[12], message[13]);
    mix(state, [3, 4, 9, 14], message[14], message[15]);
    let unpermuted = *message;
    for (word, source) in message.iter_mut().zip(PERMUTATION) {
        *word = unpermuted[source];
    }
}

/// BLAKE3's G.
#[inline(always)]
fn mix(state: &mut Words, [a, b, c, d]: [usize; 4], x: u32x4, y: u32x4) {
    let rotate = |word: u32x4, bits: u32| (word >> bits) | (word << (32 - bits));
    for (word, first, second) in [(x, 16, 12), (y, 8, 7)] {
        state[a] = state[a] + state[b] + word;
        state[d] = rotate(state[d] ^ state[a], first);
        state[c] += state[d];
        state[b] = rotate(state[b] ^ state[c], second);
    }
}
