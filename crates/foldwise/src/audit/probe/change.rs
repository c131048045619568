//! Changes to held-out rows that move any statistic of them, and that an honest script can still read.

use super::Trial;
use crate::Result;
use crate::kernel::random::{Purpose, Random};
use crate::summary::sort;
use crate::table::Field;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    /// Each value, even a missing one, becomes one from a tail of its column's training values. That
    /// moves means, medians, counts and rankings.
    Tails,
    /// Each number goes past the column's greatest, or its least. That moves ranges and variances.
    Above,
    Below,
    NewLevels,
    /// Each label becomes another.
    OtherLabels,
    /// Every label becomes the same. That moves class shares and means, which a swap may not.
    OneLabel,
}

impl Change {
    /// Whether it gives values that the table does not have.
    pub fn leaves_the_data(self) -> bool {
        matches!(self, Self::Above | Self::Below | Self::NewLevels | Self::OneLabel)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Tails => "held-out values taken from training rows",
            Self::Above => "held-out values above the table's range",
            Self::Below => "held-out values below the table's range",
            Self::NewLevels => "held-out levels that training lacks",
            Self::OtherLabels => "other held-out labels",
            Self::OneLabel => "held-out labels that are all the same",
        }
    }
}

pub(super) struct Changer<'a> {
    trial: &'a Trial,
    random: Random,
}

impl<'a> Changer<'a> {
    pub fn new(trial: &'a Trial, seed: u64) -> Self {
        Self { trial, random: Random::new(seed, Purpose::Probe, [0, 0]) }
    }

    /// The trial with this change made to some of its rows.
    pub fn make(&mut self, change: Change, rows: &[usize]) -> Result<Trial> {
        let (table, mut trial) = (&self.trial.table, self.trial.clone());
        if let (Change::OtherLabels | Change::OneLabel, Some(outcome)) = (change, &self.trial.outcome) {
            let mut known = outcome.take(&trial.rows(false)).values().to_vec();
            sort(&mut known);
            known.dedup();
            let mut labels = outcome.values().to_vec();
            for &row in rows {
                let place = known.partition_point(|&label| label < labels[row]);
                let other = known[(place + known.len().div_ceil(2)) % known.len()];
                labels[row] = if change == Change::OneLabel { known[known.len() - 1] } else { other };
            }
            let mut changed = outcome.with_values(labels);
            if let Some(mut events) = outcome.events().map(<[bool]>::to_vec) {
                rows.iter().for_each(|&row| events[row] = change == Change::OneLabel || !events[row]);
                changed = changed.with_events(events);
            }
            trial.outcome = Some(changed);
            return Ok(trial);
        }
        let (mut cells, mut fields) = (table.to_matrix()?, table.fields().cloned().collect::<Vec<_>>());
        let training = trial.rows(false);
        for (column, field) in fields.iter_mut().enumerate() {
            let mut values: Vec<f64> = match change {
                Change::Tails => training.iter().map(|&row| cells[(row, column)]).collect(),
                _ => (0..table.rows()).map(|row| cells[(row, column)]).collect(),
            };
            let Some(mut draw) = self.draws(change, field, sort(&mut values)) else { continue };
            rows.iter().for_each(|&row| cells[(row, column)] = draw());
        }
        trial.table = table.with_cells(fields, cells);
        Ok(trial)
    }

    /// A source of new cells for a column with these `sorted` values, if the change touches it.
    fn draws<'b>(
        &'b mut self,
        change: Change,
        field: &mut Field,
        sorted: &'b [f64],
    ) -> Option<Box<dyn FnMut() -> f64 + 'b>> {
        let (&low, &high, random) = (sorted.first()?, sorted.last()?, &mut self.random);
        match (change, field.is_text()) {
            (Change::Tails, _) => {
                let size = sorted.len().div_ceil(5);
                let tail =
                    if random.below(2) == 0 { &sorted[..size] } else { &sorted[sorted.len() - size..] };
                Some(Box::new(move || tail[random.below(size)]))
            }
            (Change::NewLevels, true) => {
                let levels = [field.levels(), &[format!("new {}", field.levels().iter().max()?)]].concat();
                let code = levels.len() as f64 - 1.0;
                *field = Field::text(field.shared_name(), levels);
                Some(Box::new(move || code))
            }
            (Change::Above | Change::Below, false) => {
                // Columns are pushed by different amounts, so that their order by variance changes.
                let reach = (high - low).max(high.abs() * 1e-3).clamp(f64::MIN_POSITIVE, 1e290)
                    * (0.5 + 4.0 * random.uniform());
                let is_whole = sorted.iter().all(|value| value.fract() == 0.0);
                // Counts stay whole and positive values positive, for the sake of a logarithm.
                Some(Box::new(move || match (change, reach * (0.5 + random.uniform())) {
                    (Change::Above, push) if is_whole => (high + push.ceil()).min(f64::MAX),
                    (Change::Above, push) => (high + push).min(f64::MAX),
                    (_, push) if low < 0.0 => (low - if is_whole { push.ceil() } else { push }).max(f64::MIN),
                    _ if is_whole => (low / 2.0).ceil(),
                    _ => low * (0.2 + 0.5 * random.uniform()),
                }))
            }
            _ => None,
        }
    }
}
