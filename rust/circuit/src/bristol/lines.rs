//! Splits a circuit file into lines of numbers.

use abke_wire::limits::Limit;
use abke_wire::{Code, Error, Result};

/// A cursor over the lines that are not blank. Each is numbers, and then perhaps a word.
pub struct Lines<'a> {
    rest: &'a [u8],
    /// The current line's place in the file, from 1.
    pub line: usize,
    /// Its numbers. One too large for any circuit reads as `u32::MAX`.
    pub numbers: Vec<u32>,
    /// Its last word, or nothing.
    pub word: &'a [u8],
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.trim_start_matches('\u{feff}').as_bytes(), line: 0, numbers: Vec::new(), word: &[] }
    }

    /// Moves to the next line that is not blank, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.numbers.clear();
        self.word = &[];
        while self.numbers.is_empty() && self.word.is_empty() {
            if self.rest.is_empty() {
                return Ok(false);
            }
            self.line += 1;
            self.read_line()?;
        }
        Ok(true)
    }

    fn read_line(&mut self) -> Result<()> {
        loop {
            match self.rest {
                [] => return Ok(()),
                [b'\r', b'\n', rest @ ..] | [b'\r' | b'\n', rest @ ..] => {
                    self.rest = rest;
                    return Ok(());
                }
                [byte, rest @ ..] if byte.is_ascii_whitespace() => self.rest = rest,
                _ => self.read_token()?,
            }
        }
    }

    fn read_token(&mut self) -> Result<()> {
        if !self.word.is_empty() {
            return Err(self.error(&format!("{} is not a whole number", self.shown_word())));
        }
        let length = self.rest.iter().position(u8::is_ascii_whitespace).unwrap_or(self.rest.len());
        let token;
        (token, self.rest) = self.rest.split_at(length);
        let number = token.iter().try_fold(0u64, |number, digit| {
            digit.is_ascii_digit().then(|| (10 * number + u64::from(digit - b'0')).min(u32::MAX.into()))
        });
        match number {
            Some(number) => self.numbers.push(number as u32),
            None => self.word = token,
        }
        Ok(())
    }

    /// The word, short and safe to print.
    pub fn shown_word(&self) -> String {
        let shown = self.word.iter().take(24).map(|&byte| if byte.is_ascii_graphic() { byte.into() } else { '?' });
        format!("\"{}\"", shown.collect::<String>())
    }

    /// An error about the current line.
    pub fn error(&self, cause: &str) -> Error {
        at_line(self.line.max(1), Code::InvalidArgument, cause)
    }

    /// Checks a count from the current line against a limit.
    pub fn check(&self, limit: Limit, count: usize) -> Result<()> {
        limit.check(count).map_err(|error| at_line(self.line, error.code, &error.message))
    }
}

pub fn at_line(line: usize, code: Code, cause: &str) -> Error {
    code.error(format!("line {line}: {cause}")).with("line", line)
}
