//! A scaler that gives each batch its own centre and scale.

use std::sync::Arc;

use super::column::{BatchColumn, Known, REFERENCE_ROWS, TRAINING_ROWS};
use crate::catalog::{Kind, Setting, Settings};
use crate::formula::{Draft, Term};
use crate::kernel::simd::vectorised;
use crate::learned::{Learned, Scope};
use crate::step::scaler::{Scaler, Scaling};
use crate::step::{Batched, Derive, Inverse, Plan, Step, Traits, Writer};
use crate::table::{Columns, Map, Table};
use crate::training::{Summaries, Training};
use crate::warning::Finding;
use crate::{Error, Result};

pub(in crate::step) const BY: Setting =
    Setting::optional("by", Kind::Column, "a column of batches, each of which gets its own centre and scale");

/// Makes a step of a scaler, which works batch by batch if `by=` is given.
pub(in crate::step) fn by_batch(scaler: impl Scaler<2>, settings: &Settings) -> Result<Arc<dyn Step>> {
    let overall = Scaling::new(scaler, settings);
    match (settings.optional_name("by"), settings.optional_word("unseen")) {
        (Some(name), _) => Ok(Arc::new(ByBatch { overall, column: BatchColumn::new(name, settings) })),
        (None, Some(_)) => Err(Error::new("`unseen` needs batches").cure("name their column with by=")),
        (None, None) => Ok(Arc::new(overall)),
    }
}

struct ByBatch<S> {
    overall: Scaling<S, 2>,
    column: BatchColumn,
}

impl<S: Scaler<2>> ByBatch<S> {
    fn features(&self, columns: &Columns) -> Result<Vec<usize>> {
        let batch = self.column.position(columns)?;
        Ok((0..columns.len()).filter(|&column| column != batch).collect())
    }

    /// Adds each new batch of `table`, and lists its size under `size`.
    fn with_batches(&self, mut learned: Learned, table: &Table, size: &'static str) -> Result<Learned> {
        let features = self.features(table.columns())?;
        let batches = self.column.new_batches(&learned, table)?;
        let _memory = table.reserve(4 * batches.len(), table.width())?;
        for (name, rows) in batches {
            let summaries = Summaries::of(Training::plain(table.take(&rows).select(&features), None));
            let mut own = self.overall.scaler.learn(&summaries)?;
            let moments = summaries.moments()?;
            // What a batch cannot tell is left blank, and the overall value then serves.
            for record in &mut own.parameters {
                let is_center = record.name == S::READS[0];
                let values = Arc::make_mut(&mut record.values);
                let constants = moments.constants().into_iter();
                constants
                    .filter(|&at| !is_center || moments.count[at] < 2.0)
                    .for_each(|at| values[at] = f64::NAN);
            }
            let own = own.one(size, rows.len() as f64).widened(&features, table.width());
            learned = learned.and(own.keyed(Some(&name)));
        }
        Ok(learned)
    }

    /// The overall values, with those of a batch in their place wherever it has any.
    fn values_for(&self, learned: &Learned, batch: &str) -> Result<Learned> {
        let mut values = learned.of_key(None);
        for record in values.parameters.iter_mut().filter(|record| S::READS.contains(&&*record.name)) {
            let own = learned.find(&record.name, Some(batch), Scope::EachColumn)?;
            let pairs = Arc::make_mut(&mut record.values).iter_mut().zip(own.iter());
            pairs.filter(|(_, own)| !own.is_nan()).for_each(|(value, own)| *value = *own);
        }
        Ok(values)
    }
}

impl<S: Scaler<2>> Step for ByBatch<S> {
    fn traits(&self) -> Traits {
        Traits { inverse: Inverse::None, ..self.overall.traits() }
    }

    fn covariates(&self) -> &[String] {
        std::slice::from_ref(&self.column.name)
    }

    fn batched(&self) -> Option<&dyn Batched> {
        Some(self)
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let table = training.table();
        let features = self.features(table.columns())?;
        let overall = self.overall.learn(&training.select(&features))?.widened(&features, table.width());
        let learned = self.with_batches(overall, table, TRAINING_ROWS)?;
        let too_small = self.column.known(&learned, table.columns())?.unseen(table);
        Ok(learned.noting(too_small))
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let known = self.column.known(learned, columns)?;
        let mut features = self.features(columns)?;
        features.retain(|column| learned.dropped.binary_search(column).is_err());
        let own = columns.select(&features);
        let maps = |values: Learned| Ok(self.overall.plan(&values.narrowed(&features), &own)?.maps);
        let by_batch =
            known.names.iter().map(|name| maps(self.values_for(learned, name)?)).collect::<Result<_>>()?;
        let overall = maps(learned.of_key(None))?;
        let features = features.iter().map(|&column| (column, columns[column].shared_name())).collect();
        Ok(Plan::deriving(Scaled { features, known, by_batch, overall }))
    }
}

impl<S: Scaler<2>> Batched for ByBatch<S> {
    fn column(&self) -> &str {
        &self.column.name
    }

    fn pools_features(&self) -> bool {
        false
    }

    fn adapt(&self, learned: &Learned, _: &Columns, reference: &Table) -> Result<Learned> {
        self.with_batches(learned.clone(), reference, REFERENCE_ROWS)
    }
}

struct Scaled {
    features: Vec<(usize, Arc<str>)>,
    known: Known,
    by_batch: Vec<Vec<Map>>,
    overall: Vec<Map>,
}

impl Derive for Scaled {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.features
    }

    fn requires(&self, column: usize) -> bool {
        column == self.known.column
    }

    fn writer(&self, columns: &Columns) -> Writer<'_> {
        let batch_of = self.known.finder(columns);
        Box::new(move |row, out| {
            let maps = batch_of(row)?.map_or(&self.overall, |batch| &self.by_batch[batch]);
            out.iter_mut().zip(&self.features).for_each(|(out, (source, _))| *out = row[*source]);
            vectorised(
                #[inline(always)]
                || maps.iter().for_each(|map| map.apply(0..out.len(), out)),
            );
            Ok(())
        })
    }

    fn inspect(&self, rows: &Table, _: &(dyn Fn(usize) -> bool + Sync)) -> Option<Finding> {
        self.known.unseen(rows)
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let tests = self.known.express(draft, cells);
        let scaled = |(at, (source, _)): (usize, &(usize, Arc<str>))| {
            let by = |maps: &[Map]| maps.iter().fold(cells[*source], |cell, map| cell.mapped(map, at));
            let chosen = tests
                .iter()
                .zip(&self.by_batch)
                .fold(by(&self.overall), |rest, (test, maps)| test.choose(by(maps), rest));
            chosen.with_leeway(1.0)
        };
        Some(self.features.iter().enumerate().map(scaled).collect())
    }
}
