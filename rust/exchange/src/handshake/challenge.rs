//! The challenge, which is a function of the server's seed. The server builds it, and the client builds it again.
//!
//! `each key's ASE header ‖ for each group: (32 bytes of encrypted labels for each input ‖ the garbled circuit)`
//!
//! In version 2 the sealed seed follows.

use abke_garble::{Garbling, Label};
use abke_wire::{Digest, Hash, Reader, Result, Rng};
use zeroize::Zeroizing;

use super::Version;
use crate::Program;
use crate::ase::{Ase, Encapsulation, Key, Pads, SealedLabels, Shared};

pub(super) type Seed = [u8; 32];

/// A program's circuits, garbled from a seed. It depends on no client, so it can be made ahead. It is not `Clone`:
/// a login opens its seed.
pub struct Garbled {
    pub(super) program: Digest,
    pub(super) seed: Zeroizing<Seed>,
    pub(super) groups: Vec<Garbling>,
}

impl Garbled {
    /// Garbles from a fresh seed.
    pub async fn new(program: &Program, rng: &mut Rng) -> Self {
        Self::from_seed(program, &Zeroizing::new(rng.bytes())).await
    }

    /// Each group has coins of its own, and with them its own offset, hash key and labels.
    pub(super) async fn from_seed(program: &Program, seed: &Seed) -> Self {
        let mut groups = Vec::new();
        for (number, group) in program.groups.iter().enumerate() {
            let mut coins = Hash::new("abke v1 garbling coins").part(seed).number(number as u64).stream();
            groups.push(abke_garble::garble(group.plan(), &mut coins).await);
        }
        Self { program: *program.digest(), seed: Zeroizing::new(*seed), groups }
    }

    /// The coins for encapsulating to the key at this place.
    pub(super) fn coins(&self, place: usize) -> Rng {
        Hash::new("abke v1 encryption coins").part(&*self.seed).number(place as u64).stream()
    }

    /// The output labels that mean true, joined.
    pub(super) fn true_labels(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(self.groups.iter().flat_map(|group| group.true_output.to_bytes()).collect())
    }

    /// The challenge's body. `transcript` ends with the key message.
    pub(super) fn challenge(
        &self,
        version: Version,
        program: &Program,
        transcript: &Digest,
        keys: &[Encapsulation],
    ) -> Vec<u8> {
        let mut body: Vec<u8> = keys.iter().flat_map(|key| key.header.iter().copied()).collect();
        for (number, (group, garbling)) in program.groups.iter().zip(&self.groups).enumerate() {
            let pads = pads(transcript, keys.len(), number);
            for (input, labels) in group.inputs.iter().zip(&garbling.inputs) {
                body.extend(pads[input.place].seal(input.index, &keys[input.place].shared[input.position], labels));
            }
            body.extend_from_slice(&garbling.garbled);
        }
        if version == Version::V2 {
            body.extend(*mask_seed(transcript, &self.true_labels(), &self.seed));
        }
        body
    }
}

/// Seals a seed under the groups' output labels, or opens a sealed one. `transcript` ends with the key message.
pub(super) fn mask_seed(transcript: &Digest, labels: &[u8], seed: &Seed) -> Zeroizing<Seed> {
    let mut masked = Zeroizing::new(Hash::new("abke v2 seed pad").part(transcript).part(labels).finish());
    masked.iter_mut().zip(seed).for_each(|(pad, byte): (&mut u8, _)| *pad ^= byte);
    masked
}

fn pads(transcript: &Digest, keys: usize, group: usize) -> Vec<Pads> {
    (0..keys).map(|place| Pads::new(transcript, place, group)).collect()
}

/// The length of the challenge's body.
pub(super) fn length<A: Ase>(version: Version, program: &Program) -> usize {
    let groups = program.groups.iter();
    let groups = groups.map(|group| group.inputs.len() * size_of::<SealedLabels>() + group.plan().garbled_bytes());
    let sealed_seed = if version == Version::V2 { size_of::<Seed>() } else { 0 };
    program.indices().len() * A::HEADER_BYTES + groups.sum::<usize>() + sealed_seed
}

/// What a client gets from a challenge.
pub(super) struct Evaluation {
    /// The groups' output labels, joined.
    pub(super) labels: Zeroizing<Vec<u8>>,
    /// For each key, the element that each of its bits selects.
    pub(super) shared: Vec<Vec<Shared>>,
    /// Version 2 has one.
    pub(super) sealed_seed: Option<Seed>,
}

/// Decrypts the keys' labels, evaluates each group, and joins the output labels.
///
/// It fails only on a wrong length or an invalid point, which are the same for every holder. A spoiled label gives a
/// wrong output and no error.
pub(super) async fn evaluate<A: Ase>(
    version: Version,
    program: &Program,
    transcript: &Digest,
    keys: &[Key<A>],
    body: &[u8],
) -> Result<Evaluation> {
    let mut reader = Reader::new(body, "challenge");
    let mut shared = Vec::new();
    for key in keys {
        shared.push(A::decapsulate(key, reader.raw(A::HEADER_BYTES)?).await?);
    }
    let mut outputs = Zeroizing::new(Vec::new());
    for (number, group) in program.groups.iter().enumerate() {
        let pads = pads(transcript, keys.len(), number);
        let bits: Vec<_> = group.inputs.iter().map(|input| keys[input.place].bits()[input.position]).collect();
        let mut labels = Zeroizing::new(Vec::<Label>::new());
        for (input, &bit) in group.inputs.iter().zip(&bits) {
            labels.push(pads[input.place].open(
                input.index,
                bit,
                &shared[input.place][input.position],
                &reader.array()?,
            ));
        }
        let garbled = reader.raw(group.plan().garbled_bytes())?;
        outputs.extend(abke_garble::evaluate(group.plan(), garbled, &labels, &bits).await?.to_bytes());
    }
    let sealed_seed = (version == Version::V2).then(|| reader.array()).transpose()?;
    reader.finish().map(|()| Evaluation { labels: outputs, shared, sealed_seed })
}
