//! `foldwise inspect`.

use clap::Args;
use foldwise::{Result, Table};
use foldwise_io::read::{self, Data, Decimal};
use serde_json::{Value, json};

use crate::console;
use crate::options::{RunOptions, Status, TableOptions};

/// Show how a file is read: its shape, and each feature's type and missing cells
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise inspect patients.xlsx
  foldwise inspect counts.txt.gz --samples samples.csv --target status
  foldwise inspect export.csv --decimal comma --json")]
pub struct Inspect {
    #[command(flatten)]
    table: TableOptions,
    /// Print every feature as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl Inspect {
    pub fn run(&self) -> Result<Status> {
        let data = read::read(self.table.data()?, &self.table.reading(self.run.max_memory()), None)?;
        self.run.note(&data.notes);
        let missing = count_missing(&data.table);
        if self.json {
            console::emit(|out| writeln!(out, "{:#}", to_json(&data, &missing)))?;
        } else {
            let (input, fields) = (super::describe(&data), &data.fields);
            console::show(&foldwise_report::inspected(input, &form(&data), fields, &missing))?;
        }
        Ok(self.run.warn(&data.warnings, usize::MAX))
    }
}

fn count_missing(table: &Table) -> Vec<usize> {
    let mut counts = vec![0; table.width()];
    for row in 0..table.rows() {
        counts.iter_mut().zip(table.row(row)).for_each(|(count, cell)| *count += usize::from(cell.is_nan()));
    }
    counts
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

fn to_json(data: &Data, missing: &[usize]) -> Value {
    let columns = data.table.fields().zip(missing).map(|(field, missing)| {
        json!({"name": field.name(), "type": if field.is_text() { "text" } else { "number" }, "missing": missing})
    });
    json!({
        "format": 1, "rows": data.table.rows(), "features": data.table.width(),
        "id": data.id, "target": data.target.as_ref().map(|(name, _)| name), "sample_fields": data.fields,
        "parsed": data.parsed, "notes": data.notes, "warnings": data.warnings,
        "columns": columns.collect::<Vec<_>>(),
    })
}
