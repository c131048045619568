//! One memory limit for all the work on a table.
//!
//! Work reserves its memory before taking it. If other work holds too much, it fails at once rather than
//! waits, since a rayon thread that waited might be holding up that very work. [`try_map`] then starts it
//! again with fewer items at once. So an error reaches the user only if the work could not run alone.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::kernel::parallel;
use crate::message::{Key, Message};
use crate::words::bytes;
use crate::{Error, ErrorKind, Result};

/// A limit, and what is held against it. All sizes are in bytes.
#[derive(Debug)]
pub(crate) struct Budget {
    limit: usize,
    /// What the table itself takes.
    input: usize,
    reserved: AtomicUsize,
    /// What work may take besides, by rough estimates.
    scratch: AtomicUsize,
}

/// The calls of [`try_map`], in the whole process, that have several items under way.
static SIDE_BY_SIDE: AtomicUsize = AtomicUsize::new(0);

/// Counts as one of those until it is dropped, which an interruption does too.
struct SideBySide;

impl SideBySide {
    fn new() -> Self {
        SIDE_BY_SIDE.fetch_add(1, Relaxed);
        Self
    }
}

impl Drop for SideBySide {
    fn drop(&mut self) {
        SIDE_BY_SIDE.fetch_sub(1, Relaxed);
    }
}

/// Memory that some work needs.
pub(crate) struct Need<'a> {
    /// Without this many numbers it cannot be done.
    pub numbers: f64,
    /// What needs them, and how to need fewer.
    pub explain: &'a dyn Fn() -> (String, Message),
}

/// Memory that is set aside until this is dropped.
#[derive(Debug, Default)]
#[must_use = "the memory is given back when this is dropped"]
pub(crate) struct Reservation {
    budget: Option<Arc<Budget>>,
    size: usize,
    scratch: usize,
}

/// Sizes are multiplied as floats, which cannot overflow. No allocation is larger than this gives.
fn size_of_numbers(numbers: f64) -> usize {
    (numbers * size_of::<f64>() as f64).min(2e15) as usize
}

