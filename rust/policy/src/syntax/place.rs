//! Errors that point into policy text.

use abke_wire::{Code, Error};

/// An error about the place `at` bytes into `text`. Lines and columns count from 1, and a column is a code point.
pub fn error_at(text: &str, at: usize, code: Code, message: &str) -> Error {
    let (mut line, mut column, mut previous) = (1usize, 1usize, ' ');
    for character in text.get(..at).unwrap_or(text).trim_start_matches('\u{feff}').chars() {
        match character {
            '\n' if previous == '\r' => {}
            '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => (line, column) = (line + 1, 1),
            _ => column += 1,
        }
        previous = character;
    }
    code.error(format!("Policy, line {line}, column {column}: {message}")).with("line", line).with("column", column)
}
