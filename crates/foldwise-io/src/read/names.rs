//! Finding columns by what a user types, and keeping repeated names apart.

use std::borrow::Cow;
use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldwise::internal::Key;
use foldwise::internal::names::matching;
use foldwise::internal::words::{quoted, suggest};
use foldwise::{Error, Result, message};

use super::cell::tidy;
use super::grid::unnamed;

/// Hashes take a quarter of the room of names, and settle the usual case.
fn are_surely_distinct(names: &[String]) -> bool {
    let hasher = foldhash::quality::FixedState::default();
    names.iter().map(|name| hasher.hash_one(name)).collect::<foldhash::HashSet<u64>>().len() == names.len()
}

/// The names that occur more than once.
pub(super) fn repeated(names: &[String]) -> HashSet<&str> {
    let mut seen = foldhash::HashSet::default();
    names.iter().map(String::as_str).filter(|name| !name.is_empty() && !seen.insert(*name)).collect()
}

/// A different name for each column: the second `TBCE` is `TBCE#2`, and a nameless fifth is `x5`.
pub(super) fn distinct(names: &[String]) -> Vec<Cow<'_, str>> {
    if are_surely_distinct(names) && !names.iter().any(String::is_empty) {
        return names.iter().map(Cow::from).collect();
    }
    let mut counts: HashMap<Cow<'_, str>, usize> = names.iter().map(|name| (name.into(), 0)).collect();
    let mut distinct = Vec::with_capacity(names.len());
    for (column, name) in names.iter().enumerate() {
        let stem = if name.is_empty() { Cow::Owned(unnamed(column)) } else { name.into() };
        // A made-up name gives way to a real one, even to one that comes later.
        let mut count = counts.get(&stem).map_or(0, |&count| count.max(usize::from(name.is_empty()))) + 1;
        let mut own = stem.clone();
        while count > 1 && counts.contains_key(&own) {
            own = format!("{stem}#{count}").into();
            count += usize::from(counts.contains_key(&own));
        }
        if !name.is_empty() || count == 1 {
            counts.insert(stem, count);
        }
        distinct.push(own);
    }
    distinct
}

/// The positions of the columns that a name or glob stands for. Letter case matters only if it must.
pub(super) fn positions(names: &[String], pattern: &str) -> Vec<usize> {
    let pattern = &*tidy(pattern);
    let exact = matching(pattern, names.iter().map(String::as_str));
    if !exact.is_empty() {
        return exact;
    }
    let lower: Vec<String> = distinct(names).iter().map(|name| name.to_lowercase()).collect();
    let loose = matching(&pattern.to_lowercase(), lower.iter().map(String::as_str));
    let is_repeated = |&column: &usize| names.iter().filter(|name| **name == names[column]).count() > 1;
    match loose[..] {
        _ if pattern.contains(['*', '?']) => loose,
        [column] if pattern.contains('#') || !is_repeated(&column) => loose,
        _ => Vec::new(),
    }
}

fn unknown(names: &[String], name: &str, option: Key) -> Error {
    let cure = match names {
        [only] => message!("the header reads as the one column {}: check {}", quoted(only), Key::Delimiter),
        _ => suggest(name, names.iter().map(String::as_str).filter(|name| !name.is_empty())).into(),
    };
    Error::new(format!("there is no column {}", quoted(name))).cure(cure).at(option)
}

/// The one column that `option` names.
pub(super) fn find(names: &[String], name: &str, option: Key) -> Result<usize> {
    match positions(names, name)[..] {
        [column] => Ok(column),
        [] => Err(unknown(names, name, option)),
        ref many => Err(Error::new(format!("{} could be any of {} columns", quoted(name), many.len()))
            .cure("name one column, and give each column its own name")
            .at(option)),
    }
}

/// The columns in some comma lists. A name that itself holds a comma is tried whole first. A glob
/// reaches the columns from `preferred` on only if it matches none before.
pub(super) fn find_all(
    names: &[String],
    preferred: usize,
    lists: &[String],
    option: Key,
) -> Result<HashSet<usize>> {
    let mut columns = HashSet::new();
    for list in lists {
        let whole = names.contains(list).then(|| vec![list.as_str()]);
        for name in
            whole.unwrap_or_else(|| list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect())
        {
            let found = positions(names, name);
            let &first = found.first().ok_or_else(|| unknown(names, name, option))?;
            columns.extend(found.into_iter().filter(|&column| column < preferred || first >= preferred));
        }
    }
    Ok(columns)
}

#[cfg(test)]
mod tests {
    use super::distinct;

    #[test]
    fn made_up_names_never_clash_with_real_ones() {
        let names = ["a", "", "a", "a#2", "a", "x2", ""].map(String::from);
        assert_eq!(distinct(&names), ["a", "x2#2", "a#3", "a#2", "a#4", "x2", "x7"]);
    }
}
