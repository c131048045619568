//! A table with its options, and the commands that need nothing more.

use extendr_api::prelude::{Conversions, ExternalPtr, List, Robj, extendr, extendr_module};
use foldwise::{Given, Result};
use foldwise_study::internal::AnalysisExt;
use foldwise_study::{Analysis, StudyConfig};

use crate::columns;
use crate::events::{Later, Link, start};
use crate::report::render;
use crate::spelling::as_argument;
use crate::table::memory;

/// An analysis whose notes, early warnings and progress reach R.
pub fn linked(analysis: &Analysis, link: &Link) -> Analysis {
    let [for_notes, for_warnings, for_progress] = [link.clone(), link.clone(), link.clone()];
    analysis
        .clone()
        .on_notes(move |notes| for_notes.note(notes))
        .on_warnings(move |warnings| for_warnings.warn(warnings))
        .on_progress(move |done, total| for_progress.progress(done, total))
}

/// Starts a job on a study.
pub fn start_on(
    study: &Analysis,
    threads: usize,
    work: impl FnOnce(Analysis, &Link) -> Result<Later> + Send + 'static,
) -> Robj {
    let study = study.clone();
    start(threads, move |link| work(linked(&study, link), link))
}

/// A split, from a list of its held-out rows and its unused rows.
fn given(split: Robj) -> Given {
    let rows =
        |side: Robj| side.as_integer_vector().unwrap_or_default().into_iter().map(|row| row as usize - 1);
    let mut sides = split.as_list().into_iter().flat_map(|sides| sides.values()).map(rows);
    Given::holding_out(sides.next().into_iter().flatten()).without(sides.next().into_iter().flatten())
}

/// A study of `table`, or if that is `NULL`, of the file that `config` names.
#[extendr]
fn study_new(config: ExternalPtr<StudyConfig>, table: Robj, splits: List) -> Robj {
    let mut analysis = Analysis::new(StudyConfig::clone(&config)).with_spelling(as_argument);
    if let Some(table) = memory(&table) {
        analysis = analysis.with_table(table);
    }
    if !splits.is_empty() {
        analysis = analysis.splits(splits.values().map(given).collect());
    }
    ExternalPtr::new(analysis).into()
}

/// The features.
#[extendr]
fn study_read(study: ExternalPtr<Analysis>, threads: usize) -> Robj {
    start_on(&study, threads, |analysis, link| {
        let data = analysis.data(true)?;
        link.warn(&data.warnings);
        columns::table(&data.table)
    })
}

#[extendr]
fn study_inspect(study: ExternalPtr<Analysis>, model: String, threads: usize) -> Robj {
    start_on(&study, threads, move |analysis, link| render(&analysis.inspect(&model)?.report, link))
}

#[extendr]
fn study_leaks(study: ExternalPtr<Analysis>, threads: usize) -> Robj {
    start_on(&study, threads, |analysis, link| render(&analysis.leaks()?.report, link))
}

#[extendr]
fn study_score(study: ExternalPtr<Analysis>, threads: usize) -> Robj {
    start_on(&study, threads, |analysis, link| render(&analysis.score()?.report, link))
}

extendr_module! {
    mod study;
    fn study_new;
    fn study_read;
    fn study_inspect;
    fn study_leaks;
    fn study_score;
}
