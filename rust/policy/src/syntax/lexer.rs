//! Cuts policy text into tokens.

use abke_wire::{Code, Error, Result};
use unicode_ident::{is_xid_continue, is_xid_start};

use super::loose_date::loose_date;
use super::place::error_at;
use crate::calendar::{self, starts_like};
use crate::rule::Operator;
use crate::text::{is_hidden, shown};
use crate::unicode::Origin;

#[derive(Clone, PartialEq)]
pub enum Token<'a> {
    Word(String),
    Quoted(String),
    Number(&'a str),
    Date(i64),
    Time(i64),
    Compare(Operator),
    /// A keyword in lower case, or a sign. `&&` arrives as `and`, and so on.
    Fixed(&'static str),
    End,
}

const KEYWORDS: [&str; 11] = ["and", "or", "not", "of", "in", "has", "between", "true", "false", "today", "now"];

/// Longer signs come before those that they start with.
const SIGNS: [(&str, Token); 20] = [
    ("==", Token::Compare(Operator::Equal)),
    ("!=", Token::Compare(Operator::NotEqual)),
    ("<=", Token::Compare(Operator::AtMost)),
    (">=", Token::Compare(Operator::AtLeast)),
    ("=", Token::Compare(Operator::Equal)),
    (":", Token::Compare(Operator::Equal)),
    ("<", Token::Compare(Operator::Less)),
    (">", Token::Compare(Operator::Greater)),
    ("&&", Token::Fixed("and")),
    ("&", Token::Fixed("and")),
    ("||", Token::Fixed("or")),
    ("|", Token::Fixed("or")),
    ("!", Token::Fixed("not")),
    ("(", Token::Fixed("(")),
    (")", Token::Fixed(")")),
    (",", Token::Fixed(",")),
    (".", Token::Fixed(".")),
    ("+", Token::Fixed("+")),
    ("-", Token::Fixed("-")),
    ("*", Token::Fixed("*")),
];

fn keyword(word: &str) -> Option<&'static str> {
    KEYWORDS.into_iter().find(|keyword| word.eq_ignore_ascii_case(keyword))
}

pub fn is_keyword(word: &str) -> bool {
    keyword(word).is_some()
}

pub fn is_word_character(character: char) -> bool {
    is_xid_continue(character) && !is_hidden(character)
}

pub struct Lexer<'a> {
    text: &'a str,
    rest: &'a str,
    origin: Origin,
    /// Where the last token starts.
    pub start: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, origin: Origin) -> Self {
        Self { text, rest: text, origin, start: 0 }
    }

    /// A syntax error at the last token.
    pub fn error(&self, message: &str) -> Error {
        self.error_at(self.start, Code::PolicySyntax, message)
    }

    pub fn error_at(&self, at: usize, code: Code, message: &str) -> Error {
        error_at(self.text, at, code, message)
    }

    /// The last token as typed.
    pub fn typed(&self) -> &'a str {
        &self.text[self.start..self.position()]
    }

    pub fn next_token(&mut self) -> Result<Token<'a>> {
        self.take_while(&|character| character.is_whitespace() || character == '\u{feff}');
        self.start = self.position();
        let Some(first) = self.rest.chars().next() else { return Ok(Token::End) };
        if first == '"' {
            self.quoted()
        } else if starts_like(self.rest, "0000-00-00") && !starts_like(&self.rest[10..], "0") {
            self.date_or_time()
        } else if first.is_ascii_digit() {
            self.refuse_loose_date().map(|()| self.number())
        } else if is_word_character(first) && (is_xid_start(first) || first == '_') {
            let word = self.origin.text(self.take_while(&is_word_character))?;
            Ok(keyword(&word).map_or(Token::Word(word), Token::Fixed))
        } else if let Some((sign, token)) = const { &SIGNS }.iter().find(|(sign, _)| self.rest.starts_with(sign)) {
            self.take(sign.len());
            Ok(token.clone())
        } else {
            let character = shown(first.encode_utf8(&mut [0; 4]));
            let list = if matches!(first, '[' | '{') { "A list goes in round brackets, as in (DE, FR). " } else { "" };
            let advice = "Put a name or a value that has it in straight double quotes";
            Err(self.error(&format!("unexpected {character}. {list}{advice}")))
        }
    }

    fn position(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_while(&mut self, accepts: &dyn Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|character| !accepts(character)).unwrap_or(self.rest.len()))
    }

    fn refuse_loose_date(&self) -> Result<()> {
        let date = loose_date(&self.text[..self.start], self.rest);
        let Some(date) = date.filter(|_| self.origin == Origin::Caller) else { return Ok(()) };
        Err(self.error(&format!(
            "{date} looks like a date. Write a date as YYYY-MM-DD, like 2030-01-31. To subtract, put spaces around each \
             minus. Put text in double quotes"
        )))
    }

    fn number(&mut self) -> Token<'a> {
        if matches!(self.rest.as_bytes(), [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit()) {
            self.take(2);
            self.take_while(&|character| character.is_ascii_hexdigit());
        } else {
            self.take_while(&|character| character.is_ascii_digit());
            if starts_like(self.rest, ".0") {
                self.take(1);
                self.take_while(&|character| character.is_ascii_digit());
            }
        }
        Token::Number(self.typed())
    }

    fn date_or_time(&mut self) -> Result<Token<'a>> {
        let date = self.take(10);
        if !self.rest.starts_with(['T', 't']) {
            return calendar::parse_date(date)
                .map(Token::Date)
                .ok_or_else(|| self.error(&format!("there is no day {date}. Write a real one, as year-month-day")));
        }
        self.take_while(&|character| character.is_ascii_digit() || "Tt:.+-Zz".contains(character));
        calendar::parse_time(self.typed()).map(Token::Time).ok_or_else(|| {
            self.error(&format!("{} is not a time. Write one like 2030-01-01T12:00:00Z", shown(self.typed())))
        })
    }

    fn quoted(&mut self) -> Result<Token<'a>> {
        self.take(1);
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(&|character| !matches!(character, '"' | '\\' | '\n' | '\r')));
            if self.rest.starts_with('"') {
                self.take(1);
                return self.origin.text(&text).map(Token::Quoted);
            }
            if !self.rest.starts_with('\\') {
                return Err(self.error("this quote is not closed on its line"));
            }
            let at = self.position();
            let message = "this is not a JSON escape of a whole character. Write a backslash as \\\\";
            text.push(self.escape().ok_or_else(|| self.error_at(at, Code::PolicySyntax, message))?);
        }
    }

    fn escape(&mut self) -> Option<char> {
        let character = match self.rest.as_bytes().get(1)? {
            byte @ (b'"' | b'\\' | b'/') => char::from(*byte),
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            _ => {
                let first = self.code_unit()?;
                return char::from_u32(first.into())
                    .or_else(|| char::decode_utf16([first, self.code_unit()?]).next()?.ok());
            }
        };
        self.take(2);
        Some(character)
    }

    fn code_unit(&mut self) -> Option<u16> {
        let digits = self.rest.strip_prefix("\\u")?.get(..4)?;
        let unit = digits.chars().try_fold(0, |unit, digit| Some(unit << 4 | digit.to_digit(16)? as u16))?;
        self.take(6);
        Some(unit)
    }
}
