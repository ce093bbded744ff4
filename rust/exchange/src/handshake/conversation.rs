//! The encrypted messages that follow the key shares, their transcript, and the key schedule.

use abke_wire::{Code, Digest, Hash, Result};
use hkdf::Hkdf;
use sha2::Sha256;
use zeroize::{ZeroizeOnDrop, Zeroizing};

use super::Version;

/// The names of a version's transcript and keys. Each pair is the client's, then the server's.
struct Domains {
    transcript: &'static str,
    handshake: [&'static str; 2],
    session: [&'static str; 2],
    exporter: &'static str,
}

const fn domains(version: Version) -> Domains {
    match version {
        Version::V1 => Domains {
            transcript: "abke v1 transcript",
            handshake: ["abke v1 client handshake", "abke v1 server handshake"],
            session: ["abke v1 client session", "abke v1 server session"],
            exporter: "abke v1 exporter secret",
        },
        Version::V2 => Domains {
            transcript: "abke v2 transcript",
            handshake: ["abke v2 client handshake", "abke v2 server handshake"],
            session: ["abke v2 client session", "abke v2 server session"],
            exporter: "abke v2 exporter secret",
        },
    }
}

/// The first byte of a message's plaintext.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Offer = 1,
    Key = 2,
    Decline = 3,
    Challenge = 4,
    Commit = 5,
    Open = 6,
    Reveal = 7,
    Accept = 8,
    Finish = 9,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Client,
    Server,
}

/// What a login leaves each side with. One side's `send` is the other's `receive`.
#[derive(ZeroizeOnDrop)]
pub struct SessionSecrets {
    /// For records to the other side.
    pub send: [u8; 32],
    /// For records from the other side.
    pub receive: [u8; 32],
    /// For keys that the application asks for.
    pub exporter: [u8; 32],
    /// What the client is called, if the offer asked. It comes only with the secrets, since any client can show
    /// another and fail no sooner than at its last message.
    pub pseudonym: Option<Digest>,
}

/// The length, as it is sent, of a message with a body of this length: the step and the tag come on top.
pub(super) const fn sealed_length(body: usize) -> usize {
    1 + body + 16
}

/// One direction's key, and how many messages it has protected.
#[cfg_attr(any(test, feature = "fuzzing"), derive(Clone))]
#[derive(Default)]
struct Direction {
    key: Zeroizing<[u8; 32]>,
    count: u8,
}

impl Direction {
    /// A handshake has four messages each way at most, so the count cannot wrap.
    fn next_nonce(&mut self) -> [u8; 12] {
        let mut nonce = [0; 12];
        nonce[11] = self.count;
        self.count += 1;
        nonce
    }
}

#[cfg_attr(any(test, feature = "fuzzing"), derive(Clone))]
pub(super) struct Conversation {
    pub(super) version: Version,
    /// What the key message has claimed.
    pub(super) pseudonym: Option<Digest>,
    role: Role,
    secret: Zeroizing<Vec<u8>>,
    transcript: Box<Hash>,
    sending: Direction,
    receiving: Direction,
}

impl Conversation {
    pub(super) fn new(version: Version, role: Role, secret: &[u8], hello: &[u8], server_share: &[u8]) -> Self {
        let mut transcript = Box::new(Hash::new(domains(version).transcript));
        transcript.part(hello).part(server_share);
        let (sending, receiving) = Default::default();
        let mut this = Self {
            version,
            pseudonym: None,
            role,
            secret: Zeroizing::new(secret.to_vec()),
            transcript,
            sending,
            receiving,
        };
        [*this.sending.key, *this.receiving.key] = this.key_pair(domains(version).handshake);
        this
    }

    /// A hash of every message so far, as plaintext.
    pub(super) fn transcript(&self) -> Digest {
        self.transcript.finish()
    }

    /// HKDF-SHA-256 of the agreed secret, with the transcript as its salt.
    fn derive(&self, purpose: &str) -> [u8; 32] {
        let mut key = [0; 32];
        let expanded = Hkdf::<Sha256>::new(Some(&self.transcript()), &self.secret).expand(purpose.as_bytes(), &mut key);
        debug_assert!(expanded.is_ok(), "HKDF refuses only outputs of more than 255 blocks");
        key
    }

    /// This side's key, then the other's.
    fn key_pair(&self, [client, server]: [&str; 2]) -> [[u8; 32]; 2] {
        if self.role == Role::Client { [client, server] } else { [server, client] }.map(|purpose| self.derive(purpose))
    }

    pub(super) fn seal(&mut self, step: Step, body: &[u8]) -> Result<Vec<u8>> {
        let mut message = Vec::with_capacity(sealed_length(body.len()));
        message.push(step as u8);
        message.extend_from_slice(body);
        self.transcript.part(&message);
        let nonce = self.sending.next_nonce();
        let is_sealed = abke_cipher::seal(&self.sending.key, &nonce, &mut message);
        is_sealed.then_some(message).ok_or_else(|| Code::Internal.error("A message is too long to encrypt"))
    }

    /// The body of a message of the `expected` step. Where a key is expected, a decline is `DECLINED`.
    pub(super) fn open(&mut self, expected: Step, message: &[u8]) -> Result<Vec<u8>> {
        let mut plaintext = message.to_vec();
        let nonce = self.receiving.next_nonce();
        if !abke_cipher::open(&self.receiving.key, &nonce, &mut plaintext) {
            return Err(Code::PeerMisbehaved.error("A handshake message was changed, repeated or out of order"));
        }
        self.transcript.part(&plaintext);
        if expected == Step::Key && plaintext == [Step::Decline as u8] {
            return Err(Code::Declined.error("The visitor declined to log in"));
        }
        if plaintext.first() != Some(&(expected as u8)) {
            return Err(Code::PeerMisbehaved.error("The other side sent the wrong step of the handshake"));
        }
        plaintext.remove(0);
        Ok(plaintext)
    }

    /// [`Self::open`] for a body of exactly `N` bytes.
    pub(super) fn open_array<const N: usize>(&mut self, expected: Step, message: &[u8]) -> Result<[u8; N]> {
        let body = self.open(expected, message)?;
        body.try_into().map_err(|_| Code::PeerMisbehaved.error("A handshake message has the wrong length"))
    }

    /// What `accept` carries. Call it after `reveal`.
    pub(super) fn confirmation(&self) -> [u8; 32] {
        self.derive("abke v1 confirmation")
    }

    /// The session's secrets. Call it after the last message, so that they depend on the whole transcript.
    pub(super) fn into_secrets(self) -> SessionSecrets {
        let [send, receive] = self.key_pair(domains(self.version).session);
        SessionSecrets {
            send,
            receive,
            exporter: self.derive(domains(self.version).exporter),
            pseudonym: self.pseudonym,
        }
    }
}
