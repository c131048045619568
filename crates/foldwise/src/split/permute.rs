//! Shuffling outcomes in a way that keeps the structure of the design.

use std::collections::BTreeMap;

use super::Groups;
use crate::kernel::random::Random;
use crate::table::Outcome;

/// Outcomes that are constant within groups move between groups, and any others within them. None
/// leaves its stratum, which is a fold that the user gave.
pub(crate) fn permuted(outcome: &Outcome, groups: &Groups, strata: &[usize], random: &mut Random) -> Outcome {
    let (values, of_row) = (outcome.values(), groups.of_row());
    let (first_rows, is_constant) = (groups.first_rows(), groups.hold_constant(values));

    let mut pools = BTreeMap::<usize, Vec<usize>>::new();
    match is_constant {
        true => first_rows.iter().for_each(|&row| pools.entry(strata[row]).or_default().push(row)),
        false => (0..values.len()).for_each(|row| pools.entry(of_row[row]).or_default().push(row)),
    }
    let mut donors = vec![0; values.len()];
    for pool in pools.values() {
        pool.iter().zip(random.permutation(pool.len())).for_each(|(&row, donor)| donors[row] = pool[donor]);
    }
    let donor = |row: usize| donors[if is_constant { first_rows[of_row[row]] } else { row }];
    outcome.take(&(0..values.len()).map(donor).collect::<Vec<_>>())
}
