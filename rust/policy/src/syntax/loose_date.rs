//! Finds dates that are not written as `YYYY-MM-DD`.
//!
//! Read as subtraction, `until >= 25-12-2026` would let everyone pass. Canonical text has a space before each minus
//! between two numbers, so it never looks like one of these.

/// A year with one digit too many is still a date. A longer number is not.
const MAX_DIGITS: usize = 5;

/// A run of decimal digits.
#[derive(Clone, Copy)]
struct Part {
    digits: usize,
    value: u32,
    is_padded: bool,
}

impl Part {
    fn is_month(self) -> bool {
        self.digits <= 2 && (1..=12).contains(&self.value)
    }

    fn is_day(self) -> bool {
        self.digits <= 2 && (1..=31).contains(&self.value)
    }

    fn is_recent_year(self) -> bool {
        self.digits == 4 && (1900..=2200).contains(&self.value)
    }
}

/// The start of `text`, if it is numbers joined by `-`, `/` or `.` that a person would take for a date or a month.
///
/// `before` is the policy up to there.
pub fn loose_date<'a>(before: &str, text: &'a str) -> Option<&'a str> {
    let digits_at = |start: usize| text[start..].bytes().take_while(u8::is_ascii_digit).count();
    let separator = text[digits_at(0)..].chars().next().filter(|sign| "-/.".contains(*sign))?;
    let (mut parts, mut end) = (Vec::new(), 0);
    while parts.len() < 3 && (end == 0 || text[end..].starts_with(separator)) {
        let start = end + usize::from(end > 0);
        let digits = &text[start..start + digits_at(start)];
        let Some(value) = digits.parse().ok().filter(|_| digits.len() <= MAX_DIGITS) else { break };
        parts.push(Part { digits: digits.len(), value, is_padded: digits.len() > 1 && digits.starts_with('0') });
        end = start + digits.len();
    }
    let is_date = match *parts {
        [first, second, third] => is_day_month_and_year(first, second, third),
        // Two parts say less. With a dot they are one number, in `x+1-2000` they go on a sum, and `2026-5` is a year.
        [first, second] if separator != '.' && !before.ends_with(['+', '-']) => {
            first.is_recent_year() && second.is_month() && second.digits == 2
                || first.is_month() && second.is_recent_year()
        }
        _ => false,
    };
    let is_factor = || before.trim_end().ends_with('*') || text[end..].trim_start().starts_with('*');
    (is_date && !is_factor()).then(|| &text[..end])
}

/// Whether these are a date in some order, perhaps with a short year or a slip of the finger.
fn is_day_month_and_year(first: Part, second: Part, third: Part) -> bool {
    let are_day_and_month = |a: Part, b: Part| a.is_day() && b.is_month() || a.is_month() && b.is_day();
    let has_recent_year = first.is_recent_year() || third.is_recent_year();
    let is_padded = first.is_padded || second.is_padded || third.is_padded;
    second.digits <= 2 && (has_recent_year || is_padded)
        || are_day_and_month(first, second) && matches!(third.digits, 2 | 4)
        || first.digits == 4 && are_day_and_month(second, third)
        || first.digits == 2 && second.is_month() && third.is_day() && third.digits == 2
}
