//! Running many fits in step, so that one pass serves them all.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use super::pass::{Pass, Question, Questions, changed};
use super::want::Total;
use super::{Chunks, Marks};
use crate::error::PackedError;
use crate::message::Key;
use crate::table::{Outcome, Table};
use crate::wire::encode;
use crate::words::bytes;
use crate::{Error, ErrorKind, Result};

/// The share of the memory limit that the fits' sums and predictions may take at one time.
const ROOM: usize = 4;

type Slot = Rc<Cell<Option<Result<Total>>>>;

/// A question that awaits the next pass, and all who asked it.
struct Waiting {
    marks: Arc<Marks>,
    question: Question,
    key: Vec<u8>,
    askers: Vec<Slot>,
}

pub(crate) struct Rounds<'a> {
    chunks: &'a dyn Chunks,
    /// The rows that take part, with no column.
    pub(super) rows: &'a Table,
    outcome: Option<&'a Outcome>,
    /// How many leading steps all the fits have in common.
    shared: usize,
    waiting: RefCell<Vec<Waiting>>,
    reserved: Cell<usize>,
}

/// Memory that is set aside until this is dropped.
pub(crate) struct Reserved<'a>(&'a Cell<usize>, usize);

impl Drop for Reserved<'_> {
    fn drop(&mut self) {
        self.0.update(|reserved| reserved - self.1);
    }
}

impl<'a> Rounds<'a> {
    pub fn new(chunks: &'a dyn Chunks, rows: &'a Table, outcome: Option<&'a Outcome>, shared: usize) -> Self {
        Self { chunks, rows, outcome, shared, waiting: RefCell::default(), reserved: Cell::new(0) }
    }

    /// Runs `work` to its end, with a pass each time that all of it is waiting.
    pub fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = pin!(work);
        loop {
            if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return result;
            }
            let waiting = self.waiting.take();
            if !waiting.is_empty() {
                self.pass(waiting)?;
            }
        }
    }

    /// Runs all of `tasks` side by side. On failure, the error is that of the earliest to fail.
    pub async fn all<T>(tasks: impl Iterator<Item = impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
        let mut tasks: Vec<_> = tasks.map(|task| (Some(Box::pin(task)), None)).collect();
        poll_fn(|context| {
            for (running, done) in &mut tasks {
                if let Some(Poll::Ready(result)) = running.as_mut().map(|task| task.as_mut().poll(context)) {
                    (*running, *done) = (None, Some(result?));
                }
            }
            if tasks.iter().any(|(running, _)| running.is_some()) {
                return Poll::Pending;
            }
            Poll::Ready(Ok(tasks.drain(..).filter_map(|(_, done)| done).collect()))
        })
        .await
    }

    /// The bytes that all the fits together may set aside.
    pub fn room(&self) -> usize {
        self.rows.memory_limit() / ROOM
    }

    /// Waits until there is room for `size` bytes of `what`. Nothing else may be set aside meanwhile.
    pub async fn reserve(&self, size: usize, what: &str) -> Result<Reserved<'_>> {
        if size > self.rows.memory_limit() {
            let [needed, limit] = [size, self.rows.memory_limit()].map(|size| bytes(size as f64));
            return Err(Error::new(format!("{what} would need {needed}, past the memory limit of {limit}"))
                .cure(message!("use fewer features, such as with `select`, or raise {}", Key::MaxMemory))
                .with_kind(ErrorKind::OutOfMemory));
        }
        let has_room = || self.reserved.get() == 0 || self.reserved.get().saturating_add(size) <= self.room();
        poll_fn(|_| if has_room() { Poll::Ready(()) } else { Poll::Pending }).await;
        self.reserved.update(|reserved| reserved + size);
        Ok(Reserved(&self.reserved, size))
    }

    /// Waits for the answer. Candidates that ask the same of the same rows share it.
    pub(super) async fn ask(&self, marks: &Arc<Marks>, question: Question) -> Result<Total> {
        let (slot, key) = (Slot::default(), encode(&question)?);
        {
            let mut waiting = self.waiting.borrow_mut();
            match waiting.iter_mut().find(|other| Arc::ptr_eq(&other.marks, marks) && other.key == key) {
                Some(other) => other.askers.push(slot.clone()),
                None => {
                    waiting.push(Waiting { marks: marks.clone(), question, key, askers: vec![slot.clone()] })
                }
            }
        }
        poll_fn(|_| slot.take().map_or(Poll::Pending, Poll::Ready)).await
    }

    fn pass(&self, waiting: Vec<Waiting>) -> Result<()> {
        let (marks, all, askers): (_, _, Vec<_>) =
            waiting.into_iter().map(|each| (each.marks, each.question, each.askers)).collect();
        let questions =
            Questions { shared: self.shared, kind: self.outcome.map(Outcome::kind).cloned(), all };
        let pass = Pass { questions, marks, rows: self.rows.clone(), outcome: self.outcome.cloned() };
        let mut totals = self.chunks.answer(&pass)?.0.into_iter();
        for askers in askers {
            let total = totals.next().flatten().ok_or_else(changed)?.map_err(PackedError::into_error);
            askers
                .iter()
                .zip(std::iter::repeat_n(total, askers.len()))
                .for_each(|(slot, total)| slot.set(Some(total)));
        }
        Ok(())
    }
}
