//! Checks for the mistakes of design that no fold-wise fitting can mend.
//!
//! They read every row, held-out ones too. That is safe because they only warn: nothing learned
//! depends on them. `docs/reference/checks.md` gives each threshold, and links to the false alarm rates.

mod association;
mod batch;
mod duplicates;
mod encoded;
mod id;
mod positive;
mod resampled;
mod scale;
mod scaled;
mod subjects;
mod sum;
mod twin;

use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use positive::doubtful_positive;
pub(crate) use scale::{crushed, crushed_columns, of_fit, unscaled};
pub(crate) use subjects::repeated_subjects;

use crate::split::{Design, Groups, Split};
use crate::summary::{Moments, Summary};
use crate::table::{Outcome, Table};
use crate::warning::Warning;

/// The chance that one check fires on a clean cohort, where that can be worked out.
const FALSE_ALARMS: f64 = 1e-3;

/// A study as the checks see it.
pub(crate) struct Evidence<'a> {
    /// The features as they were given.
    pub table: &'a Table,
    pub outcome: Option<&'a Outcome>,
    pub design: &'a Design,
    pub groups: &'a Groups,
    /// There are none in a final fit.
    pub splits: &'a [Arc<Split>],
}

impl Evidence<'_> {
    pub fn warnings(&self) -> Vec<Warning> {
        let (of_features, of_design) = rayon::join(|| self.of_features(), || self.of_design());
        [of_features, of_design].concat()
    }

    /// Those that a sample of the rows can show, as well as duplicates if there are splits.
    pub fn of_features(&self) -> Vec<Warning> {
        let by_moments = || {
            let moments = Moments::of(self.table);
            [id::check(self.table, &moments), scaled::check(self.table, &moments)]
        };
        let (some, (twins, duplicates)) =
            rayon::join(by_moments, || rayon::join(|| twin::check(self), || duplicates::check(self)));
        let (encoded, resampled) = rayon::join(|| encoded::check(self), || resampled::check(self));
        some.into_iter().chain([twins, duplicates, encoded, resampled]).flatten().collect()
    }

    /// Those that need no feature, though they use any that the table has.
    pub fn of_design(&self) -> Vec<Warning> {
        [subjects::check, batch::check].par_iter().filter_map(|check| check(self)).collect()
    }

    /// The first two rows of each set that some fold divides between its training and held-out rows.
    fn divided(&self, sets: &Groups) -> Vec<[usize; 2]> {
        let mut members = vec![Vec::new(); sets.count()];
        let sizes = sets.sizes();
        let shared = sets.of_row().iter().enumerate().filter(|&(_, &set)| sizes[set] > 1);
        shared.for_each(|(row, &set)| members[set].push(row));
        let (mut is_divided, mut tried_in) = (vec![false; sets.count()], vec![usize::MAX; sets.count()]);
        let folds = self.splits.iter().flat_map(|split| (0..split.len()).map(move |fold| (split, fold)));
        for (number, (split, fold)) in folds.enumerate() {
            for set in split.held_out[fold].iter().map(|&row| sets.of_row()[row]) {
                if !is_divided[set] && std::mem::replace(&mut tried_in[set], number) != number {
                    is_divided[set] = members[set].iter().any(|&row| split.trains_on(fold, row));
                }
            }
        }
        (0..sets.count())
            .filter(|&set| is_divided[set])
            .map(|set| [members[set][0], members[set][1]])
            .collect()
    }
}
