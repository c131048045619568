//! Ridge for survival times. Cox's loss needs all rows at once, as the lasso's solver gives them.

use crate::Result;
use crate::centred::{Centred, overflow};
use crate::kernel::Matrix;
use crate::kernel::linalg::PivotedCholesky;
use crate::kernel::vector::dot;
use crate::model::coefficients::{Fit, Score};
use crate::model::free::Free;
use crate::model::lasso::{Fits, Rows};

use crate::survival::TieRule;
use crate::table::{Field, Outcome, Selector};
use crate::training::Training;

/// Fits at the descending penalties that `choose` gives for the penalised features' summed variance.
pub(super) fn fit(
    training: &Training,
    free: &[Selector],
    ties: TieRule,
    choose: impl Fn(f64) -> Result<Vec<f64>>,
) -> Result<Vec<Fit>> {
    let (outcome, width) = (training.outcome()?, training.table().width());
    let free = training.table().columns().covered_by(free);
    let penalised: Vec<usize> = (0..width).filter(|column| free.binary_search(column).is_err()).collect();
    let features =
        if free.is_empty() { Centred::new(training) } else { Centred::new(&training.select(&penalised)) };
    let penalties = choose(features.variance())?;
    let (positive, zeros) = penalties.split_at(penalties.partition_point(|&penalty| penalty > 0.0));

    let mut fits = match positive {
        [] => Vec::new(),
        _ if features.is_wide() => {
            let order = [&penalised[..], &free].concat();
            let mut fits =
                in_gram_form(&features, &Centred::new(&training.select(&free)), outcome, ties, positive)?;
            fits.iter_mut()
                .for_each(|fit| fit.scores = vec![fit.scores.swap_remove(0).placed(&order, width)]);
            fits
        }
        _ => solve(Centred::new(training), free, outcome, ties, positive)?,
    };
    if !zeros.is_empty() {
        // As free columns, collinear features get the one solution that is shortest.
        fits.extend(solve(Centred::new(training), Vec::from_iter(0..width), outcome, ties, zeros)?);
    }
    Ok(fits)
}

fn solve(
    features: Centred,
    free: Vec<usize>,
    outcome: &Outcome,
    ties: TieRule,
    penalties: &[f64],
) -> Result<Vec<Fit>> {
    let (free, width) = (Free::of_columns(free, &features, outcome)?, features.table.width());
    let rows = Rows::for_survival(features, outcome, ties);
    Ok(Fits::along(rows, &free, outcome, 0.0, |_| penalties.to_vec())?.placed(width))
}

/// Solves in as many coordinates as there are rows, as [`super::basis`] explains. The slopes are for the
/// `penalised` features and then the `free` ones.
fn in_gram_form(
    penalised: &Centred,
    free: &Centred,
    outcome: &Outcome,
    ties: TieRule,
    penalties: &[f64],
) -> Result<Vec<Fit>> {
    let rows = penalised.table.rows();
    let numbers = 3.0 * (rows as f64).powi(2) + 2.0 * (penalties.len() * penalised.table.width()) as f64;
    let _memory = penalised.table.reserve_for("the solver", numbers, "use fewer features")?;
    let factor = PivotedCholesky::new(penalised.gram()?.view()).ok_or_else(overflow)?;
    let (rank, coordinates, free_cells) = (factor.rank, factor.rows(0..rows), free.table.to_matrix()?);
    let width = rank + free.table.width();
    let mut cells = Matrix::zeros(rows, width);
    for (position, &row) in factor.order.iter().enumerate() {
        cells.row_mut(row).copy_from_slice(&[coordinates.row(position), free_cells.row(row)].concat());
    }
    let features = Centred {
        center: [&vec![0.0; rank][..], &free.center].concat(),
        sds: (0..width)
            .map(|column| cells.view().col(column).norm_l2() / (rows as f64 - 1.0).sqrt())
            .collect(),
        table: penalised.table.with_cells(vec![Field::numeric(""); width], cells),
    };
    let mut fits = solve(features, Vec::from_iter(rank..width), outcome, ties, penalties)?;

    let weights = Matrix::from_fn(fits.len(), rank, |place, k| fits[place].scores[0].slopes[k]);
    let slopes = penalised.table.combine_rows(&factor.solve(weights));
    for (place, fit) in fits.iter_mut().enumerate() {
        let Score { intercept, slopes: own, .. } = &mut fit.scores[0];
        *intercept -= dot(slopes.row(place), &penalised.center);
        *own = [slopes.row(place), &own[rank..]].concat().into();
    }
    Ok(fits)
}
