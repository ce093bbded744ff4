//! Domain-separated hashing, and randomness stretched from a seed. Both are BLAKE3.

use core::convert::Infallible;

use zeroize::{Zeroize, ZeroizeOnDrop};

/// A 256-bit hash value.
pub type Digest = [u8; 32];

/// H(domain, part, part, …). Each input has its length before it, so that no two lists hash alike.
#[derive(Clone, ZeroizeOnDrop)]
pub struct Hash(blake3::Hasher);

impl Hash {
    /// Starts a hash. Each use has a domain of its own, such as `"abke v1 commitment"`.
    pub fn new(domain: &'static str) -> Self {
        let mut hash = Self(blake3::Hasher::new());
        hash.part(domain.as_bytes());
        hash
    }

    /// Adds one input: its length in four bytes, then its bytes.
    pub fn part(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.update(&(bytes.len() as u32).to_be_bytes()).update(bytes);
        self
    }

    /// Adds a number as an eight-byte input.
    pub fn number(&mut self, value: u64) -> &mut Self {
        self.part(&value.to_be_bytes())
    }

    /// The first `N` bytes of the hash of the inputs so far.
    pub fn finish<const N: usize>(&self) -> [u8; N] {
        let mut output = [0; N];
        let mut reader = self.0.finalize_xof();
        reader.fill(&mut output);
        reader.zeroize();
        output
    }

    /// The hash of the inputs so far, as an endless stream.
    pub fn stream(&self) -> Rng {
        Rng(self.0.finalize_xof())
    }
}

/// A stream of pseudorandom bytes. It is not `Clone`, so that no coins are drawn twice.
#[derive(ZeroizeOnDrop)]
pub struct Rng(blake3::OutputReader);

impl Rng {
    /// Stretches a seed. Outside tests, the seed comes from the platform's generator.
    pub fn from_seed(seed: &[u8]) -> Self {
        Hash::new("abke v1 random").part(seed).stream()
    }

    /// Overwrites `bytes` with the next of the stream.
    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill(bytes);
    }

    /// The next `N` bytes.
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }

    /// A number below `bound`, with a bias under `bound` / 2⁶⁴. For sampling in tests, not for keys.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(u64::from_le_bytes(self.bytes())) * bound as u128) >> 64) as usize
    }
}

impl rand_core::TryRng for Rng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(u32::from_le_bytes(self.bytes()))
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(u64::from_le_bytes(self.bytes()))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.fill(bytes);
        Ok(())
    }
}

impl rand_core::TryCryptoRng for Rng {}
