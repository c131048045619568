//! Robinson and Oshlack's trimmed mean of M values, against a frozen reference.

use super::counts::{each_library, library_size, per_million};
use super::rewrite::{self, Rewrite};
use super::{About, Plan, Refusal, Step, Traits, blockwise};
use crate::catalog::{Entry, Kind, Setting};
use crate::kernel::vector::mean;
use crate::learned::{Learned, Scope};
use crate::summary::quantiles_of;
use crate::table::{Columns, Table, Values};
use crate::training::Training;
use crate::{Error, Result};

pub(super) const TMM: Entry<dyn Step> = Entry {
    name: "tmm",
    summary: "Counts per million of a library size corrected against a training sample, as edgeR does",
    phrase: "normalisation by the trimmed mean of M values",
    explanation: About {
        formula: "x / (library size × f / `factor`) × 10⁶. log₂ f is the precision-weighted mean of the row's \
            log ratios to the reference, after the genes at both ends of ratio and of abundance are trimmed. \
            It equals RNAnorm's `TMM`, but a gene that is zero throughout a new batch is not dropped, so no \
            row depends on its batch. Where the upper quartile is 0, as in sparse counts, the reference is \
            the training row with the largest sum of square roots.",
        learns: "The `reference`: the training row whose upper quartile, as a share of its library, is nearest \
            the mean. And `factor`: the geometric mean of the training rows' f.",
        shape: "Each row keeps its shape. Columns lose the part of their spread that came from sequencing depth.",
        outliers: "A few huge counts are trimmed, and do not lower the rest of their row.",
        choose: "First, for RNA-seq counts whose samples differ in their most abundant genes, before a log.",
    },
    settings: &[
        Setting::new(
            "m_trim",
            "0.3",
            Kind::Number(0.0, 0.49),
            "the share trimmed from each end of the log ratios",
        ),
        Setting::new(
            "a_trim",
            "0.05",
            Kind::Number(0.0, 0.49),
            "the share trimmed from each end of the abundances",
        ),
    ],
    build: |settings| blockwise::step(Tmm { trims: [settings.number("m_trim"), settings.number("a_trim")] }),
};

#[derive(Clone, Copy)]
struct Tmm {
    trims: [f64; 2],
}

/// The position of the row to compare all others with.
fn choose_reference(training: &Training) -> Result<usize> {
    let most = &training.moments().max;
    let rows = each_library(training.table(), |counts, size| {
        let seen = counts.iter().zip(most).filter(|(_, most)| **most > 0.0);
        let quartile = quantiles_of(&mut seen.map(|(&count, _)| count).collect(), &[0.75])[0];
        Ok((
            quartile / size,
            counts.iter().filter(|count| !count.is_nan()).map(|count| count.sqrt()).sum::<f64>(),
        ))
    })?;
    let mut quartiles: Vec<f64> = rows.iter().map(|&(quartile, _)| quartile).collect();
    let (is_sparse, usual) = (quantiles_of(&mut quartiles, &[0.5])[0] == 0.0, mean(&quartiles));
    let cost = |&(quartile, roots): &(f64, f64)| if is_sparse { -roots } else { (quartile - usual).abs() };
    let costs = rows.iter().map(cost).enumerate().filter(|(_, cost)| !cost.is_nan());
    Ok(costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(row, _)| row))
}

impl Step for Tmm {
    fn traits(&self) -> Traits {
        Traits { holds_rows: true, ..Traits::NORMALISING }
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let table: &Table = training.table();
        let counts: Values = table.row(choose_reference(training)?).into();
        let reference = Reference::new(*self, counts.clone(), 1.0)?;
        let logs = each_library(table, |counts, size| Ok(reference.log_factor(counts, size)))?;
        Ok(Learned::default().one("factor", mean(&logs).exp2()).each("reference", counts))
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let (counts, factor) =
            (learned.per_column("reference")?, learned.find("factor", None, Scope::Whole)?[0]);
        Ok(rewrite::all(Reference::new(*self, counts.clone(), factor)?, columns))
    }
}

struct Reference {
    tmm: Tmm,
    counts: Values,
    size: f64,
    factor: f64,
}

impl Reference {
    fn new(tmm: Tmm, counts: Values, factor: f64) -> Result<Self> {
        match library_size(&counts) {
            Ok(size) if factor > 0.0 => Ok(Self { tmm, counts, size, factor }),
            _ => Err(Error::new("the reference is not a library of counts").cure("give raw counts")),
        }
    }

    /// log₂ f; 0 if no gene is left to say otherwise.
    fn log_factor(&self, counts: &[f64], size: f64) -> f64 {
        let (mut ratios, mut abundances, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for (&count, &other) in counts.iter().zip(self.counts.iter()).filter(|(a, b)| **a > 0.0 && **b > 0.0)
        {
            let (share, other_share) = (count / size, other / self.size);
            ratios.push((share / other_share).log2());
            abundances.push((share * other_share).log2());
            weights.push(1.0 / ((1.0 - share) / count + (1.0 - other_share) / other));
        }
        let [by_ratio, by_abundance] =
            [(&ratios, 0), (&abundances, 1)].map(|(values, at)| middle(values, self.tmm.trims[at]));
        let kept = (0..ratios.len()).filter(|&gene| by_ratio[gene] && by_abundance[gene]);
        let (sum, weight) = kept
            .fold((0.0, 0.0), |(sum, all), gene| (sum + weights[gene] * ratios[gene], all + weights[gene]));
        Some(sum / weight).filter(|log| log.is_finite()).unwrap_or(0.0)
    }
}

/// Whether each value's mid-rank survives trimming this share from both ends. It needs no sort.
fn middle(values: &[f64], trim: f64) -> Vec<bool> {
    if values.is_empty() {
        return Vec::new();
    }
    let (cut, mut scratch) = ((values.len() as f64 * trim) as usize, values.to_vec());
    let ranks = [cut, values.len() - 1 - cut];
    let [low, high] = ranks.map(|rank| *scratch.select_nth_unstable_by(rank, f64::total_cmp).1);
    // Values tied with an end stay or go together.
    let [low_stays, high_stays] = [low, high].map(|end| {
        let count = |test: fn(&f64, &f64) -> bool| values.iter().filter(|value| test(value, &end)).count();
        (2 * ranks[0] + 1..=2 * ranks[1] + 1).contains(&(count(f64::lt) + count(f64::le)))
    });
    let stays = |&value: &f64| {
        (low < value && value < high) || (value == low && low_stays) || (value == high && high_stays)
    };
    values.iter().map(stays).collect()
}

impl Rewrite for Reference {
    const READS_ROW: bool = true;

    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        let size = library_size(cells)?;
        per_million(
            cells,
            (size * (self.log_factor(cells, size).exp2() / self.factor)).max(f64::MIN_POSITIVE),
        );
        Ok(())
    }
}
