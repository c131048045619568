//! Shuffled folds that each resemble the whole in their outcomes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Groups, Split};
use crate::kernel::random::Random;
use crate::table::{Outcome, TargetKind};

/// Groups are balanced over this many quantile bins of a numeric target.
const BINS: usize = 4;

/// Divides the rows into `folds` folds, of which there must be no more than groups.
pub(super) fn folds(outcome: Option<&Outcome>, groups: &Groups, folds: usize, random: &mut Random) -> Split {
    let rows = groups.of_row().len();
    let mut order = random.permutation(rows);
    let is_numeric = outcome.is_some_and(|outcome| *outcome.kind() == TargetKind::Numbers);
    let value = |row: usize| {
        outcome.map_or(0.0, |outcome| match outcome.kind() {
            TargetKind::Numbers | TargetKind::Classes(_) => outcome.values()[row],
            TargetKind::Survival(_) => f64::from(outcome.has_event(row)),
        })
    };
    order.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
    let mut assigned = vec![0; rows];
    if groups.are_singletons() {
        // Deal the sorted rows like cards. Classes need an unbroken rotation to be even. Numbers
        // need a new one each round, or the first fold would always get the smallest.
        let mut rotation: Vec<usize> = (0..folds).collect();
        for round in order.chunks(folds) {
            if is_numeric {
                rotation = random.permutation(folds);
            }
            round.iter().zip(&rotation).for_each(|(&row, &fold)| assigned[row] = fold);
        }
    } else {
        let mut strata = vec![0; rows];
        for (rank, &row) in order.iter().enumerate() {
            strata[row] = if is_numeric { rank * BINS / rows } else { value(row) as usize };
        }
        let fold_of_group = place_groups(&strata, groups, folds, random);
        assigned = groups.of_row().iter().map(|&group| fold_of_group[group]).collect();
    }
    Split::from_assignment(assigned, folds)
}

/// Puts each group, large ones first, in the fold where it adds least to the sum of squared shares
/// of the strata. An empty fold costs nothing, so none stays empty.
fn place_groups(strata: &[usize], groups: &Groups, folds: usize, random: &mut Random) -> Vec<usize> {
    let mut totals = vec![0.0; strata.iter().max().map_or(0, |last| last + 1)];
    let mut contents = vec![BTreeMap::<usize, f64>::new(); groups.count()];
    let mut sizes = vec![0_usize; groups.count()];
    for (&stratum, &group) in strata.iter().zip(groups.of_row()) {
        totals[stratum] += 1.0;
        *contents[group].entry(stratum).or_default() += 1.0;
        sizes[group] += 1;
    }
    // Sizes within a factor of two count as equal, so that repeats differ even if no two sizes do.
    let mut order = random.permutation(groups.count());
    order.sort_by_key(|&group| Reverse(sizes[group].ilog2()));

    let mut shares = vec![vec![0.0; totals.len()]; folds];
    let mut fold_sizes = vec![0; folds];
    let mut fold_of_group = vec![0; groups.count()];
    for group in order {
        let brings = || contents[group].iter().map(|(&stratum, &rows)| (stratum, rows / totals[stratum]));
        let cost = |fold: usize| brings().map(|(stratum, share)| shares[fold][stratum] * share).sum::<f64>();
        let cheaper =
            |&a: &usize, &b: &usize| cost(a).total_cmp(&cost(b)).then(fold_sizes[a].cmp(&fold_sizes[b]));
        let fold = (0..folds).min_by(cheaper).unwrap_or(0);
        brings().for_each(|(stratum, share)| shares[fold][stratum] += share);
        fold_sizes[fold] += sizes[group];
        fold_of_group[group] = fold;
    }
    fold_of_group
}
