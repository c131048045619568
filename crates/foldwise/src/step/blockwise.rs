//! Running a step that looks across a row on each block of columns apart.

use std::sync::Arc;

use super::{Derive, Plan, Step, Traits, Writer};
use crate::Result;
use crate::formula::{Draft, Term};
use crate::learned::Learned;
use crate::table::{Columns, SHEET};
use crate::training::Training;

/// Makes that of a step which gives each of its columns new values under the same name.
pub(super) fn step(step: impl Step + 'static) -> Result<Arc<dyn Step>> {
    Ok(Arc::new(Blockwise(step)))
}

/// Each block's name and columns. Those of a sheet are here only if `on=` named them, and join the main table's.
pub(super) fn blocks(columns: &Columns) -> Vec<(Option<&str>, Vec<usize>)> {
    let mut blocks: Vec<(Option<&str>, Vec<usize>)> = Vec::new();
    for (column, field) in columns.iter().enumerate() {
        let block = field.block().filter(|&block| block != SHEET);
        match blocks.iter_mut().find(|(name, _)| *name == block) {
            Some((_, columns)) => columns.push(column),
            None => blocks.push((block, vec![column])),
        }
    }
    blocks
}

struct Blockwise<S>(S);

impl<S: Step> Step for Blockwise<S> {
    fn traits(&self) -> Traits {
        self.0.traits()
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let blocks = blocks(training.table().columns());
        let width = training.table().width();
        if blocks.len() < 2 {
            return self.0.learn(training);
        }
        blocks.into_iter().try_fold(Learned::default(), |learned, (block, own)| {
            Ok(learned.and(self.0.learn(&training.select(&own))?.widened(&own, width).keyed(block)))
        })
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let blocks = blocks(columns);
        if blocks.len() < 2 {
            return self.0.plan(learned, columns);
        }
        let mut parts = Vec::new();
        for (block, own) in blocks {
            let plan = self.0.plan(&learned.of_key(block).narrowed(&own), &columns.select(&own))?;
            parts.extend(plan.derive.map(|derive| (own, derive)));
        }
        let names = columns.iter().map(|field| field.shared_name()).enumerate().collect();
        Ok(Plan::deriving(Parts { parts, columns: names }))
    }
}

struct Parts {
    /// Each block's columns, and what rewrites them.
    parts: Vec<(Vec<usize>, Box<dyn Derive>)>,
    columns: Vec<(usize, Arc<str>)>,
}

impl Derive for Parts {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn requires(&self, _: usize) -> bool {
        true
    }

    fn writer(&self, columns: &Columns) -> Writer<'_> {
        let writers: Vec<_> =
            self.parts.iter().map(|(own, part)| (own, part.writer(&columns.select(own)))).collect();
        Box::new(move |row, out| {
            for (own, write) in &writers {
                let cells: Vec<f64> = own.iter().map(|&column| row[column]).collect();
                let mut written = vec![0.0; own.len()];
                write(&cells, &mut written).map_err(|(at, error)| (own[at], error))?;
                own.iter().zip(written).for_each(|(&column, cell)| out[column] = cell);
            }
            Ok(())
        })
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let mut out = cells.to_vec();
        for (own, part) in &self.parts {
            let written =
                part.express(draft, &own.iter().map(|&column| cells[column]).collect::<Vec<_>>())?;
            own.iter().zip(written).for_each(|(&column, cell)| out[column] = cell);
        }
        Some(out)
    }
}
