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
        let mut seen = HashSet::new();
        let levels = levels.into_iter().map(|text| level::name(&tidy(text)).into_owned());
        (column, levels.filter(|level| !level.is_empty() && seen.insert(level.clone())).collect())
    };
    Ok(lists.into_iter().map(order).collect())
}
