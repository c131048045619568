//! Parallel work whose result does not depend on the number of threads.

use std::ops::Range;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use rayon::prelude::*;

use super::interrupt::checkpoint;

/// Cuts `range` into consecutive pieces of at most `size`.
pub fn pieces(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let (end, size) = (range.end, size.max(1));
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// Does `work` on each piece of `0..count` in parallel, and returns the results in order.
pub fn map_pieces<T: Send>(
    count: usize,
    size: usize,
    work: impl Fn(Range<usize>) -> T + Sync + Send,
) -> Vec<T> {
    pieces(0..count, size).collect::<Vec<_>>().into_par_iter().inspect(|_| checkpoint()).map(work).collect()
}

/// Halves `range` down to `grain`, and merges the results up a tree that depends on nothing else.
pub fn reduce<T: Send>(
    range: Range<usize>,
    grain: usize,
    leaf: &(impl Fn(Range<usize>) -> T + Sync),
    merge: &(impl Fn(T, T) -> T + Sync),
) -> T {
    if range.len() <= grain.max(1) {
        checkpoint();
        return leaf(range);
    }
    let middle = range.start + range.len() / 2;
    let (left, right) = rayon::join(
        || reduce(range.start..middle, grain, leaf, merge),
        || reduce(middle..range.end, grain, leaf, merge),
    );
    merge(left, right)
}

/// Does `work` on `0..count` in parallel. On failure, the error is that of the earliest item to fail.
pub fn try_map<T: Send, E: Send>(
    count: usize,
    work: impl Fn(usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    let first_failure = AtomicUsize::new(usize::MAX);
    let attempt = |item: usize| {
        checkpoint();
        (item < first_failure.load(Relaxed))
            .then(|| work(item).inspect_err(|_| _ = first_failure.fetch_min(item, Relaxed)))
    };
    let results: Vec<_> = (0..count).into_par_iter().map(attempt).collect();
    results.into_iter().flatten().collect()
}

/// Runs `async` code that has nothing to wait for, as a fit on a table in memory has not.
pub fn run_now<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("only a table in chunks is waited for"),
    }
}
