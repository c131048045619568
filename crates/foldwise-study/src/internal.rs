//! What the command and the bindings need beyond the public API. None of it is promised to other callers.

use std::path::Path;
use std::sync::Arc;

use foldwise::internal::{self as engine, Chunks, Outside, OutsideFits, Spelling};
use foldwise::{Error, Field, Result, Spec, Table};
use foldwise_io::model::{self, Origin};
use foldwise_io::read::{Data, Memory};
use foldwise_io::run;
use foldwise_report::Input;
use serde::Serialize;

pub use crate::audits::probe;
pub use crate::config::{ConfigFile, fixed_threshold, option_keys, parse_size, parse_threads};
pub use crate::failure::{defect, underlined};
pub use crate::if_exists::if_exists;
pub use crate::memory::{address_space, default_memory};
pub use crate::new_data::{NewData, Purpose};
pub use crate::parameter_list::{ParameterLine, ParameterList, saved_parameters};
pub use crate::report::{plain, to_json};

use crate::analysis::Analysis;
use crate::config::StudyConfig;
use crate::cv::CrossValidation;
use crate::model::Model;
use crate::reading::Layout;
use crate::report::Report;
use crate::saved::SavedRun;

/// The study that a face's options describe. They are a map or a struct, with the keys of `study.toml`.
pub fn config_from(options: &impl Serialize) -> Result<StudyConfig> {
    StudyConfig::from_options(toml::Table::try_from(options).map_err(|error| Error::new(error.to_string()))?)
}

/// Every file that a study reads.
pub fn inputs(config: &StudyConfig) -> Vec<&Path> {
    let named = [&config.data, &config.samples, &config.splits].into_iter().filter_map(Option::as_deref);
    named.chain(config.other_files()).collect()
}

/// The study's pipeline, with its defaults.
pub fn spec(config: &StudyConfig) -> Result<Spec> {
    config.spec()
}

/// Refuses a study that has nothing to predict, so that a face can say so before it checks anything else.
pub fn require_target(config: &StudyConfig) -> Result<()> {
    config.require_target()
}

/// The table, its roles and the design, for a command that fits no pipeline.
pub fn without_pipeline(config: StudyConfig) -> StudyConfig {
    config.without_pipeline()
}

/// What a face can add to an analysis, and ask of it.
pub trait AnalysisExt: Sized {
    /// Has its notes, warnings and reports name options in this way. Errors are the caller's to spell.
    #[must_use]
    fn with_spelling(self, spelling: Spelling) -> Self;

    /// Reads this table instead of a file. It must be given before any command.
    #[must_use]
    fn with_table(self, table: Memory) -> Self;

    /// Takes the features from a cluster, and only the columns with roles from the table.
    #[must_use]
    fn with_partitions(self, partitions: Arc<dyn Chunks>) -> Self;

    /// Supplies the code that the study's pipeline and scores stand for.
    #[must_use]
    fn with_outside(self, outside: Outside) -> Self;

    /// The table as it was read. Unless it must be `whole`, its features may be in chunks.
    fn data(&self, whole: bool) -> Result<Arc<Data>>;

    /// The positions of the rows that `where` keeps of a table in memory, if it has any condition.
    fn kept_rows(&self) -> Result<Option<Vec<usize>>>;

    /// The rows that have an outcome, as the steps of the final `model` gave them to it, but for any resampling. `None`
    /// if that is what they would give as new rows.
    fn cross_fitted(&self, model: &Model) -> Result<Option<Table>>;

    /// The most shares that a cross-validation is worth cutting into, for other processes to work out.
    fn most_shares(&self) -> Result<usize>;

    /// Works out the share of this `number` among `shares`.
    fn share(&self, number: usize, shares: usize) -> Result<Vec<u8>>;

    /// What [`Analysis::cv`] gives, to the bit, from every share in order.
    fn gather(&self, shares: &[&[u8]]) -> Result<CrossValidation>;

    /// [`SavedRun::fit`], on an analysis of that run's own [`relocated_config`].
    fn fit_saved(&self, saved: &SavedRun) -> Result<crate::Fit>;

    /// [`SavedRun::verify`], on such an analysis.
    fn verify(&self, saved: &SavedRun) -> Result<Report>;
}

impl AnalysisExt for Analysis {
    fn with_spelling(mut self, spelling: Spelling) -> Self {
        self.spelling = spelling;
        self
    }

    fn with_table(mut self, table: Memory) -> Self {
        self.memory = Some(table);
        self
    }

    fn with_partitions(mut self, partitions: Arc<dyn Chunks>) -> Self {
        self.partitions = Some(partitions);
        self
    }

    fn with_outside(mut self, outside: Outside) -> Self {
        self.outside = outside;
        self
    }

