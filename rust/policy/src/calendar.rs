//! Days and seconds since 1970-01-01T00:00:00Z, in the Gregorian calendar with no leap seconds.

use core::ops::RangeInclusive;

/// The seconds in a day.
pub const DAY: i64 = 86_400;
/// The days that a `date` field or an expiry can hold.
pub const DATES: RangeInclusive<i64> = day(1900, 1, 1)..=day(2200, 12, 31);
/// The seconds that a `time` field can hold.
pub const TIMES: RangeInclusive<i64> = 0..=day(2201, 1, 1) * DAY - 1;

/// The seconds whose year has four digits.
const WRITABLE: RangeInclusive<i64> = day(0, 1, 1) * DAY..=day(10_000, 1, 1) * DAY - 1;

/// The number of a day. Counting years from March puts the leap day last, and 153 days make each run of five months.
const fn day(year: i64, month: i64, day_of_month: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    365 * year + leap_days + (153 * month + 2) / 5 + day_of_month - 719_469
}

/// The first day of a month, counted from January of the year 0.
fn month_start(months: i64) -> i64 {
    day(months.div_euclid(12), months.rem_euclid(12) + 1, 1)
}

/// The month that holds a day. 400 years are 4,800 months and 146,097 days, which gives it to within one.
fn month_of(day: i64) -> i64 {
    let guess = ((day - month_start(0)) * 4800).div_euclid(146_097);
    guess + i64::from(day >= month_start(guess + 1)) - i64::from(day < month_start(guess))
}

/// The day that holds a time.
pub fn day_of(seconds: i64) -> i64 {
    seconds.div_euclid(DAY)
}

/// The same day of another month, or its last day if it is too short.
pub(crate) fn add_months(day: i64, months: i64) -> i64 {
    let month = month_of(day);
    (month_start(month + months) + day - month_start(month)).min(month_start(month + months + 1) - 1)
}

/// The same date a year later. 29 February gives 28 February.
pub fn one_year_on(day: i64) -> i64 {
    add_months(writable_day(day), 12)
}

/// The nearest time whose year has four digits. No field reaches that far, so comparisons are unchanged.
pub(crate) fn writable(seconds: i64) -> i64 {
    seconds.clamp(*WRITABLE.start(), *WRITABLE.end())
}

fn writable_day(day: i64) -> i64 {
    day_of(writable(day.saturating_mul(DAY)))
}

fn number(digits: &[u8], max: i64) -> Option<i64> {
    let append = |number: i64, digit: &u8| digit.is_ascii_digit().then(|| 10 * number + i64::from(digit - b'0'));
    digits.iter().try_fold(0, append).filter(|&number| number <= max)
}

/// Reads `YYYY-MM-DD`, if there is such a day.
pub fn parse_date(text: &str) -> Option<i64> {
    let &[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1] = text.as_bytes() else { return None };
    let (year, month, day) = (number(&[y0, y1, y2, y3], 9999)?, number(&[m0, m1], 12)?, number(&[d0, d1], 31)?);
    let months = 12 * year + month - 1;
    let date = month_start(months) + day - 1;
    (month > 0 && day > 0 && date < month_start(months + 1)).then_some(date)
}

/// Whether `text` starts with the shape of `pattern`, in which `0` stands for any digit.
pub(crate) fn starts_like(text: &str, pattern: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
    text.len() >= pattern.len() && text.bytes().zip(pattern.bytes()).all(fits)
}

/// Whether `text` starts with a `YYYY-MM-DD` that is no day, such as `1987-00-00`.
pub(crate) fn is_impossible_date(text: &str) -> bool {
    starts_like(text, "0000-00-00") && parse_date(&text[..10]).is_none()
}

/// Reads `YYYY-MM-DDThh:mm:ss` and then `Z` or an offset. The seconds may be left out, and a fraction is dropped.
pub fn parse_time(text: &str) -> Option<i64> {
    let (date, clock) = text.split_at_checked(10)?;
    let &[b'T' | b't', h0, h1, b':', m0, m1, ref rest @ ..] = clock.as_bytes() else { return None };
    let (seconds, zone) = match *rest {
        [b':', s0, s1, b'.', b'0'..=b'9', ref rest @ ..] => {
            (number(&[s0, s1], 59)?, &rest[rest.iter().take_while(|byte| byte.is_ascii_digit()).count()..])
        }
        [b':', s0, s1, ref rest @ ..] => (number(&[s0, s1], 59)?, rest),
        _ => (0, rest),
    };
    let minutes = |hours: [u8; 2], minutes: [u8; 2]| Some(60 * number(&hours, 23)? + number(&minutes, 59)?);
    let offset = match *zone {
        [b'Z' | b'z'] => 0,
        [b'+' | b'-', h0, h1] => minutes([h0, h1], *b"00")?,
        [b'+' | b'-', h0, h1, b':', m0, m1] | [b'+' | b'-', h0, h1, m0, m1] => minutes([h0, h1], [m0, m1])?,
        _ => return None,
    };
    let offset = if zone.starts_with(b"-") { -offset } else { offset };
    Some(writable(parse_date(date)? * DAY + 60 * (minutes([h0, h1], [m0, m1])? - offset) + seconds))
}

/// Writes `YYYY-MM-DD`.
pub fn format_date(day: i64) -> String {
    let day = writable_day(day);
    let month = month_of(day);
    format!("{:04}-{:02}-{:02}", month / 12, month % 12 + 1, day - month_start(month) + 1)
}

/// Writes `YYYY-MM-DDThh:mm:ssZ`.
pub fn format_time(seconds: i64) -> String {
    let clock = writable(seconds).rem_euclid(DAY);
    format!("{}T{:02}:{:02}:{:02}Z", format_date(day_of(seconds)), clock / 3600, clock / 60 % 60, clock % 60)
}
