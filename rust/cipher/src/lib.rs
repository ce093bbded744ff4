//! ChaCha20-Poly1305, compiled for speed.
//!
//! The library's code is generic, so it is compiled in the crate that calls it. In `exchange`, which is optimised for
//! size, it ran ten times slower, and a challenge can be megabytes long.

use chacha20poly1305::aead::AeadInOut;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit};

/// Encrypts in place and appends the tag. It fails only past 256 GiB.
#[must_use]
pub fn seal(key: &[u8; 32], nonce: &[u8; 12], message: &mut Vec<u8>) -> bool {
    ChaCha20Poly1305::new(key.into()).encrypt_in_place(nonce.into(), &[], message).is_ok()
}

/// Checks and removes the tag, then decrypts in place. It returns whether the message was authentic.
#[must_use]
pub fn open(key: &[u8; 32], nonce: &[u8; 12], message: &mut Vec<u8>) -> bool {
    ChaCha20Poly1305::new(key.into()).decrypt_in_place(nonce.into(), &[], message).is_ok()
}
