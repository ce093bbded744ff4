//! A login policy as circuits.

use abke_circuit::Circuit;
use abke_wire::{Digest, Hash};
use zeroize::Zeroizing;

/// One bit of one issuer's credential.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Input {
    /// The issuer's place among those that the login needs.
    pub issuer: usize,
    /// The bit's place in that issuer's [`super::Layout`].
    pub bit: usize,
}

/// The terms that read one set of issuers. Each group is garbled apart, so that no issuer can speak for another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// True if those terms are met.
    pub circuit: Circuit,
    /// What each of the circuit's inputs is, in ascending order.
    pub inputs: Vec<Input>,
}

/// The circuits that must all be true for a login to pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled {
    /// First each issuer's own group, in the issuers' order, and then those that read several.
    pub groups: Vec<Group>,
    /// For each issuer, the bits that any group reads, ascending.
    pub bits: Vec<Vec<usize>>,
    /// For each issuer, the places in its schema of the fields that the policy names, ascending, before any folding.
    pub fields: Vec<Vec<usize>>,
}

impl Compiled {
    /// A hash of every group's inputs and gates.
    pub fn digest(&self) -> Digest {
        let mut hash = Hash::new("abke v1 compiled policy");
        hash.number(self.groups.len() as u64);
        for group in &self.groups {
            group.circuit.hash_into(&mut hash);
            for input in &group.inputs {
                hash.number(input.issuer as u64).number(input.bit as u64);
            }
        }
        hash.finish()
    }

    /// The inputs of all groups. A bit that two groups read counts twice.
    pub fn input_bits(&self) -> usize {
        self.groups.iter().map(|group| group.inputs.len()).sum()
    }

    /// The AND gates of all groups.
    pub fn and_gates(&self) -> usize {
        self.groups.iter().map(|group| group.circuit.and_gates()).sum()
    }

    /// The bytes of memory that this holds.
    pub fn weight(&self) -> usize {
        self.groups.iter().map(|group| size_of_val(group.circuit.gates()) + 2 * size_of_val(&*group.inputs)).sum()
    }

    /// Whether credentials with these bits pass, the expiry included. Every gate runs, and no branch reads a value.
    pub fn run(&self, credentials: &[&[bool]]) -> bool {
        let bit = |input: &Input| credentials.get(input.issuer)?.get(input.bit).copied();
        self.groups.iter().fold(true, |passes, group| {
            let inputs = Zeroizing::new(group.inputs.iter().filter_map(bit).collect::<Vec<bool>>());
            passes & core::hint::black_box(group.circuit.run(&inputs))
        })
    }
}
