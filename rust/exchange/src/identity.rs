//! A server's long-term Ed25519 key, which signs each offer for the clients that pin it.

use abke_wire::{CurveId, Digest, Kind, Placement, Result, Rng, SchemeId, Suite, open_stored, seal_stored};
use ed25519_dalek::{Signer, SigningKey, VerifyingKey};

/// Every preamble names a pairing curve. These keys work with either, and always name the first.
const SUITE: Suite = Suite { curve: CurveId::Bls12_381, scheme: SchemeId::Ed25519, placement: Placement::Only };

pub(crate) type Signature = [u8; 64];

fn read_key_bytes(stored: &[u8], kind: Kind) -> Result<[u8; 32]> {
    let (suite, mut reader) = open_stored(stored, kind)?;
    if suite != SUITE {
        return Err(reader.malformed("it is not an Ed25519 key"));
    }
    let bytes = reader.array()?;
    reader.finish().map(|()| bytes)
}

/// The secret half.
pub struct ServerIdentity(SigningKey);

impl ServerIdentity {
    /// A new key.
    pub fn create(rng: &mut Rng) -> Self {
        Self(SigningKey::from_bytes(&rng.bytes()))
    }

    /// Reads [`Self::to_stored`].
    pub fn from_stored(stored: &[u8]) -> Result<Self> {
        Ok(Self(SigningKey::from_bytes(&read_key_bytes(stored, Kind::ServerIdentity)?)))
    }

    /// The stored form.
    pub fn to_stored(&self) -> Vec<u8> {
        seal_stored(Kind::ServerIdentity, SUITE, |writer| {
            writer.raw(self.0.as_bytes());
        })
    }

    /// What clients pin.
    pub fn public_key(&self) -> ServerKey {
        ServerKey(self.0.verifying_key())
    }

    pub(crate) fn sign(&self, digest: &Digest) -> Signature {
        self.0.sign(digest).to_bytes()
    }
}

/// The public half.
#[derive(Clone)]
pub struct ServerKey(VerifyingKey);

impl ServerKey {
    /// Reads [`Self::to_stored`].
    pub fn from_stored(stored: &[u8]) -> Result<Self> {
        match VerifyingKey::from_bytes(&read_key_bytes(stored, Kind::ServerKey)?) {
            Ok(key) if !key.is_weak() => Ok(Self(key)),
            _ => Err(abke_wire::Code::Malformed.error("The ServerKey is damaged: it is not a usable Ed25519 key")),
        }
    }

    /// The stored form.
    pub fn to_stored(&self) -> Vec<u8> {
        seal_stored(Kind::ServerKey, SUITE, |writer| {
            writer.raw(self.0.as_bytes());
        })
    }

    pub(crate) fn has_signed(&self, digest: &Digest, signature: &Signature) -> bool {
        self.0.verify_strict(digest, &ed25519_dalek::Signature::from_bytes(signature)).is_ok()
    }
}
