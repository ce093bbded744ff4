//! The types of terms, and the operators that each takes.

use crate::rule::{Operator, Relation};

/// The type of a term.
#[derive(Clone, Copy)]
pub enum Kind {
    Flag,
    Integer(Size),
    Enum,
    Set,
    Text,
    Date,
    Time,
    Location,
    Length,
}

#[derive(Clone, Copy)]
pub struct Size {
    /// The number's magnitude is at most 2 to this power.
    pub bits: usize,
    pub is_constant: bool,
}

impl Kind {
    pub fn takes(self, relation: Relation) -> bool {
        let is_ordered = matches!(self, Self::Integer(_) | Self::Date | Self::Time);
        let is_named = matches!(self, Self::Enum | Self::Text);
        match relation {
            Relation::IsTrue => matches!(self, Self::Flag),
            Relation::Has => matches!(self, Self::Set),
            Relation::In => is_ordered || is_named,
            Relation::Compare(Operator::Equal | Operator::NotEqual) => {
                is_ordered || is_named || matches!(self, Self::Flag)
            }
            Relation::Compare(_) | Relation::Between => is_ordered || matches!(self, Self::Length),
        }
    }

    /// Whether its values are written as words.
    pub fn is_worded(self) -> bool {
        matches!(self, Self::Enum | Self::Set | Self::Text)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Flag => "a flag",
            Self::Integer(_) => "an integer",
            Self::Enum => "an enum",
            Self::Set => "a set",
            Self::Text => "text",
            Self::Date => "a date",
            Self::Time => "a time",
            Self::Location => "a location",
            Self::Length => "a distance",
        }
    }

    pub fn usage(self) -> &'static str {
        match self {
            Self::Flag => "which stands alone or takes == or !=",
            Self::Integer(_) | Self::Date | Self::Time => "which needs a comparison such as >=, `in` or `between`",
            Self::Enum | Self::Text => "which needs ==, != or `in`",
            Self::Set => "which needs `has`",
            Self::Location => "which only `distance` can read",
            Self::Length => "which needs <, <=, >, >= or `between`",
        }
    }

    pub fn example(self) -> &'static str {
        match self {
            Self::Date => ". Write a date like 2030-01-31 or today - 18 years",
            Self::Time => ". Write a time like 2030-01-31T12:00:00Z or now - 10 minutes",
            Self::Length => ". Write a distance like 500 m or 25 km",
            Self::Enum | Self::Set | Self::Text => ". Put a value in double quotes",
            _ => "",
        }
    }
}
