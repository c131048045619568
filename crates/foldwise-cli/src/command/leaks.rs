//! `foldwise leaks`.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Error, Result};
use foldwise_io::run::{RunFolder, write_json};
use foldwise_io::write::Destination;

use crate::console::{self, Progress};
use crate::describe::{add_warnings, describe};
use crate::options::{RunOptions, Status, StudyOptions};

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
    study: StudyOptions,
    /// Also write a page with the gaps. A name with no ending is a folder for report.html
    #[arg(long, value_name = "PAGE.html", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Print the scores and gaps as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl Leaks {
    pub fn run(&self) -> Result<Status> {
        self.study.require_target()?;
        let out = self.destination()?;
        let (study, data) = self.study.load(self.run.max_memory())?;
        self.run.note(&data.notes);
        let progress = Progress::new(self.run.quiet);
        let mut leaks = foldwise::internal::leaks(&study.on_progress(progress.reporter()))?;
        drop(progress);
        add_warnings(&mut leaks.warnings, &data);
        if let Some(out) = out {
            out.write(|out| out.write_all(foldwise_report::page::leaks(&leaks, describe(&data)).as_bytes()))?;
        }
        match self.json {
            true => console::emit(|out| write_json(out, &leaks))?,
            false => console::show(&foldwise_report::leaks(&leaks, describe(&data)))?,
        }
        Ok(self.run.warn(&leaks.warnings, usize::MAX))
    }

    fn destination(&self) -> Result<Option<Destination>> {
        let Some(out) = &self.out else { return Ok(None) };
        let is_page =
            out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("html") || ending == "htm");
        if !is_page && out.extension().is_some() && !out.is_dir() {
            let error = Error::new("leaks writes a page, and no other kind of file");
            return Err(error
                .cure("end the name in .html; --json prints the gaps")
                .at(out.display().to_string()));
        } else if !is_page && RunFolder::holds_a_run(out) {
            let error = Error::new("a run is saved there, with a report of its own");
            return Err(error.cure("name a page, such as leaks.html").at(out.display().to_string()));
        }
        let page = if is_page { out.clone() } else { out.join("report.html") };
        Destination::check(&page, self.run.force, &self.study.table.inputs()).map(Some)
    }
}
