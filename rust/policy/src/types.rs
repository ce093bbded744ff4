//! The types that a field can have.

use core::ops::Range;

use abke_wire::{Digest, Hash};
use num_bigint::BigInt;

use crate::calendar::{DATES, TIMES};
use crate::geo::COORDINATE_BITS;
use crate::text::sorted_order;

/// The widest integer field.
pub const MAX_INTEGER_BITS: usize = 512;
/// The bits of a text's hash in a login.
pub const TEXT_BITS: usize = 128;

/// What a field holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// True or false.
    Flag,
    /// An unsigned integer of this many bits.
    Uint(usize),
    /// A signed integer of this many bits.
    Int(usize),
    /// One of some strings.
    Enum(Choices),
    /// Any number of some strings.
    Set(Choices),
    /// Any string.
    Text,
    /// A day from 1900 to 2200.
    Date,
    /// A second from 1970 to 2200.
    Time,
    /// A place on the Earth.
    Location,
}

impl Type {
    /// The name of each type, in the order of their tags.
    pub(crate) const NAMES: [&str; 9] = ["flag", "uint", "int", "enum", "set", "text", "date", "time", "location"];

    pub(crate) fn tag(&self) -> u8 {
        match self {
            Self::Flag => 0,
            Self::Uint(_) => 1,
            Self::Int(_) => 2,
            Self::Enum(_) => 3,
            Self::Set(_) => 4,
            Self::Text => 5,
            Self::Date => 6,
            Self::Time => 7,
            Self::Location => 8,
        }
    }

    /// The type's name in a schema.
    pub fn name(&self) -> &'static str {
        Self::NAMES[usize::from(self.tag())]
    }

    /// The bits that a value takes.
    pub fn bits(&self) -> usize {
        match self {
            Self::Flag => 1,
            Self::Uint(bits) | Self::Int(bits) => *bits,
            Self::Enum(choices) => (usize::BITS - choices.first_count.saturating_sub(1).leading_zeros()) as usize,
            Self::Set(choices) => choices.names.len(),
            Self::Text => TEXT_BITS,
            Self::Date => 17,
            Self::Time => 33,
            Self::Location => 3 * COORDINATE_BITS,
        }
    }

    /// The least and the greatest value, for a type whose values are numbered. A value's code is its number less the least.
    pub(crate) fn range(&self) -> Option<(BigInt, BigInt)> {
        let power = |bits: usize| BigInt::from(1) << bits;
        Some(match self {
            Self::Flag => (0.into(), 1.into()),
            Self::Uint(bits) => (0.into(), power(*bits) - 1),
            Self::Int(bits) => (-power(bits - 1), power(bits - 1) - 1),
            Self::Enum(choices) => (0.into(), BigInt::from(choices.first_count) - 1),
            Self::Date => ((*DATES.start()).into(), (*DATES.end()).into()),
            Self::Time => ((*TIMES.start()).into(), (*TIMES.end()).into()),
            Self::Set(_) | Self::Text | Self::Location => return None,
        })
    }

    /// The values of an enum or a set.
    pub fn choices(&self) -> Option<&Choices> {
        if let Self::Enum(choices) | Self::Set(choices) = self { Some(choices) } else { None }
    }

    /// This enum or set, with other values.
    pub(crate) fn with_choices(&self, choices: Choices) -> Self {
        if let Self::Set(_) = self { Self::Set(choices) } else { Self::Enum(choices) }
    }
}

/// The values of an enum or a set, in the schema's order. There is at least one, and no two are equal.
#[derive(Clone, Debug, Eq)]
pub struct Choices {
    names: Vec<String>,
    alphabetical: Vec<usize>,
    /// How many are the first schema's. An enum has codes for those alone: old headers ignore the codes past them, and
    /// would admit some.
    first_count: usize,
    /// A hash of the names. Equality uses it, since a policy may compare two long enums many times.
    digest: Digest,
}

impl Choices {
    pub(crate) fn new(names: Vec<String>) -> Option<Self> {
        let alphabetical = sorted_order(names.len(), &|a, b| names[a].cmp(&names[b]));
        if names.is_empty() || alphabetical.windows(2).any(|pair| names[pair[0]] == names[pair[1]]) {
            return None;
        }
        let mut hash = Hash::new("abke v1 choices");
        names.iter().for_each(|name| _ = hash.part(name.as_bytes()));
        Some(Self { digest: hash.finish(), first_count: names.len(), names, alphabetical })
    }

    /// These values, of which amendments brought all but the first `count`.
    pub(crate) fn with_first(self, count: usize) -> Self {
        Self { first_count: count, ..self }
    }

    pub(crate) fn first_count(&self) -> usize {
        self.first_count
    }

    /// The places of the values that amendments brought.
    pub(crate) fn added(&self) -> Range<usize> {
        self.first_count..self.names.len()
    }

    /// The values.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The place of a value, which is in NFC.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        let place = self.alphabetical.binary_search_by(|&index| self.names[index].as_str().cmp(name)).ok()?;
        Some(self.alphabetical[place])
    }
}

impl PartialEq for Choices {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest && self.first_count == other.first_count
    }
}
