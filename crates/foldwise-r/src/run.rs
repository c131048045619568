//! A run, whether it has just been made or was saved. R asks for the parts that it wants.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use extendr_api::prelude::{ExternalPtr, List, Robj, extendr, extendr_module, list};
use foldwise::Result;
use foldwise_io::run::{RunFolder, columns_of};
use foldwise_study::internal::{
    AnalysisExt, ParameterList, files, if_exists, plain, relocated_config, saved_parameters, saved_report,
};
use foldwise_study::{Analysis, CrossValidation, NamedRun, Report, SavedRun};

use crate::columns::{self, csv_file};
use crate::events::{Later, Link, later, start};
use crate::model::from_fit;
use crate::report::{content, render};
use crate::spelling::as_argument;
use crate::study::{linked, start_on};
use crate::values::{json, numbers, texts};

enum Run {
    Made(Box<CrossValidation>, Box<Analysis>),
    Saved(SavedRun),
}

type Pointer = ExternalPtr<Arc<Run>>;

impl Run {
    fn report(&self) -> Result<Report> {
        match self {
            Self::Made(run, _) => Ok(run.report()),
            Self::Saved(run) => saved_report(run, as_argument),
        }
    }

    fn columns(&self, file: &str) -> Result<Vec<(String, Vec<String>)>> {
        match self {
            Self::Made(run, _) => columns_of(run.run(), file),
            Self::Saved(run) => files(run).columns(file),
        }
    }

    /// A list of its `pointer`, its `summary`, its `screen`, and its smaller tables.
    fn described(self, report: &Report) -> Result<Later> {
        let summary = content(report)?;
        let warnings = foldwise_report::warnings(report.warnings(), usize::MAX, as_argument);
        let screen = format!("{report}{}", plain(&warnings));
        let predictions = self.columns("predictions.csv")?;
        let scores = self.columns("scores.csv")?;
        let importance = self.columns("importance.csv")?;
        Ok(later(move || {
            list!(
                pointer = ExternalPtr::new(Arc::new(self)),
                summary = json(&summary),
                screen = texts([screen]),
                predictions = csv_file(&predictions, summary["task"] == "classification"),
                scores = csv_file(&scores, false),
                importance = csv_file(&importance, false)
            )
        }))
    }
}

#[extendr]
fn study_cv(study: ExternalPtr<Analysis>, threads: usize) -> Robj {
    start_on(&study, threads, |analysis, link| {
        let run = Run::Made(Box::new(analysis.cv()?), Box::new(analysis));
        let report = run.report()?;
        link.warn(report.warnings());
        run.described(&report)
    })
}

#[extendr]
fn run_open(folder: String) -> Robj {
    start(1, move |_| {
        let run = Run::Saved(SavedRun::open(folder)?);
        let report = run.report()?;
        run.described(&report)
    })
}

/// Starts a job on a run.
fn start_with(
    run: &Pointer,
    threads: usize,
    work: impl FnOnce(&Run, &Link) -> Result<Later> + Send + 'static,
) -> Robj {
    let run = Arc::clone(run);
    start(threads, move |link| work(&run, link))
}

#[extendr]
fn run_page(run: Pointer, threads: usize) -> Robj {
    start_with(&run, threads, |run, _| run.report()?.page().map(|page| later(|| texts(page))))
}

#[extendr]
fn run_candidates(run: Pointer) -> Robj {
    start_with(&run, 1, |run, _| {
        let columns = run.columns("candidates.csv")?;
        Ok(later(move || csv_file(&columns, false)))
    })
}

/// The `lines` of every fold's parameters, and the `repeats` and `names` of the folds that they refer to.
#[extendr]
fn run_parameters(run: Pointer) -> Robj {
    start_with(&run, 1, |run, _| {
        let (list, folds) = match run {
            Run::Saved(run) => saved_parameters(run)?,
            Run::Made(run, _) => {
                let folds = &run.run().folds;
                let names = folds.iter().map(|fold| (fold.repeat.to_string(), fold.name.clone()));
                (ParameterList::of(folds.iter().map(|fold| &fold.parameters)), names.collect())
            }
        };
        Ok(later(move || {
            list!(
                lines = columns::parameters(&list),
                repeats = numbers(folds.iter().map(|(repeat, _)| repeat.parse().unwrap_or(f64::NAN))),
                names = texts(folds.iter().map(|(_, name)| name))
            )
        }))
    })
}

#[extendr]
fn run_save(run: Pointer, folder: String, force: bool, threads: usize) -> Robj {
    start_with(&run, threads, move |run, _| {
        match run {
            Run::Made(run, _) => run.save(folder, if_exists(force))?,
            Run::Saved(run) => RunFolder::check(&PathBuf::from(folder), force)?.save_copy(files(run))?,
        }
        Ok(later(|| ()))
    })
}

/// The study of a saved run, whose table and sample sheet may have moved.
fn study_of(run: &SavedRun, data: Option<String>, samples: Option<String>, link: &Link) -> Result<Analysis> {
    let config = relocated_config(run, data.as_deref().map(Path::new), samples.as_deref().map(Path::new))?;
    Ok(linked(&Analysis::new(config).with_spelling(as_argument), link))
}

#[extendr]
fn run_fit(run: Pointer, data: Option<String>, samples: Option<String>, threads: usize) -> Robj {
    start_with(&run, threads, move |run, link| {
        let fit = match run {
            Run::Made(_, analysis) => linked(analysis, link).fit()?,
            Run::Saved(run) => study_of(run, data, samples, link)?.fit_saved(run)?,
        };
        Ok(from_fit(fit, link))
    })
}

#[extendr]
fn folder_verify(folder: String, data: Option<String>, samples: Option<String>, threads: usize) -> Robj {
    start(threads, move |link| {
        let run = SavedRun::open(folder)?;
        render(&study_of(&run, data, samples, link)?.verify(&run)?, link)
    })
}

/// Compares each later run with the first. `runs` is a list of pointers, with the runs' names.
#[extendr]
fn runs_compare(runs: List, metric: Option<String>) -> Robj {
    let run = |pointer: Robj| Arc::clone(&Pointer::try_from(pointer).expect("R gives pointers to runs"));
    let runs: Vec<_> = runs.iter().map(|(name, pointer)| (name.to_owned(), run(pointer))).collect();
    start(0, move |link| {
        let name_run = |(name, run): &(String, Arc<Run>)| match &**run {
            Run::Made(run, _) => NamedRun::new(name, run),
            Run::Saved(run) => NamedRun::from_saved(name, run),
        };
        let named = runs.iter().map(name_run).collect::<Result<Vec<_>>>()?;
        render(&foldwise_study::compare(&named, metric.as_deref().map(str::parse).transpose()?)?.report, link)
    })
}

extendr_module! {
    mod run;
    fn study_cv;
    fn run_open;
    fn run_page;
    fn run_candidates;
    fn run_parameters;
    fn run_save;
    fn run_fit;
    fn folder_verify;
    fn runs_compare;
}