impl Budget {
    pub fn new(limit: usize, input: usize) -> Arc<Self> {
        Arc::new(Self { limit, input, reserved: AtomicUsize::new(0), scratch: AtomicUsize::new(0) })
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Whether so many numbers would fit beside all that is held now.
    pub fn has_room(&self, numbers: f64) -> bool {
        self.fits(self.reserved.load(Relaxed), numbers)
    }

    fn fits(&self, reserved: usize, numbers: f64) -> bool {
        (self.input + reserved) as f64 + numbers * size_of::<f64>() as f64 <= self.limit as f64
    }

    /// Refuses what would not fit even if nothing else were held.
    pub fn afford(&self, need: &Need<'_>) -> Result<()> {
        if self.fits(0, need.numbers) { Ok(()) } else { Err(self.refusal(need, self.input)) }
    }

    /// Sets the memory aside, if it fits beside all that is held.
    pub fn reserve(self: &Arc<Self>, need: &Need<'_>) -> Result<Reservation> {
        self.afford(need)?;
        let size = size_of_numbers(need.numbers);
        let scratch = if SIDE_BY_SIDE.load(Relaxed) > 0 { self.scratch.load(Relaxed) } else { 0 };
        let add = |reserved: usize| self.fits(reserved + scratch, need.numbers).then_some(reserved + size);
        match self.reserved.fetch_update(Relaxed, Relaxed, add) {
            Ok(_) => Ok(Reservation { budget: Some(self.clone()), size, scratch: 0 }),
            Err(reserved) => Err(self.refusal(need, self.input + reserved + scratch).for_now()),
        }
    }

    /// Counts memory that has been taken already.
    pub fn hold(self: &Arc<Self>, numbers: f64) -> Reservation {
        let size = size_of_numbers(numbers);
        self.reserved.fetch_add(size, Relaxed);
        Reservation { budget: Some(self.clone()), size, scratch: 0 }
    }

    fn refusal(&self, need: &Need<'_>, held: usize) -> Error {
        let ((what, cure), needed) = ((need.explain)(), need.numbers * size_of::<f64>() as f64);
        let beside = match needed > self.limit as f64 {
            true => String::new(),
            false => format!(" beside the {} in use", bytes(held as f64)),
        };
        // Less of a small part would not help.
        let cure = if 10.0 * needed < held as f64 { "use a smaller table".into() } else { cure };
        let limit = bytes(self.limit as f64);
        Error::new(format!("{what} would need {}{beside}, past the memory limit of {limit}", bytes(needed)))
            .cure(message!("{}, or raise {}", cure, Key::MaxMemory))
            .with_kind(ErrorKind::OutOfMemory)
    }
}

impl Reservation {
    /// Adds what the work may take as well, by a rough estimate. That keeps other work from starting beside
    /// it, but is no ground to refuse the work itself.
    pub fn with_scratch(mut self, numbers: f64) -> Self {
        if let Some(budget) = &self.budget {
            let scratch = size_of_numbers(numbers);
            budget.scratch.fetch_add(scratch, Relaxed);
            self.scratch += scratch;
        }
        self
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if let Some(budget) = &self.budget {
            budget.reserved.fetch_sub(self.size, Relaxed);
            budget.scratch.fetch_sub(self.scratch, Relaxed);
        }
    }
}

/// Does `work` on `0..count`, on as many items at once as the memory allows.
pub(crate) fn try_map<T: Send>(count: usize, work: &(dyn Fn(usize) -> Result<T> + Sync)) -> Result<Vec<T>> {
    let mut results: Vec<Option<T>> = (0..count).map(|_| None).collect();
    let (mut waiting, mut at_once) = (VecDeque::from_iter(0..count), count);
    while !waiting.is_empty() {
        let batch: Vec<usize> = waiting.drain(..at_once.min(waiting.len())).collect();
        let _side_by_side = (batch.len() > 1).then(SideBySide::new);
        let attempt = |at: usize| match work(batch[at]) {
            Err(error) if error.is_for_now() && batch.len() > 1 => Ok(None),
            result => result.map(Some),
        };
        for (&item, result) in batch.iter().zip(parallel::try_map(batch.len(), attempt)?).rev() {
            if result.is_none() {
                waiting.push_front(item);
                at_once = (batch.len().min(rayon::current_num_threads()) / 2).max(1);
            }
            results[item] = result;
        }
    }
    Ok(results.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reserve(budget: &Arc<Budget>, numbers: f64) -> Result<Reservation> {
        budget.reserve(&Need { numbers, explain: &|| ("the sums".into(), "use fewer".into()) })
    }

    #[test]
    fn the_input_and_every_reservation_count_until_it_is_dropped() {
        let budget = Budget::new(8_000, 1_600);
        let first = (reserve(&budget, 500.0).unwrap(), budget.hold(100.0));
        assert!(budget.has_room(200.0) && !budget.has_room(201.0));
        let error = reserve(&budget, 500.0).unwrap_err();
        assert!(error.is_for_now() && error.message().contains("beside the 6.4 kB in use"), "{error}");
        drop(first);
        assert!(reserve(&budget, 800.0).is_ok() && !reserve(&budget, 801.0).unwrap_err().is_for_now());
    }

    #[test]
    fn scratch_keeps_other_work_from_starting() {
        let budget = Budget::new(8_000, 0);
        let _held = (reserve(&budget, 100.0).unwrap().with_scratch(800.0), SideBySide::new());
        assert!(reserve(&budget, 100.0).is_ok() && reserve(&budget, 101.0).unwrap_err().is_for_now());
    }

    #[test]
    fn nested_work_that_fits_only_one_at_a_time_is_all_done() {
        let (budget, pool) = (Budget::new(8_000, 0), rayon::ThreadPoolBuilder::new().num_threads(8).build());
        let run = |inner_need: f64| {
            try_map(6, &|outer| {
                let _held = reserve(&budget, 300.0)?;
                try_map(4, &|inner| {
                    let _held = reserve(&budget, inner_need)?;
                    std::thread::sleep(std::time::Duration::from_millis(1));
                    Ok(4 * outer + inner)
                })
            })
        };
        let (fitting, too_large) = pool.unwrap().install(|| (run(700.0), run(701.0)));
        assert_eq!(fitting.unwrap().concat(), Vec::from_iter(0..24));
        assert_eq!(too_large.unwrap_err().kind(), ErrorKind::OutOfMemory);
        assert!(budget.has_room(1_000.0));
    }
}
