//! What checking one policy keeps track of, and how it words a refusal.

use abke_wire::{Code, Error};

use super::scope::Scope;
use crate::Circuits;
use crate::canonical::term_text;
use crate::rule::Term;
use crate::syntax::{Form, Syntax, error_at, is_word_character};
use crate::text::shown;

pub struct Checker<'a> {
    pub text: &'a str,
    pub scope: &'a Scope,
    pub circuits: &'a Circuits,
    /// What the arithmetic and the calls so far will take. Counting here refuses a costly policy before any is built.
    pub gates: usize,
    pub ambiguity: Option<Error>,
}

impl Checker<'_> {
    pub fn invalid(&self, syntax: &Syntax, message: &str) -> Error {
        error_at(self.text, syntax.at, Code::PolicyInvalid, message)
    }

    /// The text of a term such as `DE-BY`, which parses as a subtraction but may be meant as one word.
    pub fn hyphenated(&self, syntax: &Syntax) -> Option<&str> {
        let rest = self.text.get(syntax.at..).filter(|_| matches!(syntax.form, Form::Sum(_)))?;
        let word = rest.split(|character| !is_word_character(character) && !"-.".contains(character)).next()?;
        word.trim_matches('-').contains('-').then_some(word)
    }

    /// Adds advice to an error about this term, if the term may be one word with a hyphen.
    pub fn with_hyphen_advice(&self, syntax: &Syntax, mut error: Error) -> Error {
        if let Some(word) = self.hyphenated(syntax).filter(|_| error.code == Code::PolicyInvalid) {
            let stop = if error.message.ends_with('?') { "" } else { "." };
            error.message += &format!("{stop} If {} is one name, write it with these double quotes", shown(word));
        }
        error
    }
}

/// How a message names a term.
pub fn described(term: &Term) -> String {
    match term {
        Term::Field(field) => shown(&field.field().name),
        _ => shown(&term_text(term)),
    }
}
