//! Long work in slices, so that a page's main thread can breathe.
//!
//! A function in the core is `async` only to mark where it may be set aside. It never waits for anything.

use core::ops::Range;
use core::pin::pin;
use core::task::{Context, Poll, Waker};

use crate::Result;

/// A place where the caller may do something else first. Aim for one every 10 to 20 ms of work.
pub async fn pause() {
    let mut paused = false;
    core::future::poll_fn(|_| if core::mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending }).await
}

/// Runs sliced work to its end.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

/// Covers `0..count` with ranges of at most `size`, pausing after each, and joins the results.
pub async fn in_slices<T>(count: usize, size: usize, mut work: impl FnMut(Range<usize>) -> Vec<T>) -> Vec<T> {
    try_in_slices(count, size, |range| Ok(work(range))).await.unwrap_or_default()
}

/// [`in_slices`] for work that can fail.
pub async fn try_in_slices<T>(
    count: usize,
    size: usize,
    mut work: impl FnMut(Range<usize>) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut results = Vec::new();
    for start in (0..count).step_by(size) {
        results.extend(work(start..count.min(start + size))?);
        pause().await;
    }
    Ok(results)
}
