//! Putting off Ctrl-C, or a closed terminal, while a result is half written, for as long as it takes to remove it.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

static IS_IDLE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
/// The signal that was put off, or 0.
static PENDING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// How many [`Deferral`]s live. A shift report is written while its table is unfinished.
static DEFERRALS: Mutex<usize> = Mutex::new(0);

/// Has an interruption clear up any unfinished output before it ends the process.
pub fn clear_up_on_interrupt() {
    for signal in [SIGINT, SIGTERM].into_iter().chain(terminal_signals()) {
        // Without the handlers an interruption leaves a hidden scratch file, and no result is harmed.
        _ = flag::register_conditional_default(signal, IS_IDLE.clone())
            .and_then(|_| flag::register_usize(signal, PENDING.clone(), signal as usize));
    }
}

/// A closed terminal and Ctrl-\, unless they are ignored. A run under `nohup` must outlive its terminal.
#[cfg(unix)]
fn terminal_signals() -> impl Iterator<Item = i32> {
    #[allow(unsafe_code)]
    let is_ignored = |signal| {
        // SAFETY: zeros are a valid `sigaction`. With no new action, the call only writes the current one.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut current) == 0
                && current.sa_sigaction == libc::SIG_IGN
        }
    };
    [libc::SIGHUP, libc::SIGQUIT].into_iter().filter(move |&signal| !is_ignored(signal))
}

#[cfg(not(unix))]
fn terminal_signals() -> impl Iterator<Item = i32> {
    std::iter::empty()
}

pub(crate) fn is_interrupted() -> bool {
    PENDING.load(SeqCst) != 0
}

/// While this lives, an interruption only makes writing fail. It takes effect when the last is dropped.
pub(crate) struct Deferral;

impl Deferral {
    pub fn new() -> Self {
        *DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        IS_IDLE.store(false, SeqCst);
        Self
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut living = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
        *living -= 1;
        if *living > 0 {
            return;
        }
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
