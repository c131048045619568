//! `already-scaled`: a table that was scaled or normalised over the whole cohort.

use crate::message::Key;
use crate::summary::{Moments, Summary, Tails, even_quantiles, quantiles_of, sort};
use crate::table::Table;
use crate::warning::{Code, Warning};

/// The share of the columns that must show a sign.
const MOST: f64 = 0.8;
/// How far rounding in the file may have moved a mean or a standard deviation, in standard errors.
const ROUNDING: f64 = 0.03;

pub(super) fn check(table: &Table, moments: &Moments) -> Option<Warning> {
    let is_measure = |&column: &usize| {
        !table.columns()[column].is_text() && !moments.is_constant(column) && !moments.is_two_valued(column)
    };
    let columns: Vec<usize> = (0..table.width()).filter(is_measure).collect();
    let most = |test: &dyn Fn(usize) -> bool| {
        let count = columns.iter().filter(|&&column| test(column)).count();
        count > 0 && count as f64 >= MOST * columns.len() as f64
    };
    let (sign, step) = if most(&|column| is_standard(moments, column)) {
        ("Most features have mean 0 and sd 1, so the table was standardised", "zscore")
    } else if columns.len() >= 5 && most(&|column| is_part_of_standard(moments, column)) {
        ("Most features are skewed, yet near mean 0 and sd 1, so the table was standardised", "zscore")
    } else if most(&|column| moments.max[column] == 1.0 && [0.0, -1.0].contains(&moments.min[column]))
        && has_lone_maxima(&table.select(&columns))
    {
        ("Most features span exactly 0 or −1 to 1, so the table was min-max scaled", "minmax")
    } else if rows_share_quantiles(&table.select(&columns)) {
        ("Every row has the same quantiles, so the table was quantile-normalised", "quantilenorm")
    } else {
        return None;
    };
    let message = message!(
        "{} over the whole cohort. Held-out rows have already shaped the training rows: start from the \
         raw values, with {} in {}.",
        sign,
        step,
        Key::Steps
    );
    Some(Warning::new(Code::AlreadyScaled, message))
}

/// Closer to 0 and 1 than a sample from a standard normal comes.
fn is_standard(moments: &Moments, column: usize) -> bool {
    let tolerance = ROUNDING / moments.count[column].sqrt();
    moments.mean(column).abs() < tolerance
        && [0.0, 1.0].iter().any(|&ddof| (moments.sd(column, ddof) - 1.0).abs() < tolerance)
}

/// Some rows of a standardised cohort are only near 0 and 1, as simulated normal values are. Their
/// skew tells them apart.
fn is_part_of_standard(moments: &Moments, column: usize) -> bool {
    moments.count[column] >= 30.0
        && moments.mean(column).abs() < 3.0 / moments.count[column].sqrt()
        && (0.75..1.25).contains(&moments.sd(column, 1.0))
        && moments.max[column] > -1.5 * moments.min[column]
}

/// Shares that are cut off at 1 reach it many times, and a scaled maximum once.
fn has_lone_maxima(table: &Table) -> bool {
    let top = Tails::of(table).high;
    2 * top.first.iter().zip(&top.second).filter(|(first, second)| first > second).count() >= table.width()
}

fn rows_share_quantiles(table: &Table) -> bool {
    const ROWS: usize = 8;
    const LEAST_COLUMNS: usize = 20;
    if table.rows() < 3 || table.width() < LEAST_COLUMNS {
        return false;
    }
    // Rows of codes, counts or ranks share their quantiles without any help.
    let deciles = |row: &Vec<f64>| {
        let mut values = row.clone();
        let sorted = sort(&mut values);
        let distinct = sorted.chunk_by(|a, b| a == b).count();
        let is_continuous = 4 * distinct > table.width() && sorted.iter().any(|x| (2.0 * x).fract() != 0.0);
        is_continuous.then(|| even_quantiles(sorted, 10)[1..10].to_vec())
    };
    let rows: Vec<Vec<f64>> = table.some_rows(ROWS).into_iter().map(|row| table.row(row)).collect();
    let Some(deciles) = rows.iter().map(deciles).collect::<Option<Vec<_>>>() else { return false };
    // By chance, quantiles differ about as much as cells do over the root of their number. Ties keep
    // normalised ones from being equal.
    typical_gap(&deciles) < 0.2 * typical_gap(&rows) / (table.width() as f64).sqrt()
}

/// The median difference between each list's values and the next one's.
fn typical_gap(lists: &[Vec<f64>]) -> f64 {
    let gaps = lists.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| (a - b).abs()));
    quantiles_of(&mut gaps.collect(), &[0.5])[0]
}
