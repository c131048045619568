//! `foldwise leaks`.

use std::path::{Path, PathBuf};

use clap::Args;
use foldwise::{Error, Result};
use foldwise_io::run::RunFolder;
use foldwise_study::internal::require_target;

use crate::options::{DesignOptions, PipelineOptions, RunOptions, Status, TableOptions};
use crate::request::{Flags, Request};

/// Show what each common shortcut would have reported on these data
///
/// It takes the options of `cv`, runs the honest pipeline, and then runs it wrongly in each way that
/// applies, on the same folds where it can. The leaky fits are never saved.
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise leaks patients.csv --target diagnosis --group subject --steps 'zscore, select(k=50)'
  foldwise leaks --config run/study.toml")]
pub struct Leaks {
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    design: DesignOptions,
    #[command(flatten)]
    pipeline: PipelineOptions,
    /// Also write a page with the gaps. A name with no ending is a folder for report.html
    #[arg(long, visible_alias = "report", value_name = "PAGE.html", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Print the scores and gaps as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    run: RunOptions,
}

impl Leaks {
    pub fn run(&self) -> Result<Status> {
        let Self { table, design, pipeline, out, json, run } = self;
        let request = Flags { table, design, pipeline, run, out, json: *json }.resolve(&[])?;
        request.run.on_threads(|| leaks(&request))
    }
}

fn leaks(request: &Request) -> Result<Status> {
    require_target(&request.config)?;
    let page = request.out.as_deref().map(page_path).transpose()?;
    request.report_with_page(page.as_deref(), |analysis| Ok(analysis.leaks()?.report))
}

fn page_path(out: &Path) -> Result<PathBuf> {
    if out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("html") || ending == "htm") {
        return Ok(out.to_owned());
    }
    let error = if out.extension().is_some() && !out.is_dir() {
        Error::new("leaks writes a page, and no other kind of file")
            .cure("end the name in .html; --json prints the gaps")
    } else if RunFolder::holds_a_run(out) {
        Error::new("a run is saved there, with a report of its own").cure("name a page, such as leaks.html")
    } else {
        return Ok(out.join("report.html"));
    };
    Err(error.at(out.display().to_string()))
}
