//! Measuring shortcuts, and probing a script for leaks.

use std::sync::Arc;

use foldwise::internal::audit::{Answer, Trial};
use foldwise::{Design, Result, Spec, Study, internal};
use foldwise_report::page;

use crate::analysis::Analysis;
use crate::reading::Layout;
use crate::report::{Report, to_json};

/// Unless a design is given, a probe holds out one of this many folds.
const PROBE_FOLDS: usize = 4;

/// What each common shortcut would have reported.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Leaks {
    /// The honest score, each shortcut's gap from it, and the warnings. It has a page.
    pub report: Report,
}

impl Analysis {
    /// Cross-validates the pipeline honestly, and then with each common shortcut that applies to it.
    pub fn leaks(&self) -> Result<Leaks> {
        self.config.require_target()?;
        let (mut leaks, loaded) = self.in_memory(|study| internal::leaks(&study))?;
        loaded.complete(&mut leaks.warnings);
        leaks.summary.left_out = loaded.left_out();
        let leaks = Arc::new(leaks);
        let for_json = leaks.clone();
        let report = Report::new(foldwise_report::leaks(&leaks, loaded.input()), move || to_json(&for_json))
            .with_warnings(leaks.warnings.clone())
            .with_page(move || Ok(page::leaks(&leaks, loaded.input())));
        Ok(Leaks { report })
    }
}

/// Tests `script` on the last fold of the design. It is given each trial, and the target's names.
pub fn probe(
    analysis: &Analysis,
    name: &str,
    mut script: impl FnMut(&Trial, &[&str]) -> Result<Answer>,
) -> Result<Report> {
    let loaded = analysis.load(Layout::Whole)?;
    let design = loaded.design(Design::folds(PROBE_FOLDS));
    let mut study = Study::new(loaded.data.table.clone(), Spec::parse("none", "none")?).design(design);
    if let Some((_, outcome)) = &loaded.data.target {
        study = study.outcome(outcome.clone());
    }
    let input = loaded.input();
    let target = &loaded.data.target_names();
    let audit = internal::probe(&study, target, &mut |trial| script(trial, target))?;
    let passed = audit.passed;
    Ok(Report::new(foldwise_report::probed(&audit, input, name), move || to_json(&audit))
        .with_warnings(loaded.data.warnings.clone())
        .with_verdict(passed))
}
