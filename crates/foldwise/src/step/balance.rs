//! What the steps that even out the classes share.

use crate::catalog::{Kind, Setting};
use crate::learned::{Learned, Scope};
use crate::summary::rows_by_class;
use crate::training::Training;
use crate::{Error, Result};

pub(super) const RATIO: Setting = Setting::new(
    "ratio",
    "1",
    Kind::Number(0.001, 1.0),
    "the least size of a class afterwards, as a share of the largest",
);

/// One class among the training rows.
pub(super) struct Class<'a> {
    pub name: &'a str,
    pub rows: Vec<usize>,
    /// The number of rows that it is to have.
    pub wanted: usize,
}

/// Those that have rows. `wanted` is given a class's size, and those of the smallest and the largest.
pub(super) fn classes(
    training: &Training,
    wanted: impl Fn(usize, [usize; 2]) -> usize,
) -> Result<Vec<Class<'_>>> {
    let outcome = training.outcome()?;
    let names = outcome.classes().map(|classes| classes.names()).ok_or_else(|| {
        Error::new("it evens out classes, and this target has none").cure("leave the step out")
    })?;
    let mut classes: Vec<Class<'_>> = names
        .iter()
        .zip(rows_by_class(outcome))
        .map(|(name, rows)| Class { name, rows, wanted: 0 })
        .collect();
    classes.retain(|class| !class.rows.is_empty());
    let sizes = || classes.iter().map(|class| class.rows.len());
    let ends = [sizes().min(), sizes().max()].map(Option::unwrap_or_default);
    classes.iter_mut().for_each(|class| class.wanted = wanted(class.rows.len(), ends));
    Ok(classes)
}

/// Each class's size before and after.
pub(super) fn record(classes: &[Class<'_>]) -> Learned {
    classes.iter().fold(Learned::default(), |learned, class| {
        learned.with("rows", Some(class.name), Scope::Whole, vec![class.rows.len() as f64]).with(
            "resampled",
            Some(class.name),
            Scope::Whole,
            vec![class.wanted as f64],
        )
    })
}
