//! Fields, four elements at a time. No ring operation lets one lane affect another.

mod quad;
mod quad2;

pub use quad::{LaneKernels, Quad};
pub use quad2::Quad2;

use crate::field::Ring;
use crate::simd::Lanes;

/// Four elements of a field.
pub trait Batch: Ring {
    type Element: Ring;

    fn gather(elements: [&Self::Element; 4]) -> Self;

    fn scatter(&self) -> [Self::Element; 4];

    /// In each lane, the candidate whose mask is all ones there, or zero if there is none.
    fn pick<'a, const COUNT: usize>(masks: &[Lanes; COUNT], candidate: impl Fn(usize) -> &'a Self) -> Self
    where
        Self: 'a;
}

/// Up to four items, one for each lane. Spare lanes repeat the first.
pub fn in_lanes<T>(chunk: &[T]) -> [&T; 4] {
    core::array::from_fn(|lane| chunk.get(lane).unwrap_or(&chunk[0]))
}

/// Applies `map` to the elements, four at a time.
pub fn map_in_lanes<B: Batch>(elements: &[B::Element], map: impl Fn(&B) -> B) -> Vec<B::Element> {
    elements.chunks(4).flat_map(|chunk| map(&B::gather(in_lanes(chunk))).scatter()).take(elements.len()).collect()
}
