//! Running many fits side by side, so that one pass over the chunks serves them all.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use super::Chunks;
use super::bitset::BitSet;
use super::pass::{Pass, Question, Questions, changed};
use super::statistic::Total;
use crate::error::PackedError;
use crate::message::Key;
use crate::split::Rows;
use crate::table::{Outcome, Table};
use crate::wire::encode;
use crate::words::bytes;
use crate::{Error, ErrorKind, Result};

/// The fits' sums and predictions may together take the memory limit divided by this.
const BUDGET_DIVISOR: usize = 4;

/// Where the answer to a question is left for one fit that asked it.
type Mailbox = Arc<Mutex<Option<Result<Total>>>>;

/// A question that awaits the next pass.
struct Waiting {
    rows: Arc<BitSet>,
    question: Question,
    /// The question as bytes, by which equal ones are found.
    key: Vec<u8>,
    askers: Vec<Mailbox>,
}

/// Collects the questions of fits, and answers them in passes.
///
/// Every fit is polled on the calling thread, so the locks here are never contended. They are there because
/// the fold loop, which runs on many threads in memory, needs its training rows to be `Sync`.
pub(crate) struct Scheduler<'a> {
    chunks: &'a dyn Chunks,
    /// The rows that take part, as a table with no column.
    pub(super) table: &'a Table,
    pub(super) rows: &'a Rows,
    /// How many leading steps all the fits have in common.
    shared_steps: usize,
    waiting: Mutex<Vec<Waiting>>,
    reserved: AtomicUsize,
}

/// Memory that is set aside until this is dropped.
pub(super) struct Reservation<'a> {
    reserved: &'a AtomicUsize,
    size: usize,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.reserved.fetch_sub(self.size, Relaxed);
    }
}

impl<'a> Scheduler<'a> {
    pub fn new(chunks: &'a dyn Chunks, table: &'a Table, rows: &'a Rows, shared_steps: usize) -> Self {
        Self { chunks, table, rows, shared_steps, waiting: Mutex::default(), reserved: 0.into() }
    }

    /// Runs `work` to its end, with a pass each time that all of it is waiting.
    pub fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = pin!(work);
        loop {
            if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return result;
            }
            let waiting = std::mem::take(&mut *lock(&self.waiting));
            if !waiting.is_empty() {
                self.pass(waiting)?;
            }
        }
    }

    /// The bytes that all the fits together may set aside.
    pub(super) fn budget(&self) -> usize {
        self.table.budget().limit() / BUDGET_DIVISOR
    }

    /// Waits until the budget has `size` bytes for `what`. A fit must hold no other reservation meanwhile,
    /// or it could wait for itself.
    pub(super) async fn reserve(&self, size: usize, what: &str) -> Result<Reservation<'_>> {
        if size > self.table.budget().limit() {
            let needed = bytes(size as f64);
            let limit = bytes(self.table.budget().limit() as f64);
            return Err(Error::new(format!("{what} would need {needed}, past the memory limit of {limit}"))
                .cure(message!(
                    "use fewer classes, or fewer features as `select` gives, or raise {}",
                    Key::MaxMemory
                ))
                .with_kind(ErrorKind::OutOfMemory));
        }
        poll_fn(|_| {
            let reserved = self.reserved.load(Relaxed);
            let fits = reserved == 0 || reserved.saturating_add(size) <= self.budget();
            if fits { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        self.reserved.fetch_add(size, Relaxed);
        Ok(Reservation { reserved: &self.reserved, size })
    }

    /// Waits for the answer. Fits that ask the same of the same rows share it.
    pub(super) async fn ask(&self, rows: &Arc<BitSet>, question: Question) -> Result<Total> {
        let mailbox = self.enqueue(rows, question)?;
        poll_fn(|_| lock(&mailbox).take().map_or(Poll::Pending, Poll::Ready)).await
    }

    fn enqueue(&self, rows: &Arc<BitSet>, question: Question) -> Result<Mailbox> {
        let mailbox = Mailbox::default();
        let key = encode(&question)?;
        let mut waiting = lock(&self.waiting);
        match waiting.iter_mut().find(|other| Arc::ptr_eq(&other.rows, rows) && other.key == key) {
            Some(other) => other.askers.push(mailbox.clone()),
            None => {
                waiting.push(Waiting { rows: rows.clone(), question, key, askers: vec![mailbox.clone()] })
            }
        }
        Ok(mailbox)
    }

    fn pass(&self, waiting: Vec<Waiting>) -> Result<()> {
        let (rows_asked, all, askers): (_, _, Vec<_>) =
            waiting.into_iter().map(|each| (each.rows, each.question, each.askers)).collect();
        let outcome = self.rows.outcome.clone();
        let kind = outcome.as_ref().map(Outcome::kind).cloned();
        let questions = Questions { shared: self.shared_steps, kind, all };
        let pass = Pass { questions, rows_asked, rows: self.table.clone(), outcome };
        let mut totals = self.chunks.answer(&pass)?.0.into_iter();
        for askers in askers {
            let total = totals.next().flatten().ok_or_else(changed)?.map_err(PackedError::into_error);
            for (mailbox, total) in askers.iter().zip(std::iter::repeat_n(total, askers.len())) {
                *lock(mailbox) = Some(total);
            }
        }
        Ok(())
    }
}

/// Runs all of `tasks` side by side. On failure, the error is that of the first to fail.
///
/// It polls every task each time, because nothing here wakes one. `futures::future::try_join_all` polls only
/// those that were woken once it has over 30, and so would hang.
pub(super) async fn try_join_all<T>(
    tasks: impl Iterator<Item = impl Future<Output = Result<T>>>,
) -> Result<Vec<T>> {
    let mut running: Vec<_> = tasks.map(|task| Some(Box::pin(task))).collect();
    let mut results: Vec<Option<T>> = running.iter().map(|_| None).collect();
    poll_fn(|context| {
        for (task, result) in running.iter_mut().zip(&mut results) {
            if let Some(Poll::Ready(output)) = task.as_mut().map(|task| task.as_mut().poll(context)) {
                *task = None;
                *result = Some(output?);
            }
        }
        if running.iter().any(Option::is_some) {
            return Poll::Pending;
        }
        Poll::Ready(Ok(results.drain(..).flatten().collect()))
    })
    .await
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