    fn data(&self, whole: bool) -> Result<Arc<Data>> {
        Ok(self.load(if whole { Layout::Whole } else { Layout::WholeOrChunks })?.data)
    }

    fn kept_rows(&self) -> Result<Option<Vec<usize>>> {
        let filtered = self.memory.as_ref().filter(|_| !self.config.r#where.is_empty());
        filtered.map(|memory| memory.kept_rows(&self.config.reading(self.memory_limit))).transpose()
    }

    fn cross_fitted(&self, model: &Model) -> Result<Option<Table>> {
        engine::cross_fitted(&self.study(&self.load(Layout::WholeOrChunks)?)?, &model.fitted)
    }

    fn most_shares(&self) -> Result<usize> {
        self.config.require_target()?;
        Ok(self.in_memory(|study| engine::most_shares(&study))?.0)
    }

    fn share(&self, number: usize, shares: usize) -> Result<Vec<u8>> {
        Ok(self.in_memory(|study| engine::share(&study, number, shares))?.0)
    }

    fn gather(&self, shares: &[&[u8]]) -> Result<CrossValidation> {
        let (run, loaded) = self.in_memory(|study| engine::gather(&study, shares))?;
        Ok(CrossValidation::new(run, loaded, self))
    }

    fn fit_saved(&self, saved: &SavedRun) -> Result<crate::Fit> {
        self.fit_for_run(saved)
    }

    fn verify(&self, saved: &SavedRun) -> Result<Report> {
        self.verify_run(saved)
    }
}

/// What the command needs of a report.
pub trait ReportExt {
    /// The screen, with a terminal's colour codes.
    fn styled(&self) -> &str;

    /// False if a verification or a probe found a fault.
    fn passed(&self) -> bool;
}

impl ReportExt for Report {
    fn styled(&self) -> &str {
        &self.screen
    }

    fn passed(&self) -> bool {
        self.passed
    }
}

/// A saved run's study, whose table and sample sheet may have moved.
pub fn relocated_config(run: &SavedRun, data: Option<&Path>, samples: Option<&Path>) -> Result<StudyConfig> {
    run.relocated_config(data, samples)
}

/// Opens a saved model, unless its file is past the limit.
pub fn open_model(path: &Path, max_memory: usize) -> Result<Model> {
    Model::open_within(path, max_memory)
}

/// A model that is adapted to reference rows that have been read, under these conditions.
pub fn adapt_to(model: &Model, reference: Data, conditions: &[String]) -> Result<crate::Fit> {
    model.adapted(reference, conditions)
}

/// A copy of a model with the threshold and the horizons of `config`, unless it changes neither.
pub fn adjusted(model: &Model, config: &StudyConfig) -> Result<Option<Model>> {
    model.adjusted_to(config)
}

/// The model whose saved form this is.
pub fn parse_model(json: &str) -> Result<Model> {
    model::parse(json).map(|(fitted, origin)| Model { fitted, origin })
}

/// The model that [`engine::to_parts`] took apart.
pub fn model_from_parts(json: &str, fits: OutsideFits) -> Result<Model> {
    model::with_origin(engine::from_parts(json, fits)?).map(|(fitted, origin)| Model { fitted, origin })
}

/// How a model's training table was read.
pub fn origin(model: &Model) -> &Origin {
    &model.origin
}

/// The model, with the type that its classes have in a face's language.
pub fn with_label_type(model: Model, label_type: Option<String>) -> Result<Model> {
    Model::new(model.fitted, Origin { label_type, ..model.origin })
}

/// Saves a run, with the type that its classes have in a face's language.
pub fn save_run(run: &CrossValidation, folder: &Path, force: bool, label_type: Option<&str>) -> Result<()> {
    run.save_typed(folder, force, label_type)
}

/// The files of a saved run.
pub fn files(run: &SavedRun) -> &run::SavedRun {
    &run.files
}

/// The screen, the summary and the page of a saved run, without reading its table.
pub fn saved_report(run: &SavedRun, spelling: Spelling) -> Result<Report> {
    let summary = run.summary()?;
    // The folder records how many features there were, and not their names.
    let fields = (0..summary.features).map(|number| Field::numeric(number.to_string())).collect();
    let table = &Table::from_rows(fields, 0, [])?;
    let config = run.config()?;
    let input = Input {
        name: run.files.input(),
        table,
        target: config.target.as_deref(),
        roles: config.role_names(),
        spelling,
        left_out: summary.left_out,
    };
    let for_json = run.files.clone();
    let for_page = run.files.clone();
    let json = move || to_json(&for_json.summary_as::<serde_json::Value>()?);
    Ok(Report::new(foldwise_report::scores(&summary, input), json)
        .with_page(move || for_page.page())
        .with_warnings(summary.warnings))
}
