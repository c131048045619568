//! Testing someone else's script from outside: change the held-out rows, and see what moves.

mod answer;
mod change;

use self::answer::Output;
pub use self::answer::{Answer, Cell};
use self::change::{Change, Changer};
use super::{Audit, Check, Failure};
use crate::table::{Outcome, Table};
use crate::validate::Job;
use crate::words::{counted, listed};
use crate::{ErrorKind, Result, Study};

/// One input for a script.
#[derive(Debug, Clone)]
pub struct Trial {
    /// The features. No two rows have one id.
    pub table: Table,
    /// The target, if there is one.
    pub outcome: Option<Outcome>,
    /// Whether each row is held out.
    pub held_out: Vec<bool>,
    /// Each row's position in the table that was read.
    pub origins: Vec<usize>,
    /// Each row's group. Without groups, each row is its own.
    pub groups: Vec<usize>,
    /// Each row's rank among the distinct times, if there are any.
    pub times: Option<Vec<usize>>,
}

/// Runs the script.
type Script<'a> = &'a mut dyn FnMut(&Trial) -> Result<Answer>;

impl Study {
    /// Tests `script` on the last fold of the design. `target` has the names of the target's columns,
    /// which the script may copy to its output.
    pub(crate) fn probe(&self, target: &[&str], script: Script<'_>) -> Result<Audit> {
        let trial = Trial::new(&Job::new(self)?)?;
        let first = Output::new(script(&trial)?, &trial, target)?;
        let mut probe = Probe { trial: &trial, target, script, first, notes: Vec::new() };
        let every_row: Vec<usize> = (0..trial.table.rows()).collect();
        if let Some(columns) = probe.moved(&trial, &every_row)? {
            let failure = failure(Check::NotDeterministic, "Two runs on the same input differ in", columns);
            return Ok(Audit::new(vec![failure.code], vec![failure], probe.notes));
        }
        let (mut tested, mut failures) = (vec![Check::NotDeterministic], Vec::new());
        for test in probe.tests() {
            tested.push(test.code);
            let columns = probe.first_to_move(&test, &mut Changer::new(&trial, self.design.seed))?;
            failures.extend(columns.map(|columns| failure(test.code, test.lead, columns)));
        }
        Ok(Audit::new(tested, failures, probe.notes))
    }
}

impl Trial {
    fn new(job: &Job<'_>) -> Result<Self> {
        let (split, all) = (&job.splits()?[0], &job.setup.input);
        let (fold, held_out) = (split.len() - 1, &split.held_out[split.len() - 1]);
        let mut rows = [&split.training(fold, all.rows())[..], held_out].concat();
        rows.sort_unstable();
        let table = all.take(&rows);
        let ids: Vec<String> = (0..rows.len()).map(|row| table.id(row)).collect();
        let is_distinct = ids.iter().collect::<std::collections::HashSet<_>>().len() == ids.len();
        let numbered = |(id, row): (String, usize)| if is_distinct { id } else { format!("{id}#{row}") };
        let own = job.rows().take(&rows);
        Ok(Self {
            origins: table.origins().to_vec(),
            groups: own.groups.of_row().to_vec(),
            times: own.time_ranks().map(<[usize]>::to_vec),
            table: table.with_ids(ids.into_iter().zip(1..).map(numbered).collect())?,
            outcome: own.outcome,
            held_out: rows.iter().map(|row| held_out.binary_search(row).is_ok()).collect(),
        })
    }

    fn rows(&self, held_out: bool) -> Vec<usize> {
        (0..self.held_out.len()).filter(|&row| self.held_out[row] == held_out).collect()
    }
}

struct Probe<'a, 'b> {
    trial: &'a Trial,
    target: &'a [&'a str],
    script: Script<'b>,
    /// The output for the unchanged input.
    first: Output,
    notes: Vec<String>,
}

struct Test {
    code: Check,
    lead: &'static str,
    /// Each change, the rows that it is made to, and those whose output must stay the same.
    runs: Vec<(Change, Vec<usize>, Vec<usize>)>,
}

