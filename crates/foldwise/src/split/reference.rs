//! Setting held-out rows of new batches aside, for a fold to adapt to.

use std::collections::BTreeMap;

use super::{Design, Groups, Split};
use crate::kernel::random::{Purpose, Random};
use crate::message::Key;
use crate::table::Labels;
use crate::words::{counted, quoted};
use crate::{Error, Result};

impl Design {
    /// The split of one `repeat`, with the reference rows that the design asks for. Each of `batches` has a label for
    /// every row, and a batch is new to a fold that trains on under `least` of its rows. No outcome has a say.
    pub(crate) fn with_reference(
        &self,
        mut split: Split,
        repeat: usize,
        (batches, least): (&[Labels], usize),
        groups: &Groups,
    ) -> Result<Split> {
        let Some(wanted) = self.reference_rows else { return Ok(split) };
        let training: Vec<_> =
            (0..split.len()).map(|fold| split.training(fold, groups.of_row().len())).collect();
        let mut reference = Vec::new();
        for (fold, training) in training.iter().enumerate() {
            let mut is_drawn = vec![false; groups.count()];
            let order = self.drawing_order(
                &split.held_out[fold],
                &mut Random::new(self.seed, Purpose::Reference, [repeat, fold]),
            );
            let new: Vec<_> =
                batches.iter().flat_map(|labels| new_batches(labels, training, &order, least)).collect();
            for (_, rows) in &new {
                draw(rows, wanted, groups, &mut is_drawn);
            }
            let is_reference = |row: &usize| is_drawn[groups.of_row()[*row]];
            if let Some((name, rows)) = new.iter().find(|(_, rows)| rows.iter().all(is_reference)) {
                let whole = if self.is_grouped() { ", in whole groups," } else { "" };
                let (name, size) = (quoted(name), counted(rows.len(), "held-out row"));
                return Err(Error::new(format!(
                    "the batch {name} has {size}, and {wanted} reference rows{whole} leave none to score"
                ))
                .cure(message!(
                    "give fewer {}, or leave that batch out with {}",
                    Key::ReferenceRows,
                    Key::Where
                ))
                .at(format!("fold {}", split.name(fold))));
            }
            let (drawn, scored) = split.held_out[fold].iter().partition(|row| is_reference(row));
            split.held_out[fold] = scored;
            reference.push(drawn);
        }
        Ok(Split { training: Some(training), reference: Some(reference), ..split })
    }

    /// At random, or in time the earliest first, since later rows would not have been measured yet.
    fn drawing_order(&self, rows: &[usize], random: &mut Random) -> Vec<usize> {
        let mut order: Vec<usize> = random.permutation(rows.len()).into_iter().map(|at| rows[at]).collect();
        if let Some(times) = &self.times {
            order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        }
        order
    }
}

/// Each new batch's name, and its rows among those `held_out`, in their order.
fn new_batches<'a>(
    labels: &'a Labels,
    training: &[usize],
    held_out: &[usize],
    least: usize,
) -> Vec<(&'a str, Vec<usize>)> {
    let mut counts = vec![0; labels.names.len()];
    training.iter().filter_map(|&row| labels.codes[row]).for_each(|batch| counts[batch] += 1);
    let mut batches: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for &row in held_out {
        if let Some(batch) = labels.codes[row].filter(|&batch| counts[batch] < least) {
            batches.entry(&labels.names[batch]).or_default().push(row);
        }
    }
    batches.into_iter().collect()
}

/// Marks the groups of the first of `rows`, until `wanted` of those rows are in marked groups.
fn draw(rows: &[usize], wanted: usize, groups: &Groups, is_drawn: &mut [bool]) {
    let group_of = |row: &usize| groups.of_row()[*row];
    let mut sizes = vec![0; groups.count()];
    rows.iter().map(group_of).for_each(|group| sizes[group] += 1);
    let mut drawn = rows.iter().map(group_of).filter(|&group| is_drawn[group]).count();
    for group in rows.iter().map(group_of) {
        if drawn < wanted && !std::mem::replace(&mut is_drawn[group], true) {
            drawn += sizes[group];
        }
    }
}
