//! The hybrid key agreement: X25519 and ML-KEM-768, so that an eavesdropper has to break both.

use abke_wire::{Code, Reader, Result, Rng};
use ml_kem::{Decapsulate, DecapsulationKey768, EncapsulationKey768, KeyExport};
use x25519_dalek::{PublicKey, StaticSecret};
use zeroize::Zeroizing;

use super::Version;
use super::conversation::{Conversation, Role};

const KEM_KEY_BYTES: usize = 1184;
const KEM_CIPHERTEXT_BYTES: usize = 1088;

/// version ‖ X25519 share ‖ ML-KEM key.
pub const HELLO_BYTES: usize = 1 + 32 + KEM_KEY_BYTES;
/// X25519 share ‖ ML-KEM ciphertext, which an offer starts with.
pub(super) const SERVER_SHARE_BYTES: usize = 32 + KEM_CIPHERTEXT_BYTES;

/// The client's half, until the server's arrives.
pub(super) struct ClientShare {
    exponent: StaticSecret,
    kem: Box<DecapsulationKey768>,
    /// The hello, after its version.
    public: Vec<u8>,
}

/// ML-KEM secret ‖ X25519 secret.
fn combine(kem_secret: &[u8], exponent: &StaticSecret, share: [u8; 32]) -> Result<Zeroizing<Vec<u8>>> {
    let agreed = exponent.diffie_hellman(&PublicKey::from(share));
    if !agreed.was_contributory() {
        return Err(Code::PeerMisbehaved.error("The other side's X25519 share has a small order"));
    }
    Ok(Zeroizing::new([kem_secret, agreed.as_bytes()].concat()))
}

impl ClientShare {
    pub(super) fn new(rng: &mut Rng) -> Self {
        let exponent = StaticSecret::from(rng.bytes::<32>());
        let kem = Box::new(DecapsulationKey768::from_seed(rng.bytes::<64>().into()));
        let share = PublicKey::from(&exponent);
        let public = [&share.as_bytes()[..], &kem.encapsulation_key().to_bytes()].concat();
        Self { exponent, kem, public }
    }

    pub(super) fn hello(&self, version: Version) -> Vec<u8> {
        [&[version as u8], &self.public[..]].concat()
    }

    /// Reads the server's share from the start of an offer.
    pub(super) fn agree(self, version: Version, offer: &mut Reader) -> Result<Conversation> {
        let server_share = offer.clone().raw(SERVER_SHARE_BYTES)?;
        let (share, ciphertext) = (offer.array()?, offer.array::<KEM_CIPHERTEXT_BYTES>()?);
        let secret = combine(&self.kem.decapsulate(&ciphertext.into()), &self.exponent, share)?;
        Ok(Conversation::new(version, Role::Client, &secret, &self.hello(version), server_share))
    }
}

/// Answers a hello with the server's share.
pub(super) fn answer_hello(version: Version, hello: &[u8], rng: &mut Rng) -> Result<(Conversation, Vec<u8>)> {
    let mut reader = Reader::new(hello, "hello");
    match reader.u8()? {
        said if said == version as u8 => {}
        0 => return Err(reader.malformed("its version is 0")),
        other => {
            let agreed = version as u8;
            let message = format!("The client's hello has version {other}, on a connection for version {agreed}");
            return Err(Code::UnsupportedVersion.error(message));
        }
    }
    let (client_share, kem_key) = (reader.array()?, reader.array::<KEM_KEY_BYTES>()?);
    let kem_key = EncapsulationKey768::new(&kem_key.into()).map_err(|_| reader.malformed("its KEM key is invalid"))?;
    reader.finish()?;

    let exponent = StaticSecret::from(rng.bytes::<32>());
    let (ciphertext, kem_secret) = kem_key.encapsulate_deterministic(&rng.bytes::<32>().into());
    let secret = combine(&kem_secret, &exponent, client_share)?;
    let share = [&PublicKey::from(&exponent).as_bytes()[..], &ciphertext].concat();
    Ok((Conversation::new(version, Role::Server, &secret, hello, &share), share))
}
