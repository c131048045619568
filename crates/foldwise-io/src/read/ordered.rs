//! The option `ordered`, which declares the order of a column's levels.

use std::collections::{BTreeMap, HashSet};

use foldwise::internal::Key;
use foldwise::internal::words::quoted;
use foldwise::{Error, Result, message};

use super::cell::{level, tidy};
use super::names;

/// Each column's levels, from the lowest. They are one comma list, or if the column is named again and again, one each time.
pub(super) fn orders(names: &[String], items: &[String]) -> Result<BTreeMap<usize, Vec<String>>> {
    let mut lists: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for item in items {
        // The name itself may hold the sign.
        let splits = || item.match_indices('=').map(|(at, _)| (&item[..at], &item[at + 1..]));
        let Some((name, list)) =
            splits().find(|(name, _)| names.iter().any(|known| known == name)).or_else(|| splits().next())
        else {
            return Err(Error::new(format!("{} is not of the form COLUMN=LEVELS", quoted(item)))
                .cure(message!("write it as in {}", Key::Ordered.set("size=small,medium,large")))
                .at(Key::Ordered));
        };
        lists.entry(names::find(names, name, Key::Ordered)?).or_default().push(list);
    }
    let order = |(column, lists): (usize, Vec<&str>)| {
        let levels = if let [list] = lists[..] { list.split(',').collect() } else { lists };
        (column, tidied(levels))
    };
    Ok(lists.into_iter().map(order).collect())
}

/// Levels as the cells of a feature spell them, each once.
pub(super) fn tidied<'a>(levels: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut seen = HashSet::new();
    let levels = levels.into_iter().map(|text| level::name(&tidy(text)).into_owned());
    levels.filter(|level| !level.is_empty() && seen.insert(level.clone())).collect()
}

/// The items of the option that give a column these levels.
pub(super) fn as_option(name: &str, levels: &[String]) -> Vec<String> {
    // A single item would be split at its commas.
    let padding = (levels.len() == 1).then_some("");
    levels.iter().map(String::as_str).chain(padding).map(|level| format!("{name}={level}")).collect()
}
