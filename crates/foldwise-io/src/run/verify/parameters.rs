//! A run's parameters in memory, fold by fold, with each name held once.

use std::collections::HashMap;
use std::path::Path;

use foldwise::Result;
use foldwise::internal::audit::{Check, Failure, PlannedFold};

use crate::run::files::PARAMETERS;
use crate::run::parameters::read_parameters;

#[derive(Default)]
pub(super) struct Recorded {
    names: Vec<String>,
    numbers: HashMap<String, u32>,
    /// By repeat and fold: each step, column and parameter as a position in `names`, and its value.
    folds: HashMap<[u32; 2], Vec<([u32; 3], f64)>>,
}

impl Recorded {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut all = Self::default();
        read_parameters(folder, |row| {
            let [repeat, fold, step, column, name] = row.texts.map(|text| all.number(text));
            all.folds.entry([repeat, fold]).or_default().push(([step, column, name], row.value));
            true
        })?;
        Ok(all)
    }

    fn number(&mut self, name: &str) -> u32 {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            self.names.push(name.to_owned());
            *self.numbers.entry(name.to_owned()).or_insert(self.names.len() as u32 - 1)
        })
    }

    fn key(&self, fold: &PlannedFold) -> Option<[u32; 2]> {
        Some([*self.numbers.get(&fold.repeat.to_string())?, *self.numbers.get(&fold.name)?])
    }

    pub fn of(&self, fold: &PlannedFold) -> Vec<([&str; 3], f64)> {
        let lines = self.key(fold).and_then(|key| self.folds.get(&key)).into_iter().flatten();
        lines.map(|(names, value)| (names.map(|name| self.names[name as usize].as_str()), *value)).collect()
    }

    /// A failure if any values belong to none of the study's folds.
    pub fn stray(&self, planned: &[PlannedFold]) -> Option<Failure> {
        let known = planned.iter().filter_map(|fold| self.folds.get(&self.key(fold)?)).count();
        let message = format!("{PARAMETERS} has values of a fold that the study lacks");
        (known < self.folds.len()).then(|| Failure::new(Check::ParametersDiffer, message))
    }
}
