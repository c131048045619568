//! The options that say how the rows are divided.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Design, DesignKind, DesignSummary, Error, Result, Spec, Study};
use foldwise_io::read::{self, Data};
use foldwise_io::{run, splits};
use serde::Serialize;

#[derive(Debug, Clone, Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct DesignOptions {
    /// The number of stratified folds, or loo to leave out one row or group at a time [default: 5]
    #[arg(long, value_name = "N|loo", value_parser = parse_folds, help_heading = "Design")]
    #[arg(conflicts_with_all = ["fold_column", "holdout"])]
    folds: Option<Folds>,
    /// How often to shuffle the folds [default: 5 below 2,000 rows, else 1]
    #[arg(long, value_name = "N", help_heading = "Design")]
    repeats: Option<usize>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Design")]
    #[arg(value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    pub seed: u64,
    /// Keep rows with one value in this column, such as a subject's, on one side of every split
    #[arg(long, value_name = "COL", help_heading = "Design")]
    group: Option<String>,
    /// Take the group from this pattern's first capture, in the group column or else the id
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = "Design")]
    group_pattern: Option<String>,
    /// Hold out each value of this column once, such as a site or a batch
    #[arg(long, value_name = "COL", conflicts_with = "holdout", help_heading = "Design")]
    fold_column: Option<String>,
    /// Make one split, holding out the rows with this value
    #[arg(long, value_name = "COL=VALUE", help_heading = "Design")]
    holdout: Option<String>,
    /// Use the splits in this CSV of split,row,side, where a side is held-out or unused
    #[arg(long, value_name = "FILE", help_heading = "Design")]
    #[arg(conflicts_with_all = ["folds", "fold_column", "holdout", "time"])]
    splits: Option<PathBuf>,
    /// Train on the past and hold out the next span of this column of dates or numbers
    #[arg(long, value_name = "COL", conflicts_with = "fold_column", help_heading = "Design")]
    time: Option<String>,
    /// Leave out this many distinct times before each held-out span
    #[arg(long, value_name = "N", help_heading = "Design")]
    gap: Option<usize>,
    /// Warn if any of these columns, such as a plate or a date, predicts the target: a comma list
    #[arg(long, value_name = "COLS", help_heading = "Design")]
    batch: Vec<String>,
    /// The number of folds that tune the pipeline inside each training set
    #[arg(long, value_name = "N", default_value_t = 5, help_heading = "Design")]
    inner_folds: usize,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Folds {
    Loo,
    #[serde(untagged)]
    Count(usize),
}

fn parse_folds(text: &str) -> Result<Folds, &'static str> {
    if text.eq_ignore_ascii_case("loo") {
        return Ok(Folds::Loo);
    }
    text.parse().map(Folds::Count).map_err(|_| "give a whole number, or loo")
}

impl DesignOptions {
    /// The reader's options, with the columns that these give roles to.
    fn reading(&self, table: read::Options) -> Result<read::Options> {
        if self.gap.is_some() && self.time.is_none() {
            return Err(Error::new("a --gap needs times").cure("name their column with --time"));
        }
        let Self { group, group_pattern, fold_column, holdout, time, batch, .. } = self.clone();
        Ok(read::Options { group, group_pattern, fold_column, holdout, time, batch, ..table })
    }

    /// Reads the table, and any file of splits.
    pub fn read(
        &self,
        table: read::Options,
        read: impl FnOnce(&read::Options) -> Result<Data>,
    ) -> Result<Data> {
        let splits = self.splits.as_ref().map(|path| splits::read(path, table.max_memory)).transpose()?;
        Ok(Data { splits, ..read(&self.reading(table)?)? })
    }

    /// The design for `data`. Unless these say how to split it, that is the `usual` one.
    pub fn design(&self, data: &Data, usual: Design) -> Design {
        let design = match (&data.folds, &data.holdout, self.folds) {
            _ if let Some(splits) = &data.splits => Design::given(splits.clone()),
            (Some(labels), ..) => foldwise::internal::coded_design(labels.clone()),
            (_, Some(marks), _) => Design::holdout(marks.clone()),
            (.., Some(Folds::Loo)) => Design::leave_one_out(),
            (.., Some(Folds::Count(count))) => Design::folds(count),
            (.., None) => usual,
        };
        let design = self.repeats.into_iter().fold(design, Design::repeats);
        let design = data.groups.clone().into_iter().fold(design, Design::groups);
        let timed = |design: Design, times| design.times(times, self.gap.unwrap_or(0));
        let design = data.times.clone().into_iter().fold(design, timed);
        let design = data.batches.iter().fold(design, |design, (name, labels)| design.batch(name, labels));
        let design =
            data.annotations.iter().fold(design, |design, (name, labels)| design.annotation(name, labels));
        design.seed(self.seed).inner_folds(self.inner_folds)
    }

    /// The study whose last fold `probe` holds out. It has no pipeline, which is the script's part.
    pub fn for_probe(&self, data: &Data) -> Result<Study> {
        let study = Study::new(data.table.clone(), Spec::parse("none", "none")?)
            .design(self.design(data, Design::folds(4)));
        Ok(data.target.iter().fold(study, |study, (_, outcome)| study.outcome(outcome.clone())))
    }

    /// About how many bytes the rows' outcomes, folds and predictions take at their peak, as measured.
    pub fn memory_for_scores(&self, data: &Data) -> f64 {
        let classes = data.target.as_ref().and_then(|(_, outcome)| outcome.classes());
        let (outputs, repeats) =
            (classes.map_or(1, |classes| classes.names().len()), self.repeats.unwrap_or(1));
        data.table.rows() as f64 * (150.0 + 50.0 * repeats as f64 * (1 + outputs) as f64)
    }

    /// These options with every default written out.
    pub fn resolved(&self, design: &DesignSummary) -> Self {
        let is_given = design.kind == DesignKind::Given;
        let is_counted = self.fold_column.is_none() && self.holdout.is_none() && !is_given;
        Self {
            folds: self.folds.or(is_counted.then_some(Folds::Count(design.folds))),
            // A design that runs once must not hand that on to folds that replace it.
            repeats: (design.kind == DesignKind::Stratified).then_some(design.repeats),
            gap: design.gap,
            splits: is_given.then(|| run::SPLITS.into()),
            ..self.clone()
        }
    }
}
