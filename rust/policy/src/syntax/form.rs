//! The tree that the parser makes.

use crate::rule::{Clock, Relation};

/// Conditions and values share one grammar, since a bracket may open either.
pub struct Syntax<'a> {
    /// Where it starts in the text, in bytes.
    pub at: usize,
    pub form: Form<'a>,
}

pub enum Form<'a> {
    Name(Name),
    Bool(bool),
    Number(Number<'a>),
    /// A number of metres, or of kilometres.
    Length {
        number: Number<'a>,
        is_km: bool,
    },
    Date(i64),
    Time(i64),
    Clock(Clock),
    Call(String, Vec<Syntax<'a>>),
    /// The flag marks a term that is subtracted.
    Sum(Vec<(bool, Syntax<'a>)>),
    Product(Vec<Syntax<'a>>),
    Test(Box<Syntax<'a>>, Relation, Vec<Syntax<'a>>),
    Not(Box<Syntax<'a>>),
    All(Vec<Syntax<'a>>),
    Any(Vec<Syntax<'a>>),
    AtLeast(Number<'a>, Vec<Syntax<'a>>),
}

/// A word, which its place makes a field or a value. In NFC.
pub struct Name {
    pub issuer: Option<String>,
    pub text: String,
    pub is_quoted: bool,
}

/// A number as typed. Its digits are converted only once its use, and so its largest size, is known.
#[derive(Clone, Copy)]
pub struct Number<'a> {
    pub is_negative: bool,
    /// Decimal with perhaps a fraction, or `0x` and hexadecimal.
    pub digits: &'a str,
}

impl Number<'_> {
    /// Whether this is a run of decimal digits and nothing else.
    pub fn is_plain(self) -> bool {
        !self.is_negative && self.digits.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// The decimal number times 10^`places`, rounded half away from zero, if that fits.
    pub fn scaled(self, places: u32) -> Option<i64> {
        let (whole, fraction) = self.digits.split_once('.').unwrap_or((self.digits, ""));
        let kept = fraction.chars().chain(core::iter::repeat('0')).take(places as usize);
        let append = |value: i64, digit: char| value.checked_mul(10)?.checked_add(digit.to_digit(10)?.into());
        let rounds_up = fraction.as_bytes().get(places as usize).is_some_and(|&digit| digit >= b'5');
        let magnitude = whole.chars().chain(kept).try_fold(0, append)?.checked_add(rounds_up.into())?;
        Some(if self.is_negative { -magnitude } else { magnitude })
    }

    /// The whole decimal number, if it is one and it fits.
    pub fn whole(self) -> Option<i64> {
        self.scaled(0).filter(|_| !self.digits.contains('.'))
    }
}
