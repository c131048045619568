//! A run that was saved earlier: opening it, and verifying it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldwise::internal::{Key, Outside, Rules, Worded};
use foldwise::{Error, ErrorKind, Result, Summary, message};
use foldwise_io::read::Data;
use foldwise_io::run;

use crate::analysis::Analysis;
use crate::config::StudyConfig;
use crate::fit::Fit;
use crate::loaded::Loaded;
use crate::reading::{Layout, read_table};
use crate::report::{Report, to_json};

/// The folder of a cross-validation.
#[derive(Debug, Clone)]
pub struct SavedRun {
    pub(crate) files: Arc<run::SavedRun>,
    /// Where its table and its sample sheet have moved.
    data: Option<PathBuf>,
    samples: Option<PathBuf>,
}

/// Whether a saved run follows from its input, and keeps the guarantee.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[must_use = "a run that fails its tests is no error, so look at `passed`"]
pub struct Verification {
    /// Whether every test that could be run has passed.
    pub passed: bool,
    /// Each test, with what it found.
    pub report: Report,
}

impl SavedRun {
    /// Opens a folder that any release of foldwise saved.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { files: Arc::new(run::SavedRun::open(folder.as_ref())?), data: None, samples: None })
    }

    /// The same run, whose table has moved here. Its sample sheet and its blocks are also looked for beside it.
    #[must_use]
    pub fn with_data(self, path: impl Into<PathBuf>) -> Self {
        Self { data: Some(path.into()), ..self }
    }

    /// The same run, whose sample sheet has moved here.
    #[must_use]
    pub fn with_samples(self, path: impl Into<PathBuf>) -> Self {
        Self { samples: Some(path.into()), ..self }
    }

    /// Its scores and warnings.
    pub fn summary(&self) -> Result<Summary> {
        self.files.summary()
    }

    /// Its study, from which an [`Analysis`] repeats the run.
    pub fn config(&self) -> Result<StudyConfig> {
        if self.data.is_none() && self.samples.is_none() {
            self.recorded_config()
        } else {
            self.located_config()
        }
    }

    fn located_config(&self) -> Result<StudyConfig> {
        self.relocated_config(self.data.as_deref(), self.samples.as_deref())
    }

    fn recorded_config(&self) -> Result<StudyConfig> {
        self.files.check_unchanged()?;
        StudyConfig::open(self.files.study())
    }

    /// The same, for inputs that may have moved. The sample sheet and the blocks are also looked for beside the new `data`.
    pub(crate) fn relocated_config(
        &self,
        data: Option<&Path>,
        samples: Option<&Path>,
    ) -> Result<StudyConfig> {
        let find = |recorded: Option<PathBuf>, given: Option<&Path>, option: Key| {
            let Some(recorded) = recorded else { return Ok(None) };
            let beside = data.zip(recorded.file_name()).map(|(data, name)| data.with_file_name(name));
            let found = || [Some(recorded.clone()), beside].into_iter().flatten().find(|path| path.exists());
            given.map(Path::to_owned).or_else(found).map(Some).ok_or_else(|| {
                Error::new(format!("the run read {}, which is not there", recorded.display()))
                    .cure(message!("say where it is now with {}", option))
            })
        };
        // A file that is in neither place keeps its path, which the reader's error then names.
        let moved = |path: &Path| {
            find(Some(path.to_owned()), None, Key::Block).ok().flatten().unwrap_or_else(|| path.to_owned())
        };
        let config = self.recorded_config()?.with_other_files(moved);
        Ok(StudyConfig {
            data: find(config.data, data, Key::Data)?,
            samples: find(config.samples, samples, Key::Samples)?,
            ..config
        })
    }

    /// Works the run out again from its input, and tests the guarantee on it.
    pub fn verify(&self) -> Result<Verification> {
        let report = Analysis::new(self.located_config()?).verify_run(self)?;
        Ok(Verification { passed: report.passed, report })
    }

    /// Fits the final model: the run's pipeline on all rows. It refuses a table that has changed since the run.
    pub fn fit(&self) -> Result<Fit> {
        Analysis::new(self.located_config()?).fit_for_run(self)
    }
}

