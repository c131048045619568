//! One fitted step in a pipeline: which columns it takes, and how its output joins the others.

use std::sync::Arc;

use super::output::{Output, Source};
use crate::catalog::Configured;
use crate::kernel::Matrix;
use crate::kernel::random::Branch;
use crate::learned::Learned;
use crate::step::{Derive, Made, Resampled, Step};
use crate::table::{Column, Columns, Gaps, Map, Op, Table};
use crate::training::Training;
use crate::warning::Finding;
use crate::{Error, Result};

pub(crate) struct Stage {
    pub step: Configured<dyn Step>,
    pub label: String,
    /// The positions of the step's own columns in its input, unless it takes them all.
    pub(super) on: Option<Vec<usize>>,
    /// The step's own columns.
    pub(super) columns: Columns,
    pub learned: Learned,
    pub(super) input_width: usize,
    /// Over all the input's columns.
    pub(super) maps: Vec<Map>,
    pub(super) derive: Option<Box<dyn Derive>>,
    /// Where each output column comes from, unless the columns are those of the input.
    outputs: Option<Vec<Source>>,
}

impl Stage {
    /// Fits a step on the columns `on` of its `input`. `learn` is given their positions, unless they are all.
    pub fn fit(
        step: &Configured<dyn Step>,
        label: String,
        on: Vec<usize>,
        input: &Columns,
        learn: impl FnOnce(Option<&[usize]>) -> Result<Learned>,
    ) -> Result<Self> {
        let on = (on.len() < input.len()).then_some(on);
        let learned = learn(on.as_deref())?;
        learned.refuse_overflow(&on.as_ref().map_or_else(|| input.clone(), |on| input.select(on)))?;
        if step.method.traits().selects && learned.dropped.len() == input.len() && input.len() > 0 {
            return Err(
                Error::new("it keeps no column").cure("loosen its limits, or check the units of the data")
            );
        }
        Self::new(step.clone(), label, on, learned, input)
    }

    /// Builds the stage from what it learned, whether just now or in a saved file.
    pub fn new(
        step: Configured<dyn Step>,
        label: String,
        on: Option<Vec<usize>>,
        learned: Learned,
        input: &Columns,
    ) -> Result<Self> {
        let columns = on.as_ref().map_or_else(|| input.clone(), |on| input.select(on));
        learned.check_shape(columns.len())?;
        let plan = step.method.plan(&learned, &columns)?;
        let maps = match &on {
            Some(on) => plan.maps.iter().map(|map| map.widen(on, input.len())).collect(),
            None => plan.maps,
        };
        let derive = plan.derive.filter(|derive| {
            !derive.columns().is_empty() || (0..columns.len()).any(|own| derive.consumes(own))
        });
        if derive.as_ref().is_some_and(|derive| !derive.columns().is_sorted_by_key(|(source, _)| source)) {
            return Err(Error::new("its new columns are out of order"));
        }
        let mut stage =
            Self { step, label, on, columns, learned, input_width: input.len(), maps, derive, outputs: None };
        stage.outputs =
            (stage.derive.is_some() || !stage.learned.dropped.is_empty()).then(|| stage.lay_out());
        Ok(stage)
    }

    /// Each new column follows its source, or replaces it.
    fn lay_out(&self) -> Vec<Source> {
        let mut stays = vec![true; self.input_width];
        self.learned.dropped.iter().for_each(|&own| stays[self.position(own)] = false);
        let Some(derive) = &self.derive else {
            return (0..self.input_width).filter(|&column| stays[column]).map(Source::Kept).collect();
        };
        self.derived()
            .iter()
            .filter(|_| !derive.joins())
            .for_each(|(own, _)| stays[self.position(*own)] = false);
        (0..self.columns.len())
            .filter(|&own| derive.consumes(own))
            .for_each(|own| stays[self.position(own)] = false);
        let mut derived = (0..self.derived().len()).peekable();
        let mut outputs = Vec::new();
        for (column, stays) in stays.into_iter().enumerate() {
            outputs.extend(stays.then_some(Source::Kept(column)));
            let is_next = |&new: &usize| self.input_of(Source::Derived(new)) == column;
            outputs.extend(std::iter::from_fn(|| derived.next_if(is_next)).map(Source::Derived));
        }
        outputs
    }

