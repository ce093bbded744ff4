//! Names and strings: quoting, ordering and suggesting.

use core::cmp::Ordering;

use num_bigint::{BigInt, Sign};

const SHOWN_CHARACTERS: usize = 64;
/// Bounds the search for a near name, in cells of edit-distance tables.
const SUGGESTION_WORK: usize = 2_000_000;

/// A number in decimal, found by doubling. The library's `Display` would add long division to every download.
pub fn decimal(value: &BigInt) -> String {
    let mut digits = vec![0u8];
    for index in (0..value.bits()).rev() {
        let mut carry = u8::from(value.magnitude().bit(index));
        for digit in &mut digits {
            (carry, *digit) = ((2 * *digit + carry) / 10, (2 * *digit + carry) % 10);
        }
        digits.extend((carry > 0).then_some(carry));
    }
    let sign = (value.sign() == Sign::Minus).then_some('-');
    sign.into_iter().chain(digits.iter().rev().map(|digit| char::from(b'0' + digit))).collect()
}

/// Characters that a reader cannot see, or that move the text around them: controls, blanks other than the space,
/// and those that Unicode says to leave undrawn. The list is fixed, since canonical text depends on it.
pub fn is_hidden(character: char) -> bool {
    matches!(
        u32::from(character),
        0..=0x1f | 0x7f..=0xa0 | 0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x1680 | 0x17b4..=0x17b5 | 0x180b..=0x180f
            | 0x2000..=0x200f | 0x2028..=0x202f | 0x205f..=0x206f | 0x2800 | 0x3000 | 0x3164 | 0xfe00..=0xfe0f | 0xfeff
            | 0xffa0 | 0xfff0..=0xfffc | 0x13430..=0x1343f | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
    )
}

/// A JSON string in which every character can be seen.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            _ if is_hidden(character) => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    quoted.push_str(&format!("\\u{unit:04x}"));
                }
            }
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// Quotes the start of someone's text, for an error message.
pub fn shown(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => quote(&format!("{}…", &text[..end])),
        None => quote(text),
    }
}

/// A sentence that offers the candidate nearest to `name`, to end an error message with. Empty if none is near.
pub fn suggestion(name: &str, candidates: &mut dyn Iterator<Item = &str>) -> String {
    let simplified = |text: &str| text.chars().take(SHOWN_CHARACTERS).collect::<String>().to_ascii_lowercase();
    let name = simplified(name);
    let mut work = 0;
    let mut nearest = None;
    for candidate in candidates {
        let simple = simplified(candidate);
        work += (name.len() + 4) * (simple.len() + 4);
        if work > SUGGESTION_WORK {
            break;
        }
        let distance = strsim::osa_distance(&name, &simple);
        if are_related(&name, &simple, distance) && nearest.is_none_or(|(best, _)| distance < best) {
            nearest = Some((distance, candidate));
        }
    }
    nearest.map_or_else(String::new, |(_, candidate)| format!(". Did you mean {}?", shown(candidate)))
}

/// Whether one name could be a slip for the other: about one edit in four letters, or one the start of the other.
fn are_related(a: &str, b: &str, distance: usize) -> bool {
    let shorter = a.chars().count().min(b.chars().count());
    4 * distance <= shorter + 1 || shorter >= 4 && (a.starts_with(b) || b.starts_with(a))
}

/// The indices `0..count` in ascending order of their items. The comparison is dynamic, so that a download holds one
/// copy of the sort for all types.
pub fn sorted_order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    order
}

/// The items in ascending order.
pub fn sorted<T>(items: Vec<T>, compare: impl Fn(&T, &T) -> Ordering) -> Vec<T> {
    let order = sorted_order(items.len(), &|a, b| compare(&items[a], &items[b]));
    let mut items: Vec<Option<T>> = items.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| items[index].take()).collect()
}

/// The items in ascending order, each once.
pub fn distinct<T: Ord>(items: Vec<T>) -> Vec<T> {
    let mut items = sorted(items, T::cmp);
    items.dedup();
    items
}
