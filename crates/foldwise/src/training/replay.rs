//! How a step gets summaries of rows that are in chunks, without being `async` itself.
//!
//! When the step asks for a summary that is not known yet, the request is recorded and the step stops with
//! an error. Once a pass has made the summary, the step is run again from its start, and the replies so far
//! are replayed to it in order.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::summary::{Moments, Tally};
use crate::table::Columns;
use crate::{Error, Result};

/// A summary of each of some columns. With `about`, it is of half of each value's distance from that centre.
#[derive(Debug, Clone)]
pub(crate) enum Request {
    Moments { about: Option<Vec<f64>> },
    Quantiles { shares: Vec<f64>, about: Option<Vec<f64>> },
    Levels,
    ClassMoments,
    Correlations,
}

#[derive(Clone)]
pub(crate) enum Reply {
    /// One, or one for each class.
    Moments(Vec<Moments>),
    /// Lists with a value for each column.
    Figures(Vec<Vec<f64>>),
    Levels(Vec<Tally>),
}

/// One run of a step.
pub(crate) struct Replay {
    /// The replies to the requests of its earlier runs.
    replies: Vec<Arc<Reply>>,
    next: AtomicUsize,
    unanswered: OnceLock<(Vec<usize>, Request)>,
}

impl Replay {
    pub fn new(replies: Vec<Arc<Reply>>) -> Self {
        Self { replies, next: 0.into(), unanswered: OnceLock::new() }
    }

    /// The request that stopped the step, with the positions of the columns that it is about.
    pub fn unanswered(&self) -> Option<&(Vec<usize>, Request)> {
        self.unanswered.get()
    }

    fn reply(&self, columns: &Columns, request: Request) -> Option<&Reply> {
        let reply = self.replies.get(self.next.fetch_add(1, Relaxed));
        if reply.is_none() {
            let positions = (0..columns.len()).map(|column| columns.stored(column)).collect();
            _ = self.unanswered.set((positions, request));
        }
        reply.map(|reply| &**reply)
    }

    pub(super) fn moments(&self, columns: &Columns, request: Request) -> Result<Vec<Moments>> {
        let Some(Reply::Moments(moments)) = self.reply(columns, request) else { return Err(not_known()) };
        Ok(moments.clone())
    }

    pub(super) fn figures(&self, columns: &Columns, request: Request) -> Result<Vec<Vec<f64>>> {
        let Some(Reply::Figures(figures)) = self.reply(columns, request) else { return Err(not_known()) };
        Ok(figures.clone())
    }

    pub(super) fn levels(&self, columns: &Columns) -> Result<Vec<Tally>> {
        let Some(Reply::Levels(levels)) = self.reply(columns, Request::Levels) else {
            return Err(not_known());
        };
        Ok(levels.clone())
    }
}

fn not_known() -> Error {
    Error::new("it needs a summary that no pass has made")
}
