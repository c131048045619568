//! Doing the engine's work on its own threads, while Python's runs, interrupts and serves it.

use std::cell::OnceCell;
use std::error::Error as _;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use foldwise::internal::{self, Worded};
use foldwise::{Error, Result};
use foldwise_study::internal::{defect, parse_threads, underlined};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::spelling::as_keyword;

/// How often Python gets to see a Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(50);

struct Pool {
    threads: ThreadPool,
    wanted: usize,
    process: u32,
    is_interrupted: Arc<AtomicBool>,
    caller: Serving,
}

/// The call that a pool is working for.
type Serving = Arc<Mutex<Option<Caller>>>;

thread_local! {
    /// That of this thread's pool. A fitted estimator outlives the call that made it, so it cannot hold its own.
    static SERVING: OnceCell<Serving> = const { OnceCell::new() };
}

/// Each call has a pool to itself, so that an interruption stops no other. This is locked only while
/// attached to Python, and so never across a fork.
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

impl Pool {
    fn take(wanted: usize) -> Result<Self> {
        let (mut idle, process) = (IDLE.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
        // A forked child has its parent's pools and none of their threads, so it must not even drop them.
        idle.extract_if(.., |pool| pool.process != process).for_each(std::mem::forget);
        if let Some(at) = idle.iter().position(|pool| pool.wanted == wanted) {
            return Ok(idle.swap_remove(at));
        }
        let is_interrupted = Arc::new(AtomicBool::new(false));
        let caller = Serving::default();
        let (flag, serving) = (is_interrupted.clone(), caller.clone());
        let start = move |_| {
            internal::watch(flag.clone());
            SERVING.with(|own| _ = own.set(serving.clone()));
        };
        // joblib sets this in its workers, so that they share the cores rather than each take them all.
        let shared = || std::env::var("OMP_NUM_THREADS").ok()?.parse().ok();
        let count = if wanted > 0 { wanted } else { shared().unwrap_or(0) };
        let built = ThreadPoolBuilder::new().num_threads(count).start_handler(start).build();
        let threads = built.map_err(|error| {
            Error::new(format!("cannot start threads: {error}")).cure("give fewer threads")
        })?;
        Ok(Self { threads, wanted, process, is_interrupted, caller })
    }

    fn work_for(&self, caller: Option<Caller>) {
        *self.caller.lock().unwrap_or_else(PoisonError::into_inner) = caller;
    }

    fn put_back(self) {
        self.work_for(None);
        self.is_interrupted.store(false, Relaxed);
        IDLE.lock().unwrap_or_else(PoisonError::into_inner).push(self);
    }
}

enum Message {
    Call(Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>),
    Done,
}

/// A way for the engine to run Python code on the thread that called it, where Ctrl-C, warning
/// filters and scikit-learn's settings all hold.
#[derive(Clone)]
pub struct Caller(Sender<Message>);

impl Caller {
    /// That of the work that this thread is doing.
    pub fn current() -> Result<Self> {
        let current = SERVING.with(|own| own.get()?.lock().unwrap_or_else(PoisonError::into_inner).clone());
        current.ok_or_else(|| defect(Some(Box::new("Python is out of reach"))))
    }

    /// If `code` raises an ordinary exception, that becomes an error, to which the engine adds the fold.
    pub fn attempt<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        self.run(move |py| match code(py) {
            Err(exception) if exception.is_instance_of::<PyException>(py) => as_error(py, exception).map(Err),
            result => result.map(Ok),
        })?
    }

    /// If `code` raises, the work stops, and the exception is what the call to the engine raises.
    pub fn run<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = channel();
        self.start(move |py| code(py).map(|value| _ = reply.send(value)));
        answer.recv().map_err(|_| Error::new("Python raised an exception"))
    }

    /// The same, without waiting for the code to run.
    pub fn start(&self, code: impl FnOnce(Python<'_>) -> PyResult<()> + Send + 'static) {
        _ = self.0.send(Message::Call(Box::new(code)));
    }
}

/// Does `job` on this many threads, or one a core for 0, with the interpreter released.
pub fn work<T: Send>(
    py: Python<'_>,
    threads: usize,
    job: impl FnOnce(Caller) -> Result<T> + Send,
) -> PyResult<T> {
    let pool = Pool::take(threads).map_err(|error| raise(py, error))?;
    let ((sender, messages), mut outcome) = (channel(), None);
    pool.work_for(Some(Caller(sender.clone())));
    let raised = pool.threads.in_place_scope(|scope| {
        scope.spawn(|_| {
            outcome = Some(catch_unwind(AssertUnwindSafe(|| job(Caller(sender.clone())))));
            _ = sender.send(Message::Done);
        });
        serve(py, messages, &pool.is_interrupted)
    });
    pool.put_back();
    match (raised, outcome) {
        (Some(exception), _) => Err(exception),
        (None, Some(Ok(result))) => result.map_err(|error| raise(py, error)),
        (None, panicked) => Err(raise(py, defect(panicked.and_then(std::result::Result::err)))),
    }
}

/// Waits for the work to end. Returns the first exception, after which nothing more is run.
fn serve(py: Python<'_>, mut messages: Receiver<Message>, is_interrupted: &AtomicBool) -> Option<PyErr> {
    let mut raised = None;
    loop {
        let message;
        (message, messages) = py.detach(move || (messages.recv_timeout(PATIENCE), messages));
        let result = match message {
            Ok(Message::Done) | Err(RecvTimeoutError::Disconnected) => return raised,
            _ if raised.is_some() => continue,
            Ok(Message::Call(code)) => code(py),
            Err(RecvTimeoutError::Timeout) => py.check_signals(),
        };
        raised = result.err().inspect(|_| is_interrupted.store(true, Relaxed));
    }
}

/// The error for an exception. Unless that is foldwise's own, the error keeps it, to be raised again.
fn as_error(py: Python<'_>, exception: PyErr) -> PyResult<Error> {
    let value = exception.value(py);
    if !value.is_instance(&py.import("foldwise._errors")?.getattr("FoldwiseError")?)? {
        let text = exception.to_string();
        let first_line = text.lines().next().unwrap_or_default();
        return Ok(internal::caused_by(Error::new(first_line.to_owned()), Box::new(exception)));
    }
    let help: Option<String> = value.getattr("help")?.extract()?;
    let error = Error::new(value.getattr("message")?.extract::<String>()?);
    Ok(if let Some(help) = help { error.cure(help) } else { error })
}

/// The exception for an error.
pub fn raise(py: Python<'_>, error: Error) -> PyErr {
    let error = error.spelled(as_keyword);
    if let Some(exception) = error.source().and_then(|source| source.downcast_ref::<PyErr>()) {
        let note = (exception.value(py), format!("In foldwise: {}", error.message()));
        let noted = py.import("foldwise._errors").and_then(|errors| errors.call_method1("add_note", note));
        return noted.err().unwrap_or_else(|| exception.clone_ref(py));
    }
    let mistake = underlined(&error);
    let made = py
        .import("foldwise._errors")
        .and_then(|errors| errors.call_method1("FoldwiseError", (error.message(), error.help(), mistake)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

/// The number of threads that a keyword's text asks for.
#[pyfunction]
pub fn thread_count(py: Python<'_>, text: &str) -> PyResult<usize> {
    parse_threads(text).map_err(|cure| raise(py, Error::new("invalid value for `threads`").cure(cure)))
}
