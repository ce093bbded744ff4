//! Ciphertext-policy attribute-based encryption, with outsourced decryption.
