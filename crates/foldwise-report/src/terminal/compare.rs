//! The screen of `compare`.

use foldwise::Metric;
use foldwise::internal::compare::{Difference, Verdict};
use serde::Serialize;

use crate::text::{BOLD, chance, clipped, figure, line, signed, wrapped};

/// Some runs, each against a reference.
#[derive(Debug, Serialize)]
pub struct Comparison {
    /// The version of this object.
    pub format: u32,
    /// The score that is compared.
    pub metric: Metric,
    /// The first run.
    pub reference: String,
    /// Its pipeline.
    pub pipeline: String,
    /// Its score in each fold.
    #[serde(skip)]
    pub by_fold: Vec<Option<f64>>,
    /// The others.
    pub comparisons: Vec<Compared>,
}

/// One run against the reference.
#[derive(Debug, Serialize)]
pub struct Compared {
    /// The run.
    pub run: String,
    /// Its pipeline.
    pub pipeline: String,
    /// Its score less the reference's.
    #[serde(flatten)]
    pub difference: Difference,
    /// What that interval shows.
    pub verdict: Verdict,
    /// Its score in each fold.
    #[serde(skip)]
    pub by_fold: Vec<Option<f64>>,
}

impl Comparison {
    /// The pipelines, a table of differences, and each verdict in words.
    pub fn screen(&self) -> String {
        let (metric, reference) = (self.metric, clipped(&self.reference, 19));
        let mut screen = line("Reference", &format!("{}: {}", self.reference, self.pipeline));
        screen.extend(
            self.comparisons.iter().map(|other| line("Run", &format!("{}: {}", other.run, other.pipeline))),
        );
        screen += &format!("\n{:20}{:19}{:12}{:26}p\n", "", metric.name(), "difference", "95% interval");
        screen += &format!("{reference:20}{}\n", figure(self.comparisons[0].difference.reference, metric));
        for Compared { run, difference: Difference { score, difference, low, high, p, .. }, .. } in
            &self.comparisons
        {
            let signed = |value: &Option<f64>| signed(*value, metric);
            let interval =
                if low.is_some() { format!("{} to {}", signed(low), signed(high)) } else { "–".to_owned() };
            let (run, score, difference) = (clipped(run, 19), figure(*score, metric), signed(difference));
            screen +=
                &format!("{run:20}{score:19}{BOLD}{difference:12}{BOLD:#}{interval:26}{}\n", chance(*p));
        }
        screen.push('\n');
        screen + &self.conclusions().iter().map(|sentence| wrapped("", sentence, 0)).collect::<String>()
    }

    /// Each verdict in words.
    pub(crate) fn conclusions(&self) -> Vec<String> {
        let sentence = |Compared { run, verdict, .. }: &Compared| match verdict {
            Verdict::Better => format!("{run} beats {}.", self.reference),
            Verdict::Worse => format!("{} beats {run}.", self.reference),
            _ => format!("These data do not show that {run} and {} differ.", self.reference),
        };
        let caveat =
            "No allowance is made for several comparisons. To pick among many, write them with | in one run.";
        self.comparisons
            .iter()
            .map(sentence)
            .chain((self.comparisons.len() > 1).then(|| caveat.to_owned()))
            .collect()
    }
}
