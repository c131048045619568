//! A result in the forms that people and programs read.

use std::fmt;
use std::sync::Arc;

use foldwise::{Error, ErrorKind, Result, Warning};
use serde::Serialize;

type Render = Arc<dyn Fn() -> Result<String> + Send + Sync>;

/// A result as a screen, as JSON and as a page. It displays as the screen, without the warnings.
///
/// The keys of the JSON are promised to stay. The screen and the page are for people, and may change in any release.
#[derive(Clone)]
pub struct Report {
    /// With a terminal's colour codes.
    pub(crate) screen: String,
    json: Render,
    page: Option<Render>,
    warnings: Vec<Warning>,
    /// False if a verification or a probe found a fault.
    pub(crate) passed: bool,
}

impl Report {
    /// The JSON can be long, so it is written only when it is asked for.
    pub(crate) fn new(screen: String, json: impl Fn() -> Result<String> + Send + Sync + 'static) -> Self {
        Self { screen, json: Arc::new(json), page: None, warnings: Vec::new(), passed: true }
    }

    pub(crate) fn with_page(self, page: impl Fn() -> Result<String> + Send + Sync + 'static) -> Self {
        Self { page: Some(Arc::new(page)), ..self }
    }

    pub(crate) fn with_warnings(self, warnings: Vec<Warning>) -> Self {
        Self { warnings, ..self }
    }

    pub(crate) fn with_verdict(self, passed: bool) -> Self {
        Self { passed, ..self }
    }

    /// The whole result as one JSON object, which is what the command prints on request.
    pub fn json(&self) -> Result<String> {
        (self.json)()
    }

    /// A self-contained HTML page, if the result has one.
    pub fn page(&self) -> Result<Option<String>> {
        self.page.as_ref().map(|page| page()).transpose()
    }

    /// The warnings, the most serious first.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&plain(&self.screen))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}

/// A screen without its colours.
pub fn plain(screen: &str) -> String {
    anstream::adapter::strip_str(screen).to_string()
}

/// A value as indented JSON.
pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string_pretty(value)
        .map_err(|error| Error::new(error.to_string()).with_kind(ErrorKind::Defect))
}
