//! A study whose table has been read.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldwise::internal::{DEFAULT_INNER_FOLDS, Spelling, Worded, coded_design};
use foldwise::{Design, DesignKind, DesignSummary, Error, LeftOut, Metric, Result, Table, Warning};
use foldwise_io::read::{Data, Event};
use foldwise_io::run;
use foldwise_report::{Input, RoleNames};

use crate::config::{DEFAULT_SEED, Folds, InnerFolds, StudyConfig};

/// The options and the table behind a result. Cloning copies neither.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub config: Arc<StudyConfig>,
    pub data: Arc<Data>,
    /// The features' names and kinds, which `data` lacks if they lie on a cluster.
    pub columns: Table,
    pub spelling: Spelling,
}

impl Loaded {
    /// The table, as a screen or a page names it.
    pub fn input(&self) -> Input<'_> {
        Input {
            name: &self.data.source.name,
            table: &self.columns,
            target: self.data.target.as_ref().map(|(name, _)| name.as_str()),
            spelling: self.spelling,
            left_out: self.left_out(),
            roles: RoleNames {
                event: self.data.event.as_ref().map(|event| event.name.as_str()),
                ..self.config.role_names()
            },
        }
    }

    /// The rows of the input that a fit or a score does not cover.
    pub fn left_out(&self) -> LeftOut {
        let mut left_out = self.data.left_out;
        if let Some((_, outcome)) = &self.data.target {
            left_out.zero_weight =
                outcome.weights().into_iter().flatten().filter(|&&weight| weight == 0.0).count();
            left_out.missing_target =
                outcome.values().iter().filter(|value| value.is_nan()).count() - left_out.zero_weight;
        }
        left_out
    }

    /// Adds the warnings from reading to a result's own, the most serious first, in the face's spelling.
    pub fn complete(&self, warnings: &mut Vec<Warning>) {
        warnings.extend_from_slice(&self.data.warnings);
        warnings.sort_by_key(|warning| warning.code);
        warnings.spell(self.spelling);
    }

    /// The design. Unless the options say how to split the rows, it starts from `usual`.
    pub fn design(&self, usual: Design) -> Design {
        let Self { config, data, .. } = self;
        let mut design = match config.folds {
            _ if let Some(splits) = &data.splits => Design::given(splits.clone()),
            _ if let Some(labels) = &data.folds => coded_design(labels.clone()),
            _ if let Some(held_out) = &data.holdout => Design::holdout(held_out.clone()),
            Some(Folds::LeaveOneOut) => Design::leave_one_out(),
            Some(Folds::Count(count)) => Design::folds(count),
            None => usual,
        };
        if let Some(repeats) = config.repeats {
            design = design.repeats(repeats);
        }
        if let Some(groups) = &data.groups {
            design = design.groups(groups.clone());
        }
        if let Some(times) = &data.times {
            design = design.times(times.clone(), config.gap.unwrap_or(0));
        }
        for (name, labels) in &data.batches {
            design = design.batch(name, labels);
        }
        for (name, labels) in &data.annotations {
            design = design.annotation(name, labels);
        }
        if let Some(count) = config.reference_rows {
            design = design.reference_rows(count);
        }
        design = match config.inner_folds {
            Some(InnerFolds::Outer) => design.outer_folds_as_inner(),
            Some(InnerFolds::Count(count)) => design.inner_folds(count),
            None => design,
        };
        design.seed(config.seed.unwrap_or(DEFAULT_SEED))
    }

    /// The text of `study.toml`: the options with every default and guess written out, so that they repeat
    /// the run from any directory. The tuning metric and the threshold stay open unless they were given,
    /// since another model may need others.
    pub fn study_toml(&self, design: &DesignSummary, metric: Option<Metric>) -> Result<String> {
        let Self { config, data, .. } = self;
        let classes = data.target.as_ref().map(|(_, outcome)| outcome.classes());
        // The target named the time and the event together.
        let is_pair = data.event.is_some() && config.event.is_none();
        let is_given = design.kind == DesignKind::Given;
        let is_counted = config.fold_column.is_none() && config.holdout.is_none() && !is_given;
        let mut resolved = StudyConfig {
            data: config.data.as_deref().map(absolute),
            samples: config.samples.as_deref().map(absolute),
            id: data.id.clone().or_else(|| config.id.clone()),
            target: if is_pair {
                data.target.as_ref().map(|(name, _)| name.clone())
            } else {
                config.target.clone()
            },
            event: config.event.clone().or_else(|| data.event.as_ref().map(Event::option)),
            task: data.target.as_ref().map(|(_, outcome)| outcome.task()),
            positive: classes
                .flatten()
                .and_then(|classes| Some(classes.names()[classes.positive()?].clone())),
            folds: config.folds.or(is_counted.then_some(Folds::Count(design.folds))),
            // A design that runs once must not hand that on to folds that replace it.
            repeats: (design.kind == DesignKind::Stratified).then_some(design.repeats),
            seed: Some(design.seed),
            splits: is_given.then(|| run::SPLITS.into()),
            gap: design.gap,
            inner_folds: config.inner_folds.or(Some(InnerFolds::Count(DEFAULT_INNER_FOLDS))),
            steps: Some(config.steps_or_default().to_owned()),
            model: config.estimator.is_none().then(|| config.model_or_default().to_owned()),
            metric: metric.or(config.metric),
            permutations: config.permutations.or(Some(0)),
            chunk_rows: data.spool.as_ref().and_then(|spool| NonZeroUsize::new(spool.chunk_rows)),
            max_memory: None,
            ..StudyConfig::clone(config).with_other_files(absolute)
        };
        if let Some(copy) = &data.copy {
            resolved = StudyConfig {
                data: Some(run::DATA.into()),
                id: Some(copy.id.clone()),
                categorical: copy.categorical.clone(),
                ordered: copy.ordered.clone(),
                features: copy.features.clone(),
                block_columns: copy.block_columns.clone(),
                drop: copy.drop.clone(),
                ..resolved.for_copy()?
            };
        }
        toml::to_string(&resolved).map_err(|error| {
            Error::new(format!("cannot record the study: {error}")).cure("give the table a UTF-8 path")
        })
    }
}

fn absolute(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
