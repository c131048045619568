//! What a command is asked to do: its flags, over any `--config` file.

use std::path::{Path, PathBuf};

use foldwise::Result;
use foldwise_io::write::Destination;
use foldwise_study::internal::{ConfigFile, config_from, inputs, parse_threads};
use foldwise_study::{Analysis, Report, StudyConfig};
use serde::Serialize;

use crate::console;
use crate::monitor::{Monitor, Shown};
use crate::options::{DesignOptions, Page, RunOptions, Status, TableOptions};

/// The flags of a command that takes `--config`.
pub struct Flags<'a, P> {
    pub table: &'a TableOptions,
    pub design: &'a DesignOptions,
    /// Any further options of the study, under their keys.
    pub pipeline: P,
    pub run: &'a RunOptions,
    pub out: &'a Option<PathBuf>,
    pub json: bool,
}

pub struct Request {
    pub config: StudyConfig,
    pub run: RunOptions,
    pub out: Option<PathBuf>,
    pub json: bool,
    pub file: Option<ConfigFile>,
    /// The files that the command reads, and so must not write.
    inputs: Vec<PathBuf>,
}

/// The options that pass to a study as keys and values. Paths go apart, since they need not be text.
#[derive(Serialize)]
struct Options<'a, P> {
    #[serde(flatten)]
    table: &'a TableOptions,
    #[serde(flatten)]
    design: &'a DesignOptions,
    #[serde(flatten)]
    pipeline: P,
}

impl<P: Serialize> Flags<'_, P> {
    /// Lays the flags over the file, which may also hold these `other_keys`.
    pub fn resolve(self, other_keys: &[&str]) -> Result<Request> {
        let Self { table, design, pipeline, run, out, json } = self;
        let mut config = config_from(&Options { table, design, pipeline })?;
        config.data = table.data.clone();
        config.samples = table.layout.samples.clone();
        config.splits = design.splits.clone();
        config.max_memory = run.max_memory;
        let mut request =
            Request { config, run: run.clone(), out: out.clone(), json, file: None, inputs: Vec::new() };
        if let Some(path) = &table.config {
            request = request.over(ConfigFile::read(path, other_keys)?)?;
        }
        request.inputs =
            inputs(&request.config).into_iter().map(Path::to_owned).chain(table.config.clone()).collect();
        Ok(request)
    }
}

impl Request {
    fn over(mut self, file: ConfigFile) -> Result<Self> {
        self.config = file.study(self.config)?;
        self.run.max_memory = self.config.max_memory;
        let RunOptions { force, strict, quiet, threads, .. } = &mut self.run;
        for (switch, key) in
            [(force, "force"), (strict, "strict"), (quiet, "quiet"), (&mut self.json, "json")]
        {
            *switch = *switch || file.other(key, str::parse)? == Some(true);
        }
        if threads.is_none() {
            *threads = file.other("threads", parse_threads)?;
        }
        if self.out.is_none() {
            self.out = file.beside(file.other("out", str::parse::<PathBuf>)?.as_deref());
        }
        Ok(Self { file: Some(file), ..self })
    }

    pub fn inputs(&self) -> Vec<&Path> {
        self.inputs.iter().map(PathBuf::as_path).collect()
    }

    /// Does `work` while showing its notes, early warnings and progress, if possible within `room` lines.
    pub fn analyse<T>(&self, room: usize, work: impl FnOnce(Analysis) -> Result<T>) -> Result<(T, Shown)> {
        let monitor = Monitor::new(self.run.quiet, room);
        let result = work(monitor.analysis(self.config.clone()))?;
        Ok((result, monitor.finish()))
    }

    /// Prints the report that `work` makes, and writes its page if there is a path for one.
    pub fn report_with_page(
        &self,
        page: Option<&Path>,
        work: impl FnOnce(Analysis) -> Result<Report>,
    ) -> Result<Status> {
        let destination =
            page.map(|page| Destination::check(page, self.run.force, &self.inputs())).transpose()?;
        let (report, shown) = self.analyse(usize::MAX, work)?;
        Page(destination).write(&report)?;
        self.run.conclude_after(&report, &shown, self.json)
    }

    /// Prints the report of a result that has been saved at `path`.
    pub fn conclude_saved(&self, report: &Report, shown: &Shown, path: &str) -> Result<Status> {
        console::present(report, self.json)?;
        if !self.json {
            console::show(&foldwise_report::saved(path))?;
        }
        Ok(self.run.warn_after(report.warnings(), shown, usize::MAX))
    }
}