impl Analysis {
    /// As [`Self::fit`], but refuses a table other than the one that a saved run read, or that it read otherwise.
    pub(crate) fn fit_for_run(&self, saved: &SavedRun) -> Result<Fit> {
        let data = self.load(Layout::WholeOrChunks)?.data;
        if let Some(changed) = run::changed_input(&saved.files, &data) {
            let cure = message!("give the original file to {}, or run the study again", Key::Data);
            return Err(Error::new(format!("the input has changed since the run: {changed}")).cure(cure));
        }
        drop(data);
        let then = self.under(saved.files.rules()?);
        if then.rules != self.rules
            && let Ok(loaded) = then.load(Layout::Whole)
            && let Some(change) = then.change_since(&loaded.data)
        {
            return Err(Error::new(change).cure("run the study again, so that its scores describe the model"));
        }
        self.fit()
    }

    /// Tests whether a saved run follows from this study, and that no fold learned from its held-out rows.
    pub(crate) fn verify_run(&self, saved: &SavedRun) -> Result<Report> {
        let mut then = self.under(saved.files.rules()?);
        then.outside = Outside::absent();
        let read = then.load(Layout::Whole).and_then(|loaded| Ok((then.study(&loaded)?, loaded)));
        let audit = match read {
            Ok((study, loaded)) => {
                let mut audit =
                    run::verify(&saved.files, &study, &loaded.data, self.config.chunk_rows.map(usize::from))?;
                let rescored =
                    || audit.passed.then(|| self.score_since(saved, then.rules, &loaded)).flatten();
                let change = then.change_since(&loaded.data).or_else(rescored);
                audit.notes.extend(change.map(|change| format!("Run the study again: {change}.")));
                audit
            }
            Err(error) => run::unreadable(
                &saved.files,
                self.config.path()?,
                self.config.samples.as_deref(),
                &self.config.other_files(),
                self.memory_limit,
                error.spelled(self.spelling),
            )?,
        };
        let folder = saved.files.folder().display().to_string();
        let passed = audit.passed;
        let screen = foldwise_report::verified(&audit, &folder, self.spelling);
        Ok(Report::new(screen, move || to_json(&audit)).with_verdict(passed))
    }

    /// What has changed, if these are an older format's rules and today's would not give this `data`.
    fn change_since(&self, data: &Data) -> Option<String> {
        if self.rules == Rules::default() {
            return None;
        }
        let today = match read_table(
            &self.config,
            self.memory.as_ref(),
            Layout::Whole,
            self.memory_limit,
            Rules::default(),
        ) {
            Ok(today) if today.is_like(data) => return None,
            Ok(_) => "reads the table differently".to_owned(),
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                "may read the table differently".to_owned()
            }
            Err(error) => format!("refuses the table ({})", error.spelled(self.spelling).message()),
        };
        Some(corrected(self.rules, &today))
    }

    /// What has changed, if a run was saved under older rules and today's give it another result.
    fn score_since(&self, saved: &SavedRun, rules: Rules, loaded: &Loaded) -> Option<String> {
        if rules == self.rules {
            return None;
        }
        let then = saved.summary().ok()?;
        let today = self.study(loaded).ok()?.permutations(0).checks(false).cv().ok()?.summary;
        let [then_score, score] = [&then, &today].map(|summary| summary.scores.get(&then.metric)?.value());
        if let Some(score) =
            score.filter(|score| then_score.is_none_or(|then| (score / then - 1.0).abs() > 1e-6))
        {
            return Some(corrected(rules, &format!("gives {} {score:.3}", then.metric.name())));
        }
        let permuted = then.permutation.and(Some(&self.config))?;
        if permuted.time.is_some() {
            return Some(corrected(rules, "permutes only neighbours in time"));
        }
        // Only groups of which some have one outcome, and some several, are permuted otherwise.
        let (groups, (_, outcome)) = loaded.data.groups.as_ref().zip(loaded.data.target.as_ref())?;
        let mut outcomes: HashMap<&str, HashSet<u64>> = HashMap::new();
        for (group, value) in groups.iter().zip(outcome.values()).filter(|(_, value)| !value.is_nan()) {
            outcomes.entry(group).or_default().insert(value.to_bits());
        }
        let varied = outcomes.values().filter(|values| values.len() > 1).count();
        (0 < varied && varied < outcomes.len())
            .then(|| corrected(rules, "also permutes the groups that have one outcome"))
    }
}

fn corrected(rules: Rules, today: &str) -> String {
    let format = rules.format();
    format!(
        "the run has format {format} and used a rule that has since been corrected, so this version {today}"
    )
}
