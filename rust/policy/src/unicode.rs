//! Unicode normalisation, which new input gets once and stored text never gets again.

use std::sync::OnceLock;

use abke_wire::Result;
use unicode_ident::{is_xid_continue, is_xid_start};

use crate::limits::COMBINING_RUN;

/// Where a policy, a schema or some values come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A caller has just given it, so it is normalised and checked for slips.
    Caller,
    /// abke wrote it, into a stored object or an offer. It is read as it is, because the writer's platform may have
    /// had another version of Unicode, and the writer's release other limits.
    Stored,
}

impl Origin {
    /// The form in which a name or a text from here is kept and compared.
    pub fn text(self, text: &str) -> Result<String> {
        match self {
            Self::Caller => nfc(text),
            Self::Stored => Ok(text.to_owned()),
        }
    }
}

static NORMALIZER: OnceLock<fn(&str) -> String> = OnceLock::new();

/// Sets the function that gives NFC. A WebAssembly build has no tables of its own, and must call this first.
pub fn use_normalizer(normalize: fn(&str) -> String) {
    NORMALIZER.get_or_init(|| normalize);
}

/// The NFC form of new input, in which names and text values are compared.
///
/// A platform takes quadratic time over a run of combining characters, so a long one is `LIMIT_EXCEEDED`.
pub fn nfc(text: &str) -> Result<String> {
    #[cfg(not(target_family = "wasm"))]
    use_normalizer(|text| unicode_normalization::UnicodeNormalization::nfc(text).collect());
    let Some(normalize) = NORMALIZER.get().filter(|_| !text.is_ascii()) else { return Ok(text.to_owned()) };
    check_runs(text)?;
    let normal = normalize(text);
    // A few marks split in two. The result must pass as well, so that a caller can give it back.
    check_runs(&normal).map(|()| normal)
}

fn check_runs(text: &str) -> Result<()> {
    let mut run = 0;
    for character in text.chars() {
        run = if may_combine(character) { run + 1 } else { 0 };
        COMBINING_RUN.check(run)?;
    }
    Ok(())
}

/// Whether normalising could move this character, or join it to the one before.
///
/// The lexer's tables find the marks at no cost in download: they continue a word and cannot start one. That takes in
/// the digits of other scripts too. The letters that combine are the vowels and finals of Hangul, and two of Kirat Rai.
fn may_combine(character: char) -> bool {
    matches!(character, '\u{1161}'..='\u{1175}' | '\u{11a8}'..='\u{11c2}' | '\u{16d67}' | '\u{16d68}')
        || !character.is_ascii() && is_xid_continue(character) && !is_xid_start(character)
}

#[cfg(test)]
mod tests {
    use unicode_normalization::char::canonical_combining_class;
    use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

    #[test]
    fn every_character_that_moves_or_joins_counts_towards_a_run() {
        let depends_on_the_one_before = |first: char| {
            canonical_combining_class(first) != 0 || is_nfc_quick([first].into_iter()) == IsNormalized::Maybe
        };
        let combining: Vec<char> = ('\0'..=char::MAX)
            .filter(|&character| character.nfd().next().is_some_and(depends_on_the_one_before))
            .collect();
        assert!(combining.len() > 1000);
        assert_eq!(combining.into_iter().find(|&character| !super::may_combine(character)), None);
    }
}
