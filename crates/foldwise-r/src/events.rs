//! Jobs and their events, as R sees them. An event is a list of its `kind` and its `value`.

use std::sync::mpsc::Sender;

use extendr_api::prelude::{ExternalPtr, Robj, extendr, extendr_module, list};
use foldwise::internal::Worded;
use foldwise::internal::audit::Answer;
use foldwise::{Error, ErrorKind, Result};
use foldwise_study::Note;
use foldwise_study::internal::underlined;

use crate::job::{self, Event, Job};
use crate::spelling::as_argument;
use crate::values::{count, texts};

/// Only R's own thread may make R objects, so a job returns a function that makes its result.
pub type Later = Box<dyn FnOnce() -> Robj + Send>;
pub type Link = job::Link<Later>;

pub struct Running {
    job: Job<Later>,
    /// Where the answer to the latest trial goes.
    pub reply: Option<Sender<Answer>>,
}

pub fn later<T: Into<Robj>>(make: impl FnOnce() -> T + Send + 'static) -> Later {
    Box::new(|| make().into())
}

/// Starts a job, and returns the pointer by which R follows it.
pub fn start(threads: usize, work: impl FnOnce(&Link) -> Result<Later> + Send + 'static) -> Robj {
    ExternalPtr::new(Running { job: Job::start(threads, work), reply: None }).into()
}

/// The event for the end of some work, which need not have been a job.
pub fn outcome(result: Result<Robj>) -> Robj {
    match result {
        Ok(value) => event("done", value),
        Err(error) => event("error", condition(error)),
    }
}

fn event(kind: &str, value: impl Into<Robj>) -> Robj {
    list!(kind = kind, value = value.into()).into()
}

fn condition(error: Error) -> Robj {
    let error = error.spelled(as_argument);
    let code = match error.kind() {
        ErrorKind::OutOfMemory => "out-of-memory",
        ErrorKind::Io => "io",
        ErrorKind::Defect => "defect",
        _ => "invalid",
    };
    let mistake = texts(underlined(&error));
    list!(problem = texts([error.message()]), help = texts(error.help()), code = code, mistake = mistake)
        .into()
}

#[extendr]
fn job_wait(job: ExternalPtr<Running>) -> Robj {
    let mut job = job;
    match job.job.wait() {
        Event::Progress(done, total) => event("progress", list!(done = count(done), total = count(total))),
        Event::Notes(notes) => {
            let doubts: Vec<bool> = notes.iter().map(Note::is_doubtful).collect();
            event("notes", list!(text = texts(notes.iter().map(Note::to_string)), is_doubtful = doubts))
        }
        Event::Warnings(warnings) => {
            let warnings = warnings.spelled(as_argument);
            let codes = texts(warnings.iter().map(|warning| warning.code.name()));
            event(
                "warnings",
                list!(code = codes, text = texts(warnings.iter().map(|warning| &warning.message))),
            )
        }
        Event::Trial(trial, reply) => {
            job.reply = Some(reply);
            event("trial", trial())
        }
        Event::Done(result) => outcome(result.map(|make| make())),
    }
}

/// Whether the job has ended.
#[extendr]
fn job_stop(job: ExternalPtr<Running>) -> bool {
    let mut job = job;
    job.reply = None;
    job.job.stop()
}

extendr_module! {
    mod events;
    fn job_wait;
    fn job_stop;
}
