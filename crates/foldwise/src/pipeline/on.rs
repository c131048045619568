//! Which columns a step works on.

use crate::catalog::Configured;
use crate::step::Step;
use crate::table::{Columns, Field};
use crate::words::{matching, quoted, suggest};
use crate::{Error, Result};

/// The positions in `columns` that a step takes: those that `on=` names, or all of its kind.
///
/// `features` are the pipeline's input. A name may be absent from one fold, where an earlier step
/// dropped it or never made it, so it is a mistake only if no fold could have it.
pub(super) fn resolve(
    step: &Configured<dyn Step>,
    columns: &Columns,
    features: &Columns,
) -> Result<Vec<usize>> {
    let takes_text = step.method.traits().takes_text;
    let suits = |&column: &usize| columns[column].is_text() == takes_text;
    let Some(patterns) = step.settings.columns("on") else {
        return Ok((0..columns.len()).filter(suits).collect());
    };
    let mut chosen = Vec::new();
    for pattern in patterns {
        let matches = matching(pattern, columns.names());
        if let Some(&column) = matches.first().filter(|_| !matches.iter().any(suits)) {
            return Err(wrong_kind(&columns[column]));
        }
        if matches.is_empty() && !could_exist(pattern, features, takes_text) {
            return Err(Error::new(format!("on= names {}, which is not a feature here", quoted(pattern)))
                .cure(suggest(pattern, columns.names())));
        }
        chosen.extend(matches.into_iter().filter(suits));
    }
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen)
}

fn wrong_kind(field: &Field) -> Error {
    let name = quoted(field.name());
    if field.is_text() {
        Error::new(format!("on= names {name}, which holds text")).cure("leave it out, or put `onehot` first")
    } else {
        Error::new(format!("on= names {name}, which holds numbers"))
            .cure("read it as text with --categorical")
    }
}

fn could_exist(pattern: &str, features: &Columns, takes_text: bool) -> bool {
    let was_dropped =
        matching(pattern, features.names()).into_iter().any(|column| !features[column].is_text());
    let is_derived = |field: &Field| {
        let ending = pattern.strip_prefix(field.name());
        ending.is_some_and(|ending| ending == "_missing" || (field.is_text() && ending.starts_with('=')))
    };
    !takes_text && (was_dropped || pattern == "*_missing" || features.iter().any(is_derived))
}
