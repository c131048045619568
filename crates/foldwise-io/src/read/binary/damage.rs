//! Damaged files: their error, and a guard around decoders that panic on them.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use foldwise::{Error, Result};

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn damaged(reason: impl Display) -> Error {
    // A decoder's message may quote any amount of the file.
    let reason: String = reason.to_string().chars().take(200).collect();
    Error::new(format!("the file is cut short or damaged ({})", reason.trim()))
        .cure("download, copy or export it again")
}

/// Runs another crate's decoder, and reports a panic in it as a damaged file.
pub(super) fn contained<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    // The hook runs before the panic is caught, and would print a crash report above the error.
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CONTAINED.get() {
                report(panic);
            }
        }));
    });
    let was_contained = IS_CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_CONTAINED.set(was_contained);
    outcome.unwrap_or_else(|_| Err(damaged("its parts contradict each other")))
}
