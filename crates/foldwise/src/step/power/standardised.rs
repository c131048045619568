//! A rewrite that is given each column's values less a centre and over a scale.

use crate::Result;
use crate::formula::{Draft, Term};
use crate::step::Refusal;
use crate::step::rewrite::Rewrite;

pub(super) struct Standardised<R> {
    /// Each column's centre and scale.
    pub units: Vec<[f64; 2]>,
    pub then: R,
}

impl<R: Rewrite> Rewrite for Standardised<R> {
    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        cells
            .iter_mut()
            .zip(&self.units)
            .for_each(|(cell, [center, scale])| *cell = (*cell - center) / scale);
        self.then.rewrite(cells)
    }

    fn undo(&self, at: usize, value: f64) -> f64 {
        let [center, scale] = self.units[at];
        self.then.undo(at, value) * scale + center
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let standardised = |(&cell, &[center, scale]): (&Term<'a>, &[f64; 2])| {
            ((cell - center) / scale).rising_with(cell, move |value| (value - center) / scale)
        };
        self.then.express(draft, &cells.iter().zip(&self.units).map(standardised).collect::<Vec<_>>())
    }

    fn express_inverse<'a>(&self, at: usize, value: Term<'a>) -> Option<Term<'a>> {
        let [center, scale] = self.units[at];
        Some(self.then.express_inverse(at, value)? * scale + center)
    }
}
