//! Prepared folds. They stay in the engine, and R asks for the tables that it wants.

use std::sync::Arc;

use extendr_api::prelude::{ExternalPtr, List, Robj, extendr, extendr_module, list};
use foldwise::Result;
use foldwise_study::internal::{AnalysisExt, ParameterList};
use foldwise_study::{Analysis, Preparation};

use crate::columns;
use crate::events::{later, start};
use crate::study::start_on;
use crate::values::{count, nullable, positions, texts};

/// The position in the user's table of each row that takes part: those that `where` keeps, and that have an outcome.
fn given_rows(analysis: &Analysis) -> Result<Vec<usize>> {
    let data = analysis.data(true)?;
    let kept = analysis.kept_rows()?.unwrap_or_else(|| (0..data.table.rows()).collect());
    let has_outcome = |row: usize| data.target.as_ref().is_none_or(|(_, all)| !all.values()[row].is_nan());
    Ok(kept.into_iter().enumerate().filter(|&(row, _)| has_outcome(row)).map(|(_, given)| given).collect())
}

#[extendr]
fn study_prepare(study: ExternalPtr<Analysis>, threads: usize) -> Robj {
    start_on(&study, threads, |analysis, link| {
        let preparation = Arc::new(analysis.prepare()?);
        let report = preparation.report();
        link.warn(report.warnings());
        let rows = given_rows(&analysis)?;
        let target: Vec<String> =
            analysis.data(true)?.target_names().into_iter().map(str::to_owned).collect();
        let screen = report.to_string();
        Ok(later(move || {
            let prepared = preparation.prepared();
            let folds = prepared.folds.iter().map(|fold| {
                let inner = List::from_values(fold.inner_folds().iter().map(|rows| positions(rows)));
                let held_out = positions(fold.held_out());
                list!(
                    repetition = count(fold.repeat),
                    name = texts([&fold.name]),
                    held_out = held_out,
                    inner = inner
                )
            });
            list!(
                pointer = ExternalPtr::new(preparation.clone()),
                screen = texts([screen]),
                rows = positions(&rows),
                target = texts(target),
                outcome = nullable(prepared.outcome.as_ref().map(columns::outcome)),
                groups = nullable(prepared.groups.as_ref().map(texts)),
                folds = List::from_values(folds)
            )
        }))
    })
}

/// The training rows of the fold with this `number`, from 1, and its `training` and `held_out` tables.
#[extendr]
fn prepared_tables(preparation: ExternalPtr<Arc<Preparation>>, number: usize, threads: usize) -> Robj {
    let preparation = Arc::clone(&preparation);
    start(threads, move |_| {
        let prepared = preparation.prepared();
        let [training, held_out] = prepared.tables(&prepared.folds[number - 1])?;
        let rows = prepared.rows_of(&training);
        let [training, held_out] = [columns::table(&training)?, columns::table(&held_out)?];
        Ok(later(move || list!(rows = positions(&rows), training = training(), held_out = held_out())))
    })
}

#[extendr]
fn prepared_parameters(preparation: ExternalPtr<Arc<Preparation>>, number: usize) -> Robj {
    let preparation = Arc::clone(&preparation);
    start(1, move |_| {
        let list = ParameterList::of([&preparation.prepared().folds[number - 1].parameters]);
        Ok(later(move || columns::parameters(&list)))
    })
}

extendr_module! {
    mod prepared;
    fn study_prepare;
    fn prepared_tables;
    fn prepared_parameters;
}
