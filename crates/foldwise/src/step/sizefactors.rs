//! Anders and Huber's median of ratios, against a frozen reference.

use super::counts::{each_library, express_library_size, library_size};
use super::rewrite::{self, Rewrite};
use super::{About, Plan, Refusal, Step, Traits, blockwise};
use crate::catalog::Entry;
use crate::formula::{Draft, Term};
use crate::kernel::vector::mean;
use crate::learned::Learned;
use crate::summary::quantiles_of;
use crate::table::Columns;
use crate::training::Training;
use crate::{Error, Result};

pub(super) const SIZEFACTORS: Entry<dyn Step> = Entry {
    name: "sizefactors",
    summary: "Divide each row by its median ratio to a training reference, as DESeq2 does",
    phrase: "normalisation by median-of-ratios size factors",
    explanation: About {
        formula: "x / s, where ln s is the median, over its row, of ln(x / reference). Genes with a zero in \
            training have no reference and no vote. It equals PyDESeq2's `deseq2_norm_fit` and \
            `deseq2_norm_transform`, but a row whose s is 0 is an error.",
        learns: "Each gene's `reference`: its geometric mean over the training rows.",
        shape: "Each row keeps its shape. Columns lose the part of their spread that came from sequencing depth.",
        outliers: "A few huge counts do not move the median.",
        choose: "First, for bulk RNA-seq counts, before a log. Sparse counts need `tmm` or `cpm`.",
    },
    settings: &[],
    build: |_| blockwise::step(SizeFactors),
};

struct SizeFactors;

impl Step for SizeFactors {
    fn traits(&self) -> Traits {
        Traits::NORMALISING
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        each_library(training.table(), |_, _| Ok(()))?;
        let reference = training.table().map_columns(|_, counts| {
            counts.retain(|count| !count.is_nan());
            if counts.contains(&0.0) {
                return f64::NAN;
            }
            counts.iter_mut().for_each(|count| *count = count.ln());
            mean(counts).exp()
        });
        Ok(Learned::default().each("reference", reference))
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let logs: Vec<f64> = learned.per_column("reference")?.iter().map(|count| count.ln()).collect();
        if !logs.is_empty() && !logs.iter().any(|log| log.is_finite()) {
            return Err(Error::new("every column has a zero in training, so there is no reference")
                .cure("tmm or cpm would take such counts"));
        }
        Ok(rewrite::all(Reference { logs }, columns))
    }
}

struct Reference {
    /// NaN for a gene that has no vote.
    logs: Vec<f64>,
}

impl Rewrite for Reference {
    const READS_ROW: bool = true;

    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        if library_size(cells)?.is_nan() {
            return Ok(());
        }
        let mut ratios = cells.iter().zip(&self.logs).map(|(count, log)| count.ln() - log).collect();
        let size = quantiles_of(&mut ratios, &[0.5])[0].exp();
        if !size.is_normal() {
            let at = cells.iter().zip(&self.logs).position(|(&count, log)| count == 0.0 && log.is_finite());
            let error = Error::new(
                "the count is 0 or missing, like most of the row's reference genes, so it has no size factor",
            );
            return Err((at.unwrap_or(0), error.cure("remove that sample; tmm or cpm would take it")));
        }
        cells.iter_mut().for_each(|cell| *cell /= size);
        Ok(())
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let has_counts = express_library_size(draft, cells).above(0.0);
        let ratio =
            |(count, &log): (&Term<'a>, &f64)| count.equals(0.0).choose(f64::NEG_INFINITY, count.ln()) - log;
        let ratios: Vec<_> =
            cells.iter().zip(&self.logs).filter(|(_, log)| !log.is_nan()).map(ratio).collect();
        let votes = draft.count(&ratios);
        let median = draft.row(ratios).at_rank((votes - 1.0) / 2.0);
        let size = has_counts.choose(median.exp(), 1.0);
        [size.is_nan(), size.is_infinite(), size.below(f64::MIN_POSITIVE)]
            .into_iter()
            .for_each(|fault| draft.refuse(fault));
        Some(cells.iter().map(|&count| count / size).collect())
    }
}
