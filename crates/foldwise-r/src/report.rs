//! Reports, pages and explanations, as the text that R keeps.

use std::path::PathBuf;

use extendr_api::prelude::{Robj, extendr, extendr_module, list};
use foldwise::internal::{Topic, Worded};
use foldwise::{Error, ErrorKind, Result};
use foldwise_io::write::Destination;
use foldwise_study::Report;
use foldwise_study::internal::plain;
use serde_json::Value;

use crate::events::{Later, Link, later, outcome, start};
use crate::spelling::as_argument;
use crate::values::{json, nullable, texts};

pub fn content(report: &Report) -> Result<Value> {
    let defect = |error: serde_json::Error| Error::new(error.to_string()).with_kind(ErrorKind::Defect);
    serde_json::from_str(&report.json()?).map_err(defect)
}

/// Issues a report's warnings, and gives a list of its `content`, its `screen`, and any `page`.
pub fn render(report: &Report, link: &Link) -> Result<Later> {
    link.warn(report.warnings());
    let content = content(report)?;
    let screen = report.to_string();
    let page = report.page()?;
    Ok(later(move || {
        list!(
            content = json(&content),
            screen = texts([screen]),
            page = nullable(page.map(|page| texts([page])))
        )
    }))
}

/// Writes a page or a query as the command would.
#[extendr]
fn text_save(text: String, path: String, force: bool) -> Robj {
    start(1, move |_| {
        Destination::check(&PathBuf::from(path), force, &[])?.write(|out| out.write_all(text.as_bytes()))?;
        Ok(later(|| ()))
    })
}

/// What one step, model, warning or finding is, or else a list of them all.
#[extendr]
fn explain(name: Option<String>) -> Robj {
    let screen = match name {
        Some(name) => Topic::find(&name).map(|topic| foldwise_report::topic(&topic.spelled(as_argument))),
        None => Ok(foldwise_report::topics(&Topic::all())),
    };
    outcome(screen.map(|screen| texts([plain(&screen)])))
}

extendr_module! {
    mod report;
    fn text_save;
    fn explain;
}