impl Probe<'_, '_> {
    /// The tests that this input and output allow.
    fn tests(&mut self) -> Vec<Test> {
        let (training, held_out, mut tests) = (self.trial.rows(false), self.trial.rows(true), Vec::new());
        let has_text = self.trial.table.fields().any(|field| field.is_text());
        let changes = [Change::Tails, Change::Above, Change::Below].into_iter();
        let changes = changes.chain(has_text.then_some(Change::NewLevels));
        if training.iter().any(|&row| self.first.has(row)) {
            tests.push(Test {
                code: Check::HeldOutFeatures,
                lead: "Changing the held-out rows' features moved the training rows' output in",
                runs: changes.clone().map(|change| (change, held_out.clone(), training.clone())).collect(),
            });
        } else {
            self.notes.push(
                "The output has no training rows, so a fit on all rows shows as held-out-batch.".into(),
            );
        }
        if self.trial.outcome.is_some() {
            let every_row = [&training[..], &held_out].concat();
            let changes = [Change::OtherLabels, Change::OneLabel];
            tests.push(Test {
                code: Check::HeldOutLabels,
                lead: "Changing the held-out rows' labels moved the output in",
                runs: changes.map(|change| (change, held_out.clone(), every_row.clone())).into(),
            });
        } else {
            self.notes.push("There is no target, so the use of held-out labels was not tested.".into());
        }
        if held_out.len() > 1 {
            // A predicted class moves only near the boundary, so each run watches many rows, and other ones.
            let halves = |(change, turn): (Change, usize)| {
                let half = |side| held_out.iter().copied().skip((turn + side) % 2).step_by(2).collect();
                (change, half(0), half(1))
            };
            tests.push(Test {
                code: Check::HeldOutBatch,
                lead: "Changing some held-out rows' features moved the other held-out rows' output in",
                runs: changes.zip(0..).map(halves).collect(),
            });
        } else {
            self.notes.push("Only one row is held out, so held-out-batch was not tested.".into());
        }
        if self.trial.table.gaps().missing.is_none() {
            self.notes.push("No cell is missing, so any imputation in the script had nothing to do.".into());
        }
        tests
    }

    /// The columns that moved in the first of a test's runs to move any.
    fn first_to_move(&mut self, test: &Test, changer: &mut Changer<'_>) -> Result<Option<Vec<String>>> {
        for (change, changed, watched) in &test.runs {
            match self.moved(&changer.make(*change, changed)?, watched) {
                Ok(None) => {}
                Ok(columns) => return Ok(columns),
                // An honest script may well refuse a value that is out of its range.
                Err(error) if change.leaves_the_data() && error.kind() == ErrorKind::Invalid => {
                    let note =
                        format!("The script failed on {}, so that change was not tried.", change.name());
                    self.notes.extend((!self.notes.contains(&note)).then_some(note));
                }
                Err(error) => return Err(error.at(format!("with {}", change.name()))),
            }
        }
        Ok(None)
    }

    fn moved(&mut self, trial: &Trial, watched: &[usize]) -> Result<Option<Vec<String>>> {
        let output = Output::new((self.script)(trial)?, trial, self.target)?;
        Ok(Some(self.first.differences(&output, watched)).filter(|columns| !columns.is_empty()))
    }
}

fn failure(code: Check, lead: &str, columns: Vec<String>) -> Failure {
    let advice = match code {
        Check::NotDeterministic => "Fix every seed.",
        Check::HeldOutFeatures => "Fit every scaler, imputer, PCA and selection on the training rows alone.",
        Check::HeldOutLabels => "Select, fit and tune by the training rows' labels alone.",
        _ => "Treat held-out rows only by what was learned from the training rows.",
    };
    let message = format!("{lead} {} ({}). {advice}", counted(columns.len(), "column"), listed(&columns, 5));
    Failure { columns, ..Failure::new(code, message) }
}
