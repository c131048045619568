//! An R function that is being probed.

use extendr_api::prelude::{ExternalPtr, List, Robj, extendr, extendr_module, list};
use foldwise::internal::audit::{Answer, Cell, Trial};
use foldwise::{Column, Result};
use foldwise_study::Analysis;
use foldwise_study::internal::probe;

use crate::columns;
use crate::events::{Later, Running, later};
use crate::report::render;
use crate::study::start_on;
use crate::table::{column, strings};
use crate::values::{nullable, texts};

fn for_r(trial: &Trial, target: &[&str]) -> Result<Later> {
    let table = columns::table(&trial.table)?;
    let outcome = trial.outcome.clone();
    let held_out = trial.held_out.clone();
    let target: Vec<String> = target.iter().map(|&name| name.to_owned()).collect();
    Ok(later(move || {
        let outcome = nullable(outcome.as_ref().map(columns::outcome));
        list!(table = table(), outcome = outcome, target = texts(target), held_out = held_out)
    }))
}

#[extendr]
fn study_probe(study: ExternalPtr<Analysis>, name: String, threads: usize) -> Robj {
    start_on(&study, threads, move |analysis, link| {
        render(&probe(&analysis, &name, |trial, target| link.ask(for_r(trial, target)?))?, link)
    })
}

/// Gives the job the function's output for its latest trial: each line's id, and the other columns by name.
#[extendr]
fn job_answer(job: ExternalPtr<Running>, ids: Robj, output: List) {
    let cells = |vector: &Robj| match column(vector) {
        Column::Text(texts) => texts.into_iter().map(|text| Cell::Text(text.into())).collect(),
        Column::Numbers(numbers) => numbers.into_iter().map(Cell::Number).collect(),
        _ => Vec::new(),
    };
    let columns = output.iter().map(|(name, vector)| (name.to_owned(), cells(&vector))).collect();
    if let Some(reply) = &job.reply {
        _ = reply.send(Answer { ids: strings(&ids).unwrap_or_default(), columns });
    }
}

extendr_module! {
    mod probe;
    fn study_probe;
    fn job_answer;
}
