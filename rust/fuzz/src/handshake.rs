//! One side of a login, played against a recording of the other, in which one message is replaced inside the encryption.
//!
//! The first byte of the input picks the scheme, the version and the message, and the rest replaces it. Both sides are
//! seeded, so the recording fits, and the meddler can repeat their key agreement. It does that with abke-exchange's own
//! source, which is private there.

#[path = "../../exchange/src/handshake/agreement.rs"]
#[allow(dead_code)]
mod agreement;
#[path = "../../exchange/src/handshake/conversation.rs"]
#[allow(dead_code)]
mod conversation;
mod parties;

use abke_curves::{Bls12_381, Bn254};
use abke_exchange::ase::{Elh, Ibe};
use abke_exchange::handshake::Version;
use abke_wire::{Reader, block_on};

use self::agreement::{ClientShare, SERVER_SHARE_BYTES};
use self::conversation::{Conversation, Step};
use self::parties::{Parties, Site};
use crate::{accepted, rng};

/// The side that is under test.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Client,
    Server,
}

/// An honest login. The client's messages have the even places.
struct Recording {
    parties: Box<dyn Parties>,
    version: Version,
    messages: Vec<Vec<u8>>,
    /// What each message after the hello has inside its encryption.
    bodies: Vec<Vec<u8>>,
}

/// A message of a recording: its body, or with `whole`, all of it as it is sent.
struct Target<'a> {
    recording: &'a Recording,
    place: usize,
    whole: bool,
}

thread_local! {
    static RECORDINGS: Vec<Recording> = Version::ALL.into_iter().flat_map(|version| [
        Recording::new(Box::new(block_on(Site::<Elh<Bls12_381>>::new(version))), version),
        Recording::new(Box::new(block_on(Site::<Ibe<Bn254>>::new(version))), version),
    ]).collect();
}

pub fn seeds(side: Side) -> Vec<Vec<u8>> {
    RECORDINGS.with(|recordings| {
        let seed = |(choice, target): (usize, Target)| [&[choice as u8], target.original()].concat();
        targets(recordings, side).into_iter().enumerate().map(seed).collect()
    })
}

pub fn run(side: Side, input: &[u8]) {
    let Some((&choice, replacement)) = input.split_first() else { return };
    RECORDINGS.with(|recordings| {
        let targets = targets(recordings, side);
        let target = &targets[usize::from(choice) % targets.len()];
        let Recording { parties, messages, .. } = target.recording;
        let mut messages = messages.clone();
        messages[target.place] = target.message(replacement);
        assert_eq!(accepted(parties.replay(side, &messages)).is_some(), replacement == target.original());
    });
}

fn targets(recordings: &[Recording], side: Side) -> Vec<Target<'_>> {
    let first = usize::from(side == Side::Client);
    let mut targets = Vec::new();
    for recording in recordings {
        let sealed = (first..recording.messages.len()).step_by(2).filter(|&place| place > 0);
        targets.push(Target { recording, place: first, whole: true });
        targets.extend(sealed.map(|place| Target { recording, place, whole: false }));
    }
    targets
}

fn step(version: Version, place: usize) -> Step {
    match (version, place) {
        (Version::V2, 4) => Step::Finish,
        _ => [Step::Offer, Step::Key, Step::Challenge, Step::Commit, Step::Open, Step::Reveal, Step::Accept][place - 1],
    }
}

/// The conversation of the side that sends the message at `place`, as it is before any message is sealed.
fn sender(version: Version, messages: &[Vec<u8>], place: usize) -> Conversation {
    match place % 2 {
        0 => ClientShare::new(&mut rng("client")).agree(version, &mut Reader::new(&messages[1], "offer")).unwrap(),
        _ => agreement::answer_hello(version, &messages[0], &mut rng("server")).unwrap().0,
    }
}

/// How much of the message at `place` comes before its ciphertext.
fn clear_bytes(place: usize) -> usize {
    if place == 1 { SERVER_SHARE_BYTES } else { 0 }
}

impl Recording {
    fn new(parties: Box<dyn Parties>, version: Version) -> Self {
        let messages = parties.record().unwrap();
        let mut receivers = [1, 0].map(|place| sender(version, &messages, place));
        let mut open =
            |place: usize| receivers[place % 2].open(step(version, place), &messages[place][clear_bytes(place)..]);
        let bodies = (1..messages.len()).map(|place| open(place).unwrap()).collect();
        Self { parties, version, messages, bodies }
    }
}

impl Target<'_> {
    fn original(&self) -> &[u8] {
        if self.whole { &self.recording.messages[self.place] } else { &self.recording.bodies[self.place - 1] }
    }

    fn message(&self, replacement: &[u8]) -> Vec<u8> {
        if self.whole {
            return replacement.to_vec();
        }
        let (Recording { version, messages, .. }, place) = (self.recording, self.place);
        let mut sender = sender(*version, messages, place);
        // A nonce counts the sender's earlier messages, whatever they held.
        for _ in 0..(place - 1) / 2 {
            sender.seal(Step::Offer, &[]).unwrap();
        }
        [&messages[place][..clear_bytes(place)], &sender.seal(step(*version, place), replacement).unwrap()].concat()
    }
}
