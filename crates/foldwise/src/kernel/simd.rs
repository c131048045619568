//! Chooses vector instructions at run time, so that one binary suits every processor.

use std::sync::LazyLock;

use pulp::Arch;

static ARCH: LazyLock<Arch> = LazyLock::new(Arch::new);

/// Runs `work` compiled for the widest instructions that this processor has.
///
/// Only code inlined into `work` benefits, so mark the closure and its helpers `#[inline(always)]`.
/// The compiler never reorders floating-point sums, so the bits do not depend on the choice.
#[inline]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    ARCH.dispatch(work)
}

/// The smaller of the two, or `kept` if `value` is missing. One instruction, unlike `f64::min`.
#[inline(always)]
pub fn lesser(value: f64, kept: f64) -> f64 {
    if value < kept { value } else { kept }
}

/// The larger of the two, or `kept` if `value` is missing.
#[inline(always)]
pub fn greater(value: f64, kept: f64) -> f64 {
    if value > kept { value } else { kept }
}
