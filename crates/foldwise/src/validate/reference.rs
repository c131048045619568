//! Drawing a study's folds, with the reference rows that rehearse an adaptation to new batches.

use super::job::Job;
use crate::message::Key;
use crate::names::matching;
use crate::split::{Design, Split};
use crate::step::LEAST_BATCH;
use crate::table::{Column, Labels};
use crate::{Error, Result};

impl Job<'_> {
    /// The split of each repeat of `design`.
    pub(super) fn draw(&self, design: &Design) -> Result<Vec<Split>> {
        let splits = design.splits(self.cohort.table(), self.rows())?;
        let Some(wanted) = design.reference_rows else { return Ok(splits) };
        let names = self.study.spec.batch_columns();
        if names.is_empty() {
            return Err(Error::new(message!(
                "{} needs a step that corrects for batches",
                Key::ReferenceRows
            ))
            .cure(message!("put zscore(by=…), robust(by=…) or combat(by=…) in {}", Key::Steps)));
        } else if wanted < LEAST_BATCH {
            return Err(Error::new(format!(
                "a batch cannot be learned from under {LEAST_BATCH} reference rows"
            ))
            .cure(message!("give {}, or leave it out", Key::ReferenceRows.set(20))));
        }
        let input = &self.setup.input;
        let labels = |column: usize| match input.column(column) {
            Column::Text(texts) => Some(Labels::new(texts.iter().map(String::as_str))),
            Column::Numbers(_) => None,
        };
        let batches: Vec<Labels> = names
            .iter()
            .flat_map(|name| matching(name, input.columns().names()))
            .filter_map(labels)
            .collect();
        let with_reference = |(repeat, split)| {
            design.with_reference(split, repeat, (&batches, LEAST_BATCH), &self.rows().groups)
        };
        let splits = splits.into_iter().enumerate().map(with_reference).collect::<Result<Vec<_>>>()?;
        // With no column of batches, the step gives the better message.
        if !batches.is_empty()
            && splits.iter().all(|split| (0..split.len()).all(|fold| split.reference(fold).is_empty()))
        {
            return Err(Error::new("every fold trains on every batch, so there is no new batch to adapt to")
                .cure(message!(
                    "hold out whole batches with {}, or leave out {}",
                    Key::FoldColumn,
                    Key::ReferenceRows
                )));
        }
        Ok(splits)
    }
}