    /// The position in the input of one of the step's own columns.
    pub(super) fn position(&self, own: usize) -> usize {
        self.on.as_ref().map_or(own, |on| on[own])
    }

    pub(super) fn derived(&self) -> &[(usize, Arc<str>)] {
        self.derive.as_ref().map_or(&[], |derive| derive.columns())
    }

    /// What kind of column one of those is.
    pub(super) fn made(&self, new: usize) -> Option<Made> {
        self.derive.as_ref().map(|derive| derive.made(new))
    }

    pub(super) fn output_width(&self) -> usize {
        self.outputs.as_ref().map_or(self.input_width, Vec::len)
    }

    pub(super) fn source(&self, output: usize) -> Source {
        self.outputs.as_ref().map_or(Source::Kept(output), |outputs| outputs[output])
    }

    /// The input column that an output column depends on.
    pub(super) fn input_of(&self, source: Source) -> usize {
        match source {
            Source::Kept(column) => column,
            Source::Derived(new) => self.position(self.derived()[new].0),
        }
    }

    /// The input columns that it takes to give the marked output columns.
    pub(super) fn needs(&self, outputs: &[bool]) -> Vec<bool> {
        let mut inputs = self.sources(outputs);
        self.required().for_each(|input| inputs[input] = true);
        inputs
    }

    /// The input columns that the marked output columns are made from.
    pub(super) fn sources(&self, outputs: &[bool]) -> Vec<bool> {
        let mut inputs = vec![false; self.input_width];
        (0..outputs.len())
            .filter(|&output| outputs[output])
            .for_each(|output| inputs[self.input_of(self.source(output))] = true);
        inputs
    }

    /// The input columns that it reads in every row, whichever outputs are wanted.
    pub(super) fn required(&self) -> impl Iterator<Item = usize> {
        let own =
            self.derive.iter().flat_map(|derive| (0..self.columns.len()).filter(|&own| derive.requires(own)));
        own.map(|own| self.position(own))
    }

    /// Whether each output column depends on one input column alone.
    pub(super) fn is_columnwise(&self) -> bool {
        self.required().next().is_none()
    }

    /// The input columns that stay, unless all do. For a step that derives nothing.
    fn kept(&self) -> Option<Vec<usize>> {
        Some(self.outputs.as_ref()?.iter().map(|&source| self.input_of(source)).collect())
    }

    pub(super) fn own(&self, input: &Table) -> Table {
        self.on.as_ref().map_or_else(|| input.clone(), |on| input.select(on))
    }

    /// The training rows in the step's own columns.
    pub fn own_training(&self, training: &Training) -> Training {
        self.on.as_ref().map_or_else(|| training.clone(), |on| training.select(on))
    }

    /// This stage with another step, or other values.
    pub fn replaced(&self, step: Configured<dyn Step>, learned: Learned, input: &Columns) -> Result<Self> {
        Self::new(step, self.label.clone(), self.on.clone(), learned, input)
    }

    /// The training rows after this step, with any reference rows that go with them.
    pub fn advance(&self, training: &Training) -> Result<Training> {
        let (training, reference) = training.clone().split_reference();
        Ok(self
            .advance_alone(&training)?
            .with_reference(reference.map(|rows| self.apply(&rows)).transpose()?))
    }

    fn advance_alone(&self, training: &Training) -> Result<Training> {
        let own = || self.own_training(&training.branch(Branch::Reworking));
        if let Some(step) = self.step.method.resampling() {
            let Resampled { sources, cells } = step.resample(&own()).map_err(Self::blame(&self.label))?;
            let mut table = training.table().take(&sources);
            if let Some(cells) = cells {
                table = overwritten(&table, (0..self.columns.len()).map(|own| self.position(own)), &cells)?;
            }
            return Ok(training.resampled(table, &sources).branch(Branch::Reworked));
        }
        if let Some(step) = self.step.method.cross_fitting().filter(|_| self.derive.is_some()) {
            let cells = step.cross_fit(&own()).map_err(Self::blame(&self.label))?;
            let derived =
                (0..self.output_width()).filter(|&output| matches!(self.source(output), Source::Derived(_)));
            let table = overwritten(&self.apply(training.table())?, derived, &cells)?;
            return Ok(training.rewritten(table).branch(Branch::Reworked));
        }
        if self.derive.is_some() {
            return Ok(training.rewritten(self.apply_to(training.table(), true)?));
        }
        let mapped = training.mapped(&self.maps);
        let output = self.kept().map_or_else(|| mapped.clone(), |kept| mapped.select(&kept));
        self.refuse_overflow(output.table(), || output.gaps())?;
        Ok(output)
    }

