//! Putting off Ctrl-C while a result is half written, for as long as it takes to remove it.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

static IS_IDLE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
/// The signal that was put off, or 0.
static PENDING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Has an interruption clear up any unfinished output before it ends the process.
pub fn clear_up_on_interrupt() {
    for signal in [SIGINT, SIGTERM] {
        // Without the handlers an interruption leaves a hidden scratch file, and no result is harmed.
        _ = flag::register_conditional_default(signal, IS_IDLE.clone())
            .and_then(|_| flag::register_usize(signal, PENDING.clone(), signal as usize));
    }
}

pub(crate) fn is_interrupted() -> bool {
    PENDING.load(SeqCst) != 0
}

/// While this lives, an interruption only makes writing fail. It takes effect when this is dropped.
pub(crate) struct Deferral;

impl Deferral {
    pub fn new() -> Self {
        IS_IDLE.store(false, SeqCst);
        Self
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        IS_IDLE.store(true, SeqCst);
        if let signal @ 1.. = PENDING.load(SeqCst) {
            _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}

/// A file that takes no more once the process has been interrupted.
pub(super) struct Interruptible<'a>(pub &'a std::fs::File);

impl io::Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if is_interrupted() { Err(io::Error::other("interrupted")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
