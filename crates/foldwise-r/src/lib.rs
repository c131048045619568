//! The native routines of the R package in `r/foldwise`.
//!
//! No routine calls R code. Each starts a [`job::Job`], which R then polls, so R's errors and interrupts never
//! jump over Rust's frames.
#![cfg(feature = "r")]
// extendr's macros write public functions without docs.
#![allow(missing_docs)]

mod columns;
mod events;
mod job;
mod model;
mod options;
mod prepared;
mod probe;
mod report;
mod run;
mod spelling;
mod study;
mod table;
mod values;

use extendr_api::extendr_module;

/// It keeps the pages that one fold frees for the next, where the system's would fault them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

extendr_module! {
    mod foldwise;
    use events;
    use model;
    use options;
    use prepared;
    use probe;
    use report;
    use run;
    use study;
    use table;
}