    /// Any rows after this step.
    pub fn apply(&self, input: &Table) -> Result<Table> {
        self.apply_to(input, false)
    }

    fn apply_to(&self, input: &Table, is_training: bool) -> Result<Table> {
        let mapped = input.mapped(self.maps.iter().cloned());
        let output = match (&self.derive, &self.outputs) {
            (Some(derive), Some(sources)) => {
                let (output, own) =
                    (Output { derive: &**derive, sources, fitted_on: &self.columns }, self.own(input));
                let written = match &self.learned.outside {
                    Some(fit) => {
                        fit.transform(&own, is_training).and_then(|made| output.join(&made, &mapped))
                    }
                    None => output.write(&own, &mapped),
                };
                written.map_err(Self::blame(&self.label))?
            }
            _ => self.kept().map_or_else(|| mapped.clone(), |kept| mapped.select(&kept)),
        };
        self.refuse_overflow(&output, || output.gaps())?;
        Ok(output)
    }

    /// Its input columns from its output columns. `None` is a column that cannot be recovered.
    pub(super) fn undo(&self, outputs: Vec<Option<Column>>) -> Vec<Option<Column>> {
        let mut inputs = vec![None; self.input_width];
        let mut derived = vec![None; self.derived().len()];
        for (output, column) in outputs.into_iter().enumerate() {
            match (self.source(output), column) {
                (Source::Kept(input), Some(Column::Numbers(values))) => {
                    let undo =
                        |value| self.maps.iter().rev().fold(value, |value, map| map.undo(input, value));
                    inputs[input] = Some(Column::Numbers(values.into_iter().map(undo).collect()));
                }
                (Source::Kept(input), other) => inputs[input] = other,
                (Source::Derived(new), Some(Column::Numbers(values))) => derived[new] = Some(values),
                (Source::Derived(_), _) => {}
            }
        }
        let Some(derive) = &self.derive else { return inputs };
        let mut rest = derived.as_slice();
        for family in self.derived().chunk_by(|a, b| a.0 == b.0) {
            let own = family[0].0;
            let input = self.position(family[0].0);
            inputs[input] = derive.restore(own, &rest[..family.len()], inputs[input].take());
            rest = &rest[family.len()..];
        }
        inputs
    }

    /// What is worth reporting about rows that the step was not fitted on. Columns that are not
    /// `needed` reach no output, and are passed over.
    pub fn inspect(&self, input: &Table, needed: Option<&[bool]>) -> Option<Finding> {
        let is_needed = |own: usize| needed.is_none_or(|needed| needed[self.position(own)]);
        self.derive.as_ref()?.inspect(&self.own(input), &is_needed)
    }

    fn refuse_overflow(&self, output: &Table, gaps: impl FnOnce() -> Gaps) -> Result<()> {
        let computes = self.derive.is_some() || self.maps.iter().any(|map| map.op() != Op::Fill);
        match computes.then(gaps).and_then(|gaps| gaps.infinite) {
            None => Ok(()),
            Some((row, column)) => Err(Error::new("the result overflows")
                .cure(
                    "the value is absurdly far from the training values: check it, or if those are all but \
                     zero, drop such features first with `expressed` or `topvar`",
                )
                .at(output.locate(row, column)))
            .map_err(Self::blame(&self.label)),
        }
    }

    /// Names this step as the source of an error.
    pub fn blame(label: &str) -> impl Fn(Error) -> Error {
        move |error| error.at(format!("step {label}"))
    }
}

/// The table with `cells` in place of some of its columns.
fn overwritten(table: &Table, columns: impl Iterator<Item = usize>, cells: &Matrix) -> Result<Table> {
    let _memory = table.reserve(table.rows(), table.width())?;
    let (mut all, columns) = (table.to_matrix()?, Vec::from_iter(columns));
    for row in 0..table.rows() {
        let out = all.row_mut(row);
        columns.iter().zip(cells.row(row)).for_each(|(&column, &cell)| out[column] = cell);
    }
    Ok(table.with_same_columns(all))
}
