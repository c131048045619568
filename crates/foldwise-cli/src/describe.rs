//! What results say of the table that was read.

use foldwise::Warning;
use foldwise::internal::audit::Inspection;
use foldwise_io::read::{Data, Decimal, Parsed};
use foldwise_report::{Input, Reading};
use serde::Serialize;

/// The table, as a screen or a page names it.
pub fn describe(data: &Data) -> Input<'_> {
    Input {
        name: &data.source.name,
        table: data.columns(),
        target: data.target.as_ref().map(|(name, _)| name.as_str()),
    }
}

/// Puts the warnings from reading `data` among a result's own, the most serious first.
pub fn add_warnings(warnings: &mut Vec<Warning>, data: &Data) {
    warnings.extend_from_slice(&data.warnings);
    foldwise::internal::Worded::spell(warnings, crate::spelling::as_flag);
    warnings.sort_by_key(|warning| warning.code);
}

/// An inspection, with how its table was read. As JSON, it is what `inspect --json` prints.
#[derive(Serialize)]
pub struct Inspected<'a> {
    format: u32,
    id: &'a Option<String>,
    target: Option<&'a str>,
    sample_fields: &'a [String],
    parsed: &'a Parsed,
    notes: Vec<String>,
    /// Each feature, and the advice.
    #[serde(flatten)]
    pub inspection: Inspection,
    #[serde(skip)]
    data: &'a Data,
}

impl<'a> Inspected<'a> {
    /// Inspects the features, with advice for this model.
    pub fn new(data: &'a Data, model: &str) -> foldwise::Result<Self> {
        let (mut inspection, Data { id, fields, parsed, notes, .. }) =
            (Inspection::new(&data.table, model)?, data);
        add_warnings(&mut inspection.warnings, data);
        Ok(Self {
            format: 1,
            id,
            target: describe(data).target,
            sample_fields: fields,
            parsed,
            notes: crate::spelling::note_texts(notes),
            inspection,
            data,
        })
    }

    /// For a terminal.
    pub fn screen(&self) -> String {
        let reading = Reading { form: &form(self.data), fields: self.sample_fields };
        foldwise_report::inspected(&self.inspection, describe(self.data), reading)
    }

    /// As HTML.
    pub fn page(&self) -> String {
        foldwise_report::page::inspected(&self.inspection, describe(self.data))
    }
}

/// How the file was parsed, in a line.
fn form(data: &Data) -> String {
    let form = &data.parsed.form;
    let parts = [
        Some(data.parsed.format.clone()),
        form.encoding.clone(),
        form.delimiter.map(|delimiter| format!("{delimiter}-separated")),
        form.decimal.filter(|&decimal| decimal == Decimal::Comma).map(|_| "decimal comma".to_owned()),
        form.header_row.filter(|&line| line > 0).map(|line| format!("header on line {line}")),
        Some(format!("samples in {}", data.parsed.samples_in)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
