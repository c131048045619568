//! The commands, one to a file.

mod compare;
mod cv;
mod explain;
mod export;
mod fit;
mod inspect;
mod leaks;
mod manual;
mod params;
mod predict;
mod prepare;
mod probe;
mod transform;
mod verify;

use clap::Subcommand;
use foldwise::Result;
use foldwise::internal::audit::Audit;
use foldwise_io::run::write_json;

use crate::console;
use crate::options::Status;

#[derive(Debug, Subcommand)]
pub enum Command {
    Cv(cv::Cv),
    Params(params::Params),
    Compare(compare::Compare),
    Fit(fit::Fit),
    Predict(predict::Predict),
    Transform(transform::Transform),
    Export(export::Export),
    Prepare(prepare::Prepare),
    Inspect(inspect::Inspect),
    Leaks(leaks::Leaks),
    Verify(verify::Verify),
    Probe(probe::Probe),
    Explain(explain::Explain),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    pub fn run(&self) -> Result<Status> {
        match self {
            Self::Cv(cv) => cv.run.on_threads(|| cv.run()),
            Self::Params(params) => params.run(),
            Self::Compare(compare) => compare.run(),
            Self::Prepare(prepare) => prepare.run.on_threads(|| prepare.run()),
            Self::Fit(fit) => fit.run.on_threads(|| fit.run()),
            Self::Predict(predict) => predict.new.run.on_threads(|| predict.run()),
            Self::Transform(transform) => transform.new.run.on_threads(|| transform.run()),
            Self::Export(export) => export.run(),
            Self::Inspect(inspect) => inspect.run.on_threads(|| inspect.run()),
            Self::Leaks(leaks) => leaks.run.on_threads(|| leaks.run()),
            Self::Verify(verify) => verify.run.on_threads(|| verify.run()),
            Self::Probe(probe) => probe.run.on_threads(|| probe.run()),
            Self::Explain(explain) => explain.run(),
            Self::Completions(completions) => completions.run(),
            Self::Man(man) => man.run(),
        }
    }
}

/// Prints an audit, and gives the exit status that it calls for.
fn conclude(audit: &Audit, json: bool, screen: impl FnOnce() -> String) -> Result<Status> {
    if json {
        console::emit(|out| write_json(out, audit))?
    } else {
        console::show(&screen())?
    }
    Ok(if audit.passed { Status::Done } else { Status::CheckFailed })
}
