//! Describing a table's features, and how its file was read.

use std::sync::Arc;

use foldwise::internal::audit::{self, Context};
use foldwise::{Result, Task};
use foldwise_io::read::{Decimal, Note, Parsed};
use foldwise_report::{Reading, page};
use serde::Serialize;

use crate::analysis::Analysis;
use crate::loaded::Loaded;
use crate::reading::Layout;
use crate::report::{Report, to_json};

#[derive(Serialize)]
struct Json<'a> {
    format: u32,
    id: &'a Option<String>,
    target: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a str>,
    sample_fields: &'a [String],
    parsed: &'a Parsed,
    notes: &'a [Note],
    #[serde(flatten)]
    inspection: &'a audit::Inspection,
}

/// A description of a table's features.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Inspection {
    /// Each feature's shape, the advice, and the warnings. It has a page.
    pub report: Report,
}

impl Analysis {
    /// Shows each feature's shape, what each transform would do to it, and the steps to use before `model`,
    /// which may also be `pca` or `kmeans`.
    pub fn inspect(&self, model: &str) -> Result<Inspection> {
        let loaded = self.load(Layout::Whole)?;
        let context = Context {
            dates: loaded.data.date_features(),
            time: loaded.data.dated_time.as_deref(),
            has_mean_target: loaded
                .data
                .target
                .as_ref()
                .is_some_and(|(_, outcome)| outcome.task() != Task::Survival),
        };
        let mut inspection = audit::Inspection::new(&loaded.data.table, model, &context)?;
        loaded.complete(&mut inspection.warnings);

        let reading = Reading { form: &form(&loaded.data.parsed), fields: &loaded.data.fields };
        let screen = foldwise_report::inspected(&inspection, loaded.input(), reading);
        let warnings = inspection.warnings.clone();
        let for_json = Arc::new((inspection, loaded));
        let for_page = for_json.clone();
        let report = Report::new(screen, move || json(&for_json.0, &for_json.1))
            .with_page(move || Ok(page::inspected(&for_page.0, for_page.1.input())))
            .with_warnings(warnings);
        Ok(Inspection { report })
    }
}

fn json(inspection: &audit::Inspection, loaded: &Loaded) -> Result<String> {
    let data = &loaded.data;
    to_json(&Json {
        format: 1,
        id: &data.id,
        target: loaded.input().target,
        event: loaded.input().roles.event,
        sample_fields: &data.fields,
        parsed: &data.parsed,
        notes: &data.notes,
        inspection,
    })
}

/// How the file was parsed, in a line.
fn form(Parsed { format, samples_in, form, .. }: &Parsed) -> String {
    let parts = [
        Some(format.clone()),
        form.encoding.clone(),
        form.delimiter.map(|delimiter| format!("{delimiter}-separated")),
        form.decimal.filter(|&decimal| decimal == Decimal::Comma).map(|_| "decimal comma".to_owned()),
        form.header_row.filter(|&line| line > 0).map(|line| format!("header on line {line}")),
        Some(format!("samples in {samples_in}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
