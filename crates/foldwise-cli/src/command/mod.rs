//! The commands, one to a file.

mod adapt;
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
mod score;
mod transform;
mod verify;

use clap::Subcommand;
use foldwise::Result;

use crate::options::Status;

#[derive(Debug, Subcommand)]
pub enum Command {
    Cv(cv::Cv),
    Params(params::Params),
    Compare(compare::Compare),
    Fit(fit::Fit),
    Predict(predict::Predict),
    Adapt(adapt::Adapt),
    Score(score::Score),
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
    /// `program` describes every command, for the few that need to know the others.
    pub fn run(&self, program: fn() -> clap::Command) -> Result<Status> {
        match self {
            Self::Cv(cv) => cv.run(),
            Self::Params(params) => params.run(),
            Self::Compare(compare) => compare.run(),
            Self::Prepare(prepare) => prepare.run(),
            Self::Fit(fit) => fit.run(),
            Self::Predict(predict) => predict.new.run.on_threads(|| predict.run()),
            Self::Adapt(adapt) => adapt.run.on_threads(|| adapt.run()),
            Self::Score(score) => score.run.on_threads(|| score.run()),
            Self::Transform(transform) => transform.new.run.on_threads(|| transform.run()),
            Self::Export(export) => export.run(),
            // One file serves every command, and these two pass over the keys that they have no use for.
            Self::Inspect(inspect) => inspect.run(&every_flag(&program())),
            Self::Probe(probe) => probe.run(&every_flag(&program())),
            Self::Leaks(leaks) => leaks.run(),
            Self::Verify(verify) => verify.run.on_threads(|| verify.run()),
            Self::Explain(explain) => explain.run(),
            Self::Completions(completions) => completions.run(program()),
            Self::Man(man) => man.run(program()),
        }
    }
}

fn every_flag(program: &clap::Command) -> Vec<&str> {
    program.get_subcommands().flat_map(clap::Command::get_arguments).filter_map(clap::Arg::get_long).collect()
}
