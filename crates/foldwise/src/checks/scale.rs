//! `outlier-crush` and `unscaled-input`: what a fitted pipeline's steps and model were given.

use std::ops::Range;

use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::parallel::{pieces, reduce};
use crate::kernel::simd::vectorised;
use crate::model::Reads;
use crate::pipeline::Fitted;
use crate::step::Scale;
use crate::summary::Moments;
use crate::table::Table;
use crate::training::Training;
use crate::warning::Finding;
use crate::words::{quoted, rounded};

/// A column is crushed if this share of its values fills under `CORNER` of its range.
const BULK: f64 = 0.9;
const CORNER: f64 = 0.05;
/// In a wide table a few such columns are to be expected, and matter little.
const LEAST_OF_WIDE: f64 = 0.01;
const MOST_RATIO: f64 = 100.0;

/// Passes the training rows through the steps again, and looks at what each is given.
pub(crate) fn of_fit(fitted: &Fitted, training: &Training) -> Result<Vec<Finding>> {
    let model = fitted.spec().models().next();
    let minds_outliers = model.is_none_or(|model| model.method.reads() == Reads::Numbers);
    let mut model_needs = model.filter(|model| model.method.needs_scaling());
    let mut training = fitted.with_fitted_outcome(training)?;
    let mut findings = Vec::new();
    for stage in fitted.fold_stages() {
        let own = stage.own_training(&training);
        match stage.step.method.traits().scale {
            Scale::SetByExtremes if minds_outliers => findings.extend(crushed(own.table(), &own.moments())),
            Scale::Needed => {
                findings.extend(unscaled(&own, stage.step.name));
                // Components and distances differ in spread by design.
                model_needs = None;
            }
            _ => {}
        }
        training = stage.advance(&training)?;
    }
    findings.extend(model_needs.and_then(|model| unscaled(&training, model.name)));
    Ok(findings)
}

pub(crate) fn unscaled(training: &Training, reader: &str) -> Option<Finding> {
    let (moments, columns) = (training.moments(), training.table().columns());
    let is_measure = |&column: &usize| !moments.is_constant(column) && !moments.is_two_valued(column);
    let spreads = (0..columns.len()).filter(is_measure).map(|column| (moments.sd(column, 1.0), column));
    let by_spread = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0);
    let ends = [spreads.clone().min_by(by_spread)?, spreads.max_by(by_spread)?];
    let [least, most] =
        ends.map(|(sd, column)| format!("{} for {}", rounded(sd), quoted(columns[column].name())));
    let detail = format!("`{reader}` is given features whose sds run from {least} to {most}");
    (ends[1].0 / MOST_RATIO > ends[0].0).then_some(Finding::UnscaledInput(detail))
}

/// The columns whose bulk is crushed into a corner of their range, unless they are too few to matter.
pub(crate) fn crushed(table: &Table, moments: &Moments) -> Option<Finding> {
    let columns = crushed_columns(table, moments);
    let least = if table.width() > table.rows() { LEAST_OF_WIDE * table.width() as f64 } else { 0.0 };
    let names = columns.iter().map(|&column| table.columns()[column].shared_name());
    Finding::about(Finding::OutlierCrush, names).filter(|_| columns.len() as f64 >= least)
}

pub(crate) fn crushed_columns(table: &Table, moments: &Moments) -> Vec<usize> {
    // A crushed column's mean lies near its crushed end, which spares most columns a pass.
    let suspect = |column: usize| {
        let (low, high, mean) =
            (moments.min[column] / 2.0, moments.max[column] / 2.0, moments.mean(column) / 2.0);
        let (end, sign) = if mean - low < high - mean { (low, 1.0) } else { (high, -1.0) };
        let is_near = (mean - end).abs() <= (BULK * CORNER + 1.0 - BULK) * (high - low);
        (is_near && !moments.is_constant(column) && !table.columns()[column].is_text())
            .then_some((column, [sign, 2.0 * end * sign, 2.0 * (end * sign + CORNER * (high - low))]))
    };
    // A column of two values cannot be crushed, and reading codes as columns is slow.
    let candidates = table.sparse().map_or_else(|| (0..table.width()).collect(), |sparse| sparse.others);
    let (columns, corners): (Vec<usize>, Vec<[f64; 3]>) = candidates.into_iter().filter_map(suspect).unzip();
    let counts = count_in_corners(&table.select(&columns), &corners);
    let is_crushed = |&at: &usize| {
        let bulk = (BULK * moments.count[columns[at]]).ceil();
        counts[(0, at)] < bulk && counts[(1, at)] >= bulk
    };
    (0..columns.len()).filter(is_crushed).map(|at| columns[at]).collect()
}

/// For each column, how many values are at its end, and how many are short of its corner's edge.
/// A corner is a sign that makes that end the lowest, and then the end and the edge with that sign.
fn count_in_corners(table: &Table, corners: &[[f64; 3]]) -> Matrix {
    let width = corners.len();
    let [signs, ends, edges] = [0, 1, 2].map(|part| corners.iter().map(|all| all[part]).collect::<Vec<_>>());
    let leaf = |span: Range<usize>| {
        let (mut counts, mut tile) = (Matrix::zeros(2, width), Matrix::zeros(0, 0));
        let (at_end, within) = counts.cells_mut().split_at_mut(width);
        for rows in pieces(span, table.tile_rows()) {
            table.read(rows, 0..width, &mut tile);
            vectorised(
                #[inline(always)]
                || {
                    let (signs, ends, edges) = (&signs[..width], &ends[..width], &edges[..width]);
                    let (at_end, within) = (&mut at_end[..width], &mut within[..width]);
                    for row in tile.cells().chunks_exact(width.max(1)) {
                        let row = &row[..width];
                        for j in 0..width {
                            at_end[j] += f64::from(row[j] * signs[j] <= ends[j]);
                            within[j] += f64::from(row[j] * signs[j] < edges[j]);
                        }
                    }
                },
            );
        }
        counts
    };
    reduce(0..if width == 0 { 0 } else { table.rows() }, 64 * table.tile_rows(), &leaf, &Matrix::plus)
}
