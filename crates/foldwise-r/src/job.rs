//! The engine's work on threads of its own, which R polls.
//!
//! The threads have all ended by the time that R gets a result, so R may fork at any time between calls.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use foldwise::internal::audit::Answer;
use foldwise::internal::{self, Key};
use foldwise::{Error, Result, Warning, message};
use foldwise_study::Note;
use foldwise_study::internal::defect;
use rayon::{ThreadBuilder, ThreadPoolBuilder};

/// The longest that R waits before it gets to see an interrupt.
const PATIENCE: Duration = Duration::from_millis(50);

/// What a job tells R. `T` stands for a value that R is to be given.
pub enum Event<T> {
    /// The number of fits done, and the number in all.
    Progress(usize, usize),
    Notes(Vec<Note>),
    Warnings(Vec<Warning>),
    /// A table for a function that is being probed, and where to send its output.
    Trial(T, Sender<Answer>),
    Done(Result<T>),
}

/// The job's end of its link to R.
pub struct Link<T> {
    events: Sender<Event<T>>,
    progress: Arc<Mutex<(usize, usize)>>,
}

impl<T> Clone for Link<T> {
    fn clone(&self) -> Self {
        Self { events: self.events.clone(), progress: self.progress.clone() }
    }
}

impl<T> Link<T> {
    pub fn progress(&self, done: usize, total: usize) {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) = (done, total);
    }

    pub fn note(&self, notes: &[Note]) {
        _ = self.events.send(Event::Notes(notes.to_vec()));
    }

    pub fn warn(&self, warnings: &[Warning]) {
        _ = self.events.send(Event::Warnings(warnings.to_vec()));
    }

    /// Waits for R to run the probed function on a trial.
    pub fn ask(&self, trial: T) -> Result<Answer> {
        let (reply, answer) = channel();
        _ = self.events.send(Event::Trial(trial, reply));
        answer.recv().map_err(|_| Error::new("the probed function stopped"))
    }
}

/// R's end. Dropping it interrupts the work.
pub struct Job<T> {
    events: Receiver<Event<T>>,
    progress: Arc<Mutex<(usize, usize)>>,
    is_interrupted: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> Job<T> {
    /// Starts `work` on this many threads, or one a core for 0.
    pub fn start(threads: usize, work: impl FnOnce(&Link<T>) -> Result<T> + Send + 'static) -> Self {
        let (sender, events) = channel();
        let link = Link { events: sender.clone(), progress: Arc::default() };
        let progress = link.progress.clone();
        let is_interrupted = Arc::<AtomicBool>::default();
        let flag = is_interrupted.clone();
        let spawned = thread::Builder::new().spawn(move || {
            let result = on_threads(threads, flag, || work(&link));
            _ = link.events.send(Event::Done(result));
        });
        let thread = spawned.map_err(|error| _ = sender.send(Event::Done(Err(no_threads(error))))).ok();
        Self { events, progress, is_interrupted, thread }
    }

    /// The next event, or after a short wait, the progress.
    pub fn wait(&mut self) -> Event<T> {
        let event = match self.events.recv_timeout(PATIENCE) {
            Ok(event) => event,
            Err(RecvTimeoutError::Disconnected) => Event::Done(Err(defect(None))),
            Err(RecvTimeoutError::Timeout) => {
                let (done, total) = *self.progress.lock().unwrap_or_else(PoisonError::into_inner);
                Event::Progress(done, total)
            }
        };
        if let Event::Done(_) = event
            && let Some(thread) = self.thread.take()
        {
            _ = thread.join();
        }
        event
    }

    /// Interrupts the work, waits a little, and says whether it has ended.
    pub fn stop(&mut self) -> bool {
        self.is_interrupted.store(true, Relaxed);
        self.thread.is_none() || matches!(self.wait(), Event::Done(_))
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.is_interrupted.store(true, Relaxed);
    }
}

/// Does `work` on a new pool, and waits for its threads to end. A panic becomes an error.
pub fn on_threads<T: Send>(
    threads: usize,
    is_interrupted: Arc<AtomicBool>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let mut workers = Vec::new();
    let spawn =
        |worker: ThreadBuilder| thread::Builder::new().spawn(|| worker.run()).map(|one| workers.push(one));
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .start_handler(move |_| internal::watch(is_interrupted.clone()))
        .spawn_handler(spawn)
        .build();
    let result = pool.map_err(no_threads).and_then(|pool| {
        catch_unwind(AssertUnwindSafe(|| pool.install(work))).unwrap_or_else(|panic| Err(defect(Some(panic))))
    });
    for worker in workers {
        _ = worker.join();
    }
    result
}

fn no_threads(error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot start threads: {error}")).cure(message!("ask for fewer with {}", Key::Threads))
}

#[cfg(test)]
mod tests {
    use foldwise::ErrorKind;

    use super::*;

    fn result(mut job: Job<u8>) -> Result<u8> {
        loop {
            if let Event::Done(result) = job.wait() {
                return result;
            }
        }
    }

    #[test]
    fn a_panic_on_any_thread_becomes_an_error() {
        let job = Job::start(2, |_| Ok(rayon::join(|| 1, || -> u8 { panic!("a broken promise") }).0));
        let error = result(job).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Defect);
        assert!(error.message().contains("a broken promise"));
        assert_eq!(result(Job::start(2, |_| Ok(7))).unwrap(), 7);
    }

    #[test]
    fn a_job_that_waits_for_an_answer_can_be_stopped() {
        let mut job = Job::start(1, |link| link.ask(0_u8).map(|_| 1));
        assert!((0..1_000).any(|_| job.stop()));
    }
}
