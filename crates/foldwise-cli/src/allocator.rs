//! The command's allocator, which keeps near a tight limit, and ends with an error where Rust's would abort.

#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;
use std::sync::Once;

use foldwise_study::internal::address_space;
use mimalloc::{MiMalloc, option_set, sys};

/// Under this limit, what the allocator holds back for speed would be a large share of it.
const TIGHT: usize = 1 << 30;
/// Under this limit, memory is freed with no delay, since even a short one holds back about 30 MB.
const VERY_TIGHT: usize = 1 << 28;
/// Long enough for one chunk's buffers to serve the next. Faulting them in again would take most of a pass.
const SHORT_DELAY_MS: std::ffi::c_long = 10;
/// In this much address space, mimalloc could not reserve its usual arena.
const NO_ARENA: u64 = 1 << 30;
const LARGE_KIB: std::ffi::c_long = 8 << 10;

/// Under a tight `limit`, has freed memory go back to the system soon.
pub fn suit(limit: usize) {
    if limit > TIGHT {
        return;
    }
    option_set(sys::mi_option_purge_delay, if limit > VERY_TIGHT { SHORT_DELAY_MS } else { 0 });
    if address_space().is_some_and(|space| space <= NO_ARENA) {
        // An arena keeps its address space, so large blocks are mapped by themselves.
        option_set(sys::mi_option_arena_max_object_size, LARGE_KIB);
    }
    // The C library serves only a few calls, yet would reserve 64 MB of address space for each thread.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this takes only numbers, and affects only later allocations.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
    // Each thread would otherwise round its many small pages up to huge ones.
    #[cfg(target_os = "linux")]
    // SAFETY: this request takes only numbers, and changes no memory that is in use.
    unsafe {
        libc::prctl(libc::PR_SET_THP_DISABLE, 1_usize, 0_usize, 0_usize, 0_usize);
    }
}

/// mimalloc keeps the pages that one fold frees for the next, where the system's would fault them in again.
pub struct Allocator;

/// The engine reserves memory by estimates, and the system can still refuse what fits them. Nothing here may
/// allocate.
fn granted(memory: *mut u8) -> *mut u8 {
    static REFUSAL: Once = Once::new();
    if memory.is_null() {
        REFUSAL.call_once(|| {
            _ = std::io::stderr().write_all(
                b"error: the system could not spare any more memory\n\
                  help: give a lower --max-memory or fewer --threads, or raise the system's limit\n",
            );
            std::process::exit(2)
        });
    }
    memory
}

// SAFETY: every call is passed to mimalloc unchanged, and so is its result.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises hold for the inner allocator too.
        granted(unsafe { MiMalloc.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        granted(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`.
        granted(unsafe { MiMalloc.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe { MiMalloc.dealloc(memory, layout) }
    }
}
