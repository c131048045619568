//! A study's defaults, and the checks that need no table.

use std::path::Path;

use foldwise::internal::words::quoted;
use foldwise::internal::{Key, needs_memory, with_outside_model};
use foldwise::{Error, Message, Result, Spec, message};
use foldwise_io::read::{self, Form};
use foldwise_report::RoleNames;

use super::options::StudyConfig;
use super::values::Threshold;
use crate::memory::default_memory;

pub(crate) const DEFAULT_SEED: u64 = 0;

impl StudyConfig {
    pub(crate) fn path(&self) -> Result<&Path> {
        self.data.as_deref().ok_or_else(|| {
            Error::new("no table is named")
                .cure("give its path, or put data = \"…\" in the study's TOML file")
        })
    }

    pub(crate) fn steps_or_default(&self) -> &str {
        self.steps.as_deref().unwrap_or(Spec::DEFAULT_STEPS)
    }

    pub(crate) fn model_or_default(&self) -> &str {
        self.model.as_deref().unwrap_or(if self.target.is_some() { Spec::DEFAULT_MODEL } else { "none" })
    }

    pub(crate) fn memory_limit(&self) -> usize {
        self.max_memory.unwrap_or_else(default_memory)
    }

    pub(crate) fn spec(&self) -> Result<Spec> {
        let mut spec = Spec::parse(self.steps_or_default(), self.model_or_default())?;
        if let Some(estimator) = &self.estimator {
            spec = with_outside_model(spec, estimator);
        }
        if let Some(calibration) = self.calibrate {
            spec = spec.with_calibration(calibration);
        }
        if let Some(Threshold::Learned(rule)) = self.threshold {
            spec = spec.with_threshold_rule(rule);
        }
        match &self.target_steps {
            Some(steps) => spec.with_target_steps(steps),
            None => Ok(spec),
        }
    }

    /// The first option, step or model that must have the whole table in memory.
    pub(crate) fn needs_memory(&self) -> Result<Option<[Message; 2]>> {
        let option = (self.weights.as_ref().map(|_| Key::Weights))
            .or(self.event.as_ref().map(|_| Key::Event))
            .or(self.ordered.first().map(|_| Key::Ordered))
            .or(self.block.first().map(|_| Key::Block))
            .or(self.block_columns.first().map(|_| Key::BlockColumns))
            .or(self.features_in.as_ref().map(|_| Key::FeaturesIn))
            .or(self.reference_rows.map(|_| Key::ReferenceRows))
            .or(self.importance.filter(|&shuffles| shuffles > 0).map(|_| Key::Importance));
        let of_option = option.map(|option| {
            let instead = if option == Key::Event {
                "use fewer rows or features".into()
            } else {
                message!("leave out {}", option)
            };
            [option.into(), instead]
        });
        let instead =
            "keep to row-local steps, scalers, impute, onehot and select, with ridge, linear or logistic";
        Ok(of_option.or(needs_memory(&self.spec()?).map(|name| [quoted(&name).into(), instead.into()])))
    }

    /// The table, its roles and the design, for a command that fits no pipeline.
    pub(crate) fn without_pipeline(self) -> Self {
        let none = || Some("none".to_owned());
        Self {
            steps: none(),
            model: none(),
            estimator: None,
            target_steps: None,
            threshold: None,
            calibrate: None,
            reference_rows: None,
            no_checks: true,
            ..self
        }
    }

    /// The options that say how to split the rows, as far as they are set. A study may have one.
    pub(super) fn ways_of_splitting(&self) -> Vec<Key> {
        let ways = [
            (Key::Folds, self.folds.is_some()),
            (Key::FoldColumn, self.fold_column.is_some()),
            (Key::Holdout, self.holdout.is_some()),
            (Key::Splits, self.splits.is_some()),
        ];
        ways.into_iter().filter_map(|(key, is_given)| is_given.then_some(key)).collect()
    }

    /// Refuses options that contradict each other. `has_splits` is whether the caller has given its own.
    pub(crate) fn check(&self, has_splits: bool) -> Result<()> {
        let clash = |one: Key, other: Key| {
            Err(Error::new(message!("{} cannot be used with {}", one, other)).cure("leave one of them out"))
        };
        let mut ways = self.ways_of_splitting();
        ways.extend(has_splits.then_some(Key::Splits));
        match ways[..] {
            [one, other, ..] => return clash(one, other),
            [way @ (Key::FoldColumn | Key::Splits)] if self.time.is_some() => return clash(way, Key::Time),
            _ => {}
        }
        if self.model.is_some() && self.estimator.is_some() {
            return Err(
                Error::new("the study has both a model and an estimator").cure("leave one of them out")
            );
        }
        if self.gap.is_some() && self.time.is_none() {
            let error = Error::new(message!("{} needs times", Key::Gap));
            return Err(error.cure(message!("name their column with {}", Key::Time)));
        }
        if !self.horizon.is_empty() && self.target.is_none() {
            let cure = message!("give {} and {}, or leave out {}", Key::Target, Key::Event, Key::Horizon);
            return Err(Error::new("a horizon needs survival times").cure(cure));
        }
        // TOML has no larger whole number, so study.toml could not record it.
        if self.seed.is_some_and(|seed| i64::try_from(seed).is_err()) {
            let cure = message!("give {} a number from 0 to {}", Key::Seed, i64::MAX.to_string());
            return Err(Error::new("the seed is too large").cure(cure));
        }
        Ok(())
    }

    pub(crate) fn role_names(&self) -> RoleNames<'_> {
        RoleNames {
            event: self.event.as_deref(),
            group: self.group.as_deref().filter(|_| self.group_pattern.is_none()),
            fold_column: self.fold_column.as_deref(),
            holdout: self.holdout.as_deref(),
            time: self.time.as_deref(),
            weights: self.weights.as_deref(),
        }
    }

    pub(crate) fn require_target(&self) -> Result<()> {
        if self.target.is_some() {
            return Ok(());
        }
        let cure = match self.samples.as_deref().and_then(Path::extension) {
            Some(ending) if ending == "cls" => {
                message!("give {}, for the labels in the CLS file", Key::Target.set("class"))
            }
            _ => message!("name the column to predict with {}", Key::Target),
        };
        Err(Error::new("cross-validation needs a target").cure(cure))
    }

    /// The options that the reader takes.
    pub(crate) fn reading(&self, max_memory: usize) -> read::Options {
        let config = self.clone();
        read::Options {
            are_predictions: !config.prediction.is_empty() && config.prediction == config.features,
            target: config.target,
            event: config.event,
            id: config.id,
            drop: config.drop,
            features: config.features,
            features_in: config.features_in,
            block: config.block,
            block_columns: config.block_columns,
            categorical: config.categorical,
            ordered: config.ordered,
            na: config.na,
            task: config.task,
            positive: config.positive,
            group: config.group,
            group_pattern: config.group_pattern,
            fold_column: config.fold_column,
            holdout: config.holdout,
            time: config.time,
            weights: config.weights,
            batch: config.batch,
            date_order: config.date_order,
            samples: config.samples,
            samples_in: config.samples_in,
            id_pattern: config.id_pattern,
            conditions: config.r#where,
            form: Form {
                sheet: config.sheet,
                layer: config.layer,
                encoding: config.encoding,
                delimiter: config.delimiter,
                decimal: config.decimal,
                header_row: config.header_row,
                feature_id: config.feature_id,
            },
            samples_form: Form {
                sheet: config.samples_sheet,
                delimiter: config.samples_delimiter,
                header_row: config.samples_header_row,
                ..Form::default()
            },
            max_memory,
            ..read::Options::default()
        }
    }
}
