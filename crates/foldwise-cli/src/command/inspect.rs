//! `foldwise inspect`.

use std::path::PathBuf;

use clap::Args;
use foldwise::audit::Inspection;
use foldwise::{Result, Spec};
use foldwise_io::read::{Data, Decimal, Parsed};
use foldwise_io::run::write_json;
use foldwise_io::write::Destination;
use foldwise_report::{Reading, page};
use serde::Serialize;

use crate::console;
use crate::options::{DesignOptions, RunOptions, Status, TableOptions};

/// Show each feature's shape, what each transform would do to it, and which steps to use
///
/// It also shows how the file was read. A column with a role, such as --target or --group, is no
/// feature, and the advice never looks at it.
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise inspect patients.xlsx --target diagnosis --model knn
  foldwise inspect counts.txt.gz --samples samples.csv --out features.html
  foldwise inspect houses.tsv --features 'Lot Area'")]
pub struct Inspect {
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    design: DesignOptions,
    /// The model to give advice for, or pca or kmeans
    #[arg(long, value_name = "TEXT", default_value = Spec::DEFAULT_MODEL, help_heading = "Pipeline")]
    model: String,
    /// Also write a page that draws each feature before and after each transform
    #[arg(long, value_name = "PAGE.html", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Print every feature as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    id: &'a Option<String>,
    target: Option<&'a str>,
    sample_fields: &'a [String],
    parsed: &'a Parsed,
    notes: &'a [String],
    #[serde(flatten)]
    inspection: &'a Inspection,
}

impl Inspect {
    pub fn run(&self) -> Result<Status> {
        let out = self
            .out
            .as_ref()
            .map(|out| Destination::check(out, self.run.force, &self.table.inputs()))
            .transpose()?;
        let data = self
            .design
            .read(self.table.reading(self.run.max_memory()), |options| self.table.read(options))?;
        self.run.note(&data.notes);
        let (mut inspection, input) = (Inspection::new(&data.table, &self.model)?, super::describe(&data));
        super::add_warnings(&mut inspection.warnings, &data);
        if let Some(out) = out {
            out.write(|out| out.write_all(page::inspected(&inspection, input).as_bytes()))?;
        }
        if self.json {
            let Data { id, fields, parsed, notes, .. } = &data;
            let report = Report {
                format: 1,
                id,
                target: input.target,
                sample_fields: fields,
                parsed,
                notes,
                inspection: &inspection,
            };
            console::emit(|out| write_json(out, &report))?;
        } else {
            let reading = Reading { form: &form(&data), fields: &data.fields };
            console::show(&foldwise_report::inspected(&inspection, input, reading))?;
        }
        Ok(self.run.warn(&inspection.warnings, usize::MAX))
    }
}

/// How the file was parsed, in a line.
pub fn form(data: &Data) -> String {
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
