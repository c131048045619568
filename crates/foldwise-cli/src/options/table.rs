//! The options that say which table to read, and what its columns are for.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use foldwise::{Error, Result, Task};
use foldwise_io::read::{self, Data};
use foldwise_io::run;
use serde::Serialize;

use super::layout::{LayoutOptions, absolute};

#[derive(Debug, Clone, Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct TableOptions {
    /// The table: delimited text, .xlsx, Parquet, .h5ad, GCT, a 10x folder and more; - is standard input
    #[arg(required_unless_present = "config")]
    pub data: Option<PathBuf>,
    /// Read options from a TOML file, such as a run's study.toml; flags win
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    config: Option<PathBuf>,

    /// The column to predict
    #[arg(long, value_name = "COL", help_heading = "Table")]
    pub target: Option<String>,
    /// The column that names the rows [default: the first, if it looks like ids]
    #[arg(long, value_name = "COL", help_heading = "Table")]
    id: Option<String>,
    /// Columns to leave out: a comma list, globs allowed
    #[arg(long, value_name = "COLS", help_heading = "Table")]
    drop: Vec<String>,
    /// The only columns to use as features: a comma list, globs allowed
    #[arg(long, value_name = "COLS", help_heading = "Table")]
    features: Vec<String>,
    /// Columns to read as text even if they hold numbers
    #[arg(long, value_name = "COLS", help_heading = "Table")]
    categorical: Vec<String>,
    /// Whether the target is classes or numbers [default: classes if it is text or has two values]
    #[arg(long, help_heading = "Table")]
    task: Option<TaskName>,
    /// The positive one of two classes [default: the later in sorted order]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true, help_heading = "Table")]
    positive: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub layout: LayoutOptions,
}

#[derive(Debug, Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum TaskName {
    Classification,
    Regression,
}

impl TableOptions {
    pub fn data(&self) -> Result<&Path> {
        let error = || {
            Error::new("no table is named").cure("give its path, or put data = \"…\" in the --config file")
        };
        self.data.as_deref().ok_or_else(error)
    }

    /// Reads the table.
    pub fn read(&self, options: &read::Options) -> Result<Data> {
        read::read(self.data()?, options, None)
    }

    /// The files that the command reads.
    pub fn inputs(&self) -> Vec<&Path> {
        self.data.iter().chain(&self.config).chain(&self.layout.samples).map(PathBuf::as_path).collect()
    }

    /// These options as the reader takes them. A command adds the roles of its own.
    pub fn reading(&self, max_memory: usize) -> read::Options {
        let Self { target, id, drop, features, categorical, positive, .. } = self.clone();
        let task = self.task.map(|task| match task {
            TaskName::Classification => Task::Classification,
            TaskName::Regression => Task::Regression,
        });
        read::Options {
            target,
            id,
            drop,
            features,
            categorical,
            task,
            positive,
            ..self.layout.reading(max_memory)
        }
    }

    /// These options with every guess written out, so that they repeat the run from any directory.
    pub fn resolved(&self, data: &Data) -> Self {
        let classes = data.target.as_ref().map(|(_, outcome)| outcome.classes());
        let resolved = Self {
            data: self.data.as_deref().map(absolute),
            id: data.id.clone().or_else(|| self.id.clone()),
            task: classes.map(|classes| classes.map_or(TaskName::Regression, |_| TaskName::Classification)),
            positive: classes
                .flatten()
                .and_then(|classes| Some(classes.names()[classes.positive()?].clone())),
            layout: self.layout.resolved(),
            ..self.clone()
        };
        let Some(copy) = &data.copy else { return resolved };
        // The copy lies beside study.toml, and is already joined, parsed and cut to its features.
        Self {
            data: Some(run::DATA.into()),
            id: Some(copy.id.clone()),
            drop: Vec::new(),
            features: Vec::new(),
            categorical: copy.categorical.clone(),
            layout: self.layout.for_copy(),
            ..resolved
        }
    }
}
