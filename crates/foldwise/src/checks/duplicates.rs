//! `duplicate-rows`: the same features on both sides of a split.

use super::Evidence;
use crate::fingerprint::{coincidence, is_past_coincidence, of_rows, pairs};
use crate::message::Key;
use crate::split::Groups;
use crate::warning::{Code, Warning};
use crate::words::{counted, quoted};

pub(super) fn check(evidence: &Evidence<'_>) -> Option<Warning> {
    let table = Some(evidence.table).filter(|_| !evidence.splits.is_empty())?;
    let sets = Some(Groups::new(of_rows(table).into_iter())).filter(|sets| !sets.are_singletons())?;
    let seen = sets.sizes().into_iter().map(pairs).sum();
    if !is_past_coincidence(seen, coincidence(table) * pairs(table.rows())) {
        return None;
    }
    let divided = evidence.divided(&sets);
    let [first, second] = divided.first()?.map(|row| quoted(&table.id(row)));
    let message = message!(
        "The splits divide {} of rows with the same features, such as {} and {}, so the model is \
         scored on rows that it has seen. Remove the repeats, or keep them together with {}.",
        counted(divided.len(), "set"),
        first,
        second,
        Key::Group
    );
    Some(Warning::new(Code::DuplicateRows, message))
}
