//! What an issuer's key can do beyond certifying attributes.

use core::ops::Range;

use abke_policy::login::Layout;

use crate::revocation::ID_BITS;

/// Fixed when a key is made, and covered by its id. Keys of one name may differ in them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// Its credentials carry their holder's k: see [`crate::pseudonym`].
    pub pseudonyms: bool,
    /// Its credentials carry an id that it can list: see [`crate::revocation`].
    pub revocable: bool,
}

impl Features {
    /// The format version of a key, and of what starts with it. One with no features stays readable to every release.
    pub(crate) fn format_version(self) -> u8 {
        if self == Self::default() { 1 } else { 2 }
    }

    /// The index of y, which follows all the bits that a policy can read.
    pub(crate) fn pseudonym_bit(self, layout: &Layout) -> Option<usize> {
        self.pseudonyms.then(|| layout.bits())
    }

    /// The bits of the revocation id, lowest first. They end the credential, even where there are none.
    pub(crate) fn revocation_bits(self, layout: &Layout) -> Range<usize> {
        let start = layout.bits() + usize::from(self.pseudonyms);
        start..start + if self.revocable { ID_BITS } else { 0 }
    }
}
