//! What the steps for count data share.

use super::Refusal;
use crate::formula::{Draft, Term};
use crate::table::Table;
use crate::words::exact;
use crate::{Error, Result};

/// The sum of a row's counts, which must be positive. NaN if every count is missing.
pub(super) fn library_size(counts: &[f64]) -> Result<f64, Refusal> {
    if let Some(at) = counts.iter().position(|&count| count < 0.0) {
        return Err((
            at,
            Error::new(format!("the count {} is negative", exact(counts[at]))).cure(
                "give raw counts; quantilenorm or rowzscore would take it, and on= can leave the column out",
            ),
        ));
    }
    let Some(first) = counts.iter().position(|count| !count.is_nan()) else { return Ok(f64::NAN) };
    let error = match rounded_once(counts) {
        0.0 => Error::new("the count is 0, like every other in the row, so the library is empty")
            .cure("remove that sample; log1p or clr(offset=1) would take it"),
        f64::INFINITY => Error::new("the sum of the row's counts overflows").cure("give raw counts"),
        size => return Ok(size),
    };
    Err((first, error))
}

/// [`library_size`] as a formula, but 0 if every count is missing.
pub(super) fn express_library_size<'a>(draft: &'a Draft, counts: &[Term<'a>]) -> Term<'a> {
    counts.iter().for_each(|count| draft.refuse(count.below(0.0)));
    let size = draft.total_rounded_once(counts);
    draft.refuse(draft.count(counts).above(0.0).choose(size, 1.0).equals(0.0));
    size
}

/// A sum that carries its rounding errors along, so that the order of the columns moves no bit of it.
/// `tmm` ranks ratios that are often equal but for that bit.
fn rounded_once(counts: &[f64]) -> f64 {
    let add = |(sum, lost): (f64, f64), &count: &f64| {
        (sum + count, lost + (sum.max(count) - (sum + count) + sum.min(count)))
    };
    let (sum, lost) = counts.iter().filter(|count| !count.is_nan()).fold((0.0, 0.0), add);
    if sum.is_finite() { sum + lost } else { sum }
}

/// Does `work` on each row of counts, given its library size.
pub(super) fn each_library<T: Send>(
    table: &Table,
    work: impl Fn(&[f64], f64) -> Result<T, Refusal> + Sync,
) -> Result<Vec<T>> {
    let tiles = table.map_rows(|rows, tile| {
        let one = |(offset, row): (usize, usize)| {
            let done = library_size(tile.row(offset)).and_then(|size| work(tile.row(offset), size));
            done.map_err(|(column, error)| error.at(table.locate(row, column)))
        };
        rows.enumerate().map(one).collect::<Vec<_>>()
    });
    tiles.into_iter().flatten().collect()
}

/// Turns counts into counts per million of `size`.
pub(super) fn per_million(counts: &mut [f64], size: f64) {
    counts.iter_mut().for_each(|count| *count = *count / size * 1e6);
}
