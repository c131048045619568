//! `foldwise verify`.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Error, Result};
use foldwise_io::run::Claimed;

use crate::console::Progress;
use crate::options::{RunOptions, Status, StudyOptions};

/// Work a run out again from its input, and test the guarantee on it
///
/// Each fold is fitted again on a table that holds only its training rows, its recorded parameters are
/// applied and scored, and it is fitted once more with its held-out values and labels replaced. The
/// exit status is 1 if anything differs.
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise verify run
  foldwise verify run --data downloads/counts.txt.gz --samples downloads/sheet.txt")]
pub struct Verify {
    /// A run folder from `cv --out`
    #[arg(value_name = "RUN")]
    folder: PathBuf,
    /// The table, if it is no longer where study.toml says
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The sample sheet, if it has moved and does not lie beside the table
    #[arg(long, value_name = "SHEET")]
    samples: Option<PathBuf>,
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl Verify {
    pub fn run(&self) -> Result<Status> {
        let (claimed, limit) = (Claimed::open(&self.folder)?, self.run.max_memory());
        let options = self.relocated(crate::study_in(&claimed.study())?)?;
        let progress = Progress::new(self.run.quiet);
        let audit = match options.load(limit) {
            Ok((study, data)) => claimed.verify(&study.on_progress(progress.reporter()), &data),
            Err(error) => claimed.unreadable(
                options.table.data()?,
                options.table.layout.samples.as_deref(),
                limit,
                error,
            ),
        }?;
        drop(progress);
        super::conclude(&audit, self.json, || {
            foldwise_report::verified(&audit, &self.folder.display().to_string())
        })
    }

    /// The study's options, with its files where they are now.
    fn relocated(&self, mut options: StudyOptions) -> Result<StudyOptions> {
        let find = |recorded: &mut Option<PathBuf>, given: &Option<PathBuf>, option: &str| {
            let Some(path) = recorded.as_mut().filter(|path| given.is_some() || !path.exists()) else {
                return Ok(());
            };
            let beside =
                self.data.as_ref().zip(path.file_name()).map(|(data, name)| data.with_file_name(name));
            *path = given.clone().or(beside.filter(|beside| beside.exists())).ok_or_else(|| {
                Error::new(format!("the run read {}, which is not there", path.display()))
                    .cure(format!("say where it is now with {option}"))
            })?;
            Ok::<_, Error>(())
        };
        find(&mut options.table.data, &self.data, "--data")?;
        find(&mut options.table.layout.samples, &self.samples, "--samples")?;
        Ok(options)
    }
}
