//! Normalising by a few reference genes.

use std::sync::Arc;

use super::blockwise::blocks;
use super::{About, Derive, Plan, Step, Traits, Writer};
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term};
use crate::learned::Learned;
use crate::names::matching;
use crate::table::Columns;
use crate::words::{quoted, suggest};
use crate::{Error, Result};

pub(super) const REFGENES: Entry<dyn Step> = Entry {
    name: "refgenes",
    summary: "Subtract the mean of a few reference genes from each row",
    phrase: "subtraction of the mean of the reference genes {genes}",
    explanation: About {
        formula: "x − the mean of the row's reference genes. It takes no logarithm itself, so put one first. A block \
            is normalised by the references in it, and one that has none is left as it is. If a reference is \
            missing, so is its whole row.",
        learns: "Nothing.",
        shape: "Each row keeps its shape and loses its level.",
        outliers: "One in a reference gene moves its whole row, so name several.",
        choose: "For a short panel, as in `log2(offset=1), refgenes(genes=[ACTB, GAPDH]), select(k=20)`. New data then \
            needs only the references and the selected genes, where after `cpm` or `tmm` it needs every gene. Choose \
            the references from what is known of them, and not by looking at this table.",
    },
    settings: &[Setting::required("genes", "[ACTB, GAPDH]", Kind::Columns, "the reference genes")],
    build: |settings| Ok(Arc::new(RefGenes(settings.names("genes")))),
};

struct RefGenes(Vec<String>);

impl Step for RefGenes {
    fn traits(&self) -> Traits {
        Traits { learns: false, ..Traits::NORMALISING }
    }

    fn plan(&self, _: &Learned, columns: &Columns) -> Result<Plan> {
        let mut is_reference = vec![false; columns.len()];
        for gene in &self.0 {
            let found = matching(gene, columns.names());
            if found.is_empty() {
                return Err(Error::new(format!(
                    "genes= names {}, which is not among its columns",
                    quoted(gene)
                ))
                .cure(format!(
                    "keep it in on= and through earlier steps; {}",
                    suggest(gene, columns.names())
                )));
            }
            found.into_iter().for_each(|column| is_reference[column] = true);
        }
        let mut references: Vec<Vec<usize>> = Vec::new();
        let mut block_of = vec![None; columns.len()];
        for (_, own) in blocks(columns).into_iter().filter(|(_, own)| own.iter().any(|&at| is_reference[at]))
        {
            own.iter().for_each(|&column| block_of[column] = Some(references.len()));
            references.push(own.into_iter().filter(|&column| is_reference[column]).collect());
        }
        let names = (0..columns.len()).filter_map(|at| block_of[at].map(|_| (at, columns[at].shared_name())));
        let columns = names.collect();
        Ok(Plan::deriving(Relative { columns, blocks: block_of.into_iter().flatten().collect(), references }))
    }
}

struct Relative {
    columns: Vec<(usize, Arc<str>)>,
    /// The block of each of those, and each block's references, ascending.
    blocks: Vec<usize>,
    references: Vec<Vec<usize>>,
}

impl Derive for Relative {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn requires(&self, column: usize) -> bool {
        self.references.iter().any(|references| references.binary_search(&column).is_ok())
    }

    fn writer(&self, _: &Columns) -> Writer<'_> {
        Box::new(|row, out| {
            let level = |own: &Vec<usize>| own.iter().map(|&column| row[column] / own.len() as f64).sum();
            let levels: Vec<f64> = self.references.iter().map(level).collect();
            for ((out, (source, _)), &block) in out.iter_mut().zip(&self.columns).zip(&self.blocks) {
                *out = row[*source] - levels[block];
            }
            Ok(())
        })
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let level = |own: &Vec<usize>| {
            let mean = draft.sum_in_order(own.iter().map(|&at| cells[at].fill(0.0) / own.len() as f64));
            draft.any(own.iter().map(|&at| cells[at].is_missing())).choose(f64::NAN, mean)
        };
        let levels: Vec<_> = self.references.iter().map(level).collect();
        Some(
            self.columns
                .iter()
                .zip(&self.blocks)
                .map(|((source, _), &block)| cells[*source] - levels[block])
                .collect(),
        )
    }
}
