//! Stopping work that a user has interrupted, from wherever it has got to.
//!
//! Work unwinds rather than returns, so that no signature carries the possibility. Only the threads of
//! a pool that asked for this ever do, and the pool's owner catches it.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

thread_local! {
    static WATCHED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// What interrupted work unwinds with.
#[derive(Debug)]
pub struct Interrupted;

/// Has the engine's work on this thread unwind with [`Interrupted`] once `flag` is raised.
pub fn watch(flag: Arc<AtomicBool>) {
    WATCHED.with(|watched| _ = watched.set(flag));
}

/// A place at which long work may stop.
#[inline]
pub(crate) fn checkpoint() {
    if WATCHED.with(|watched| watched.get().is_some_and(|flag| flag.load(Relaxed))) {
        std::panic::resume_unwind(Box::new(Interrupted));
    }
}
