//! Product scanning: column k of a·b is Σ aᵢ·bⱼ over i + j = k.
//!
//! A vector multiplication costs three instructions on x86, and pairwise Karatsuba halves their number,
//! since aᵢ·bⱼ + aⱼ·bᵢ = (aᵢ − aⱼ)(bⱼ − bᵢ) + aᵢ·bᵢ + aⱼ·bⱼ.
//! The diagonal products aᵢ·bᵢ are kept as one running sum. Sums wrap, so only a finished column must fit 64 bits.

use std::ops::Range;

use crate::emit;

/// V8 schedules a long vector sum so late that its terms spill. A store after this many products pins it in place.
pub const PIN_EVERY: usize = 2;

/// Each i for which aᵢ·bₖ₋ᵢ is a term of column k, when both operands have `limbs` limbs.
pub fn indices(k: usize, limbs: usize) -> Range<usize> {
    (k + 1).saturating_sub(limbs)..limbs.min(k + 1)
}

/// The pairs i < j of column k whose i lies in `indices`.
pub fn pairs(k: usize, indices: Range<usize>) -> impl DoubleEndedIterator<Item = (usize, usize)> {
    indices.filter(move |&i| 2 * i < k).map(move |i| (i, k - i))
}

/// Emits a running sum of aᵢ·bᵢ over a window of i. The window only moves up, so each product is added once and
/// subtracted at most once.
pub struct Diagonal {
    name: &'static str,
    window: Range<usize>,
}

impl Diagonal {
    /// Declares the variable `name`, for a window that begins at `start`.
    pub fn new(source: &mut String, name: &'static str, zero: &str, start: usize) -> Self {
        emit!(source, "let {name} = {zero};");
        Self { name, window: start..start }
    }

    /// Moves the window. `product` gives the source of aᵢ·bᵢ.
    pub fn slide(&mut self, source: &mut String, window: Range<usize>, product: impl Fn(usize) -> String) {
        let name = self.name;
        for i in self.window.end..window.end {
            emit!(source, "let {name}{i} = {}; let {name} = {name}.wrapping_add({name}{i});", product(i));
        }
        for i in self.window.start..window.start {
            emit!(source, "let {name} = {name}.wrapping_sub({name}{i});");
        }
        self.window = window.start..window.end.max(self.window.end);
    }
}
