//! Reports, as the text that Python keeps.

use std::path::PathBuf;

use foldwise::Result;
use foldwise_io::write::Destination;
use foldwise_study::Report;
use foldwise_study::internal::plain;
use pyo3::prelude::*;

use crate::spelling::as_keyword;
use crate::work::work;

/// A report's JSON, its screen, and its page if it has one.
pub type Rendered = (String, String, Option<String>);

pub fn render(report: Report) -> Result<Rendered> {
    Ok((report.json()?, report.to_string(), report.page()?))
}

pub fn screen_with_warnings(report: &Report) -> String {
    format!("{report}{}", plain(&foldwise_report::warnings(report.warnings(), usize::MAX, as_keyword)))
}

/// Writes a page as the command would.
#[pyfunction]
pub fn save_page(py: Python<'_>, page: &str, path: PathBuf, force: bool) -> PyResult<()> {
    work(py, 0, |_| Destination::check(&path, force, &[])?.write(|out| out.write_all(page.as_bytes())))
}
