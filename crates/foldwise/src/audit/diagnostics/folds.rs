//! A picture of the design: what each fold did with each row.

use crate::Run;

const MOST_ROWS: usize = 200;
const MOST_FOLDS: usize = 15;

/// What a fold does with a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Role {
    Training,
    HeldOut,
    Unused,
}

/// The first folds, on evenly spaced rows.
#[derive(Debug, Clone)]
pub struct FoldMap {
    /// Each row's outcome: a number, a class's position, or for survival, 1 for an event.
    pub outcomes: Vec<f64>,
    /// Each fold's repeat and name, and its role for each row.
    pub folds: Vec<(usize, String, Vec<Role>)>,
    /// Whether the rows are in order of time. Otherwise they are by outcome and then by group.
    pub is_by_time: bool,
}

impl FoldMap {
    pub(super) fn new(run: &Run) -> Self {
        let design = run.summary.design.as_ref();
        let per_repeat = design.map_or(1, |design| design.folds);
        let shown = if per_repeat > MOST_FOLDS { MOST_FOLDS } else { MOST_FOLDS / per_repeat * per_repeat };
        let folds = &run.folds[..shown.min(run.folds.len())];
        let mut rows = run.table.some_rows(MOST_ROWS);
        let role = |fold: usize, row: usize| match folds[fold].held_out().binary_search(&row) {
            Ok(_) => Role::HeldOut,
            Err(_) if folds[fold].trains_on(row) => Role::Training,
            Err(_) => Role::Unused,
        };
        let events =
            run.outcome.events().map(|events| Vec::from_iter(events.iter().map(|&event| f64::from(event))));
        let outcomes = events.as_deref().unwrap_or(run.outcome.values());
        let is_by_time = design.is_some_and(|design| design.gap.is_some());
        let group = |row: usize| run.groups.as_ref().map(|groups| &groups[row]);
        rows.sort_by(|&a, &b| outcomes[a].total_cmp(&outcomes[b]).then(group(a).cmp(&group(b))));
        if is_by_time {
            // The earlier a row is, the more folds train on it, and the sooner it is held out.
            let first = |row: usize, wanted| (0..folds.len()).find(|&fold| role(fold, row) == wanted);
            rows.sort_by_key(|&row| {
                (first(row, Role::HeldOut), first(row, Role::Training).unwrap_or(usize::MAX))
            });
        }
        let line = |fold: usize| {
            (folds[fold].repeat, folds[fold].name.clone(), rows.iter().map(|&row| role(fold, row)).collect())
        };
        Self {
            folds: (0..folds.len()).map(line).collect(),
            outcomes: rows.iter().map(|&row| outcomes[row]).collect(),
            is_by_time,
        }
    }
}
