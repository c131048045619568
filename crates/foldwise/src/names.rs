//! Columns' names: matching those that users type, and what a name says of its column.

use foldhash::HashSet;
use wildmatch::WildMatch;

use crate::words::{counted, listed, nearest, quoted};
use crate::{Error, Result};

/// Refuses new data whose `present` columns lack a feature that is `needed`.
pub fn require_names<'a>(
    needed: impl Iterator<Item = &'a str> + Clone,
    present: impl Iterator<Item = &'a str> + Clone,
) -> Result<()> {
    if are_among_in_order(needed.clone(), present.clone()) {
        return Ok(());
    }
    let (is_needed, is_present): (HashSet<_>, HashSet<_>) =
        (needed.clone().collect(), present.clone().collect());
    let absent: Vec<&str> = needed.filter(|name| !is_present.contains(name)).collect();
    let Some(first) = absent.first() else { return Ok(()) };
    let cure = match nearest(first, present.filter(|name| !is_needed.contains(name))) {
        Some(slip) => format!("add what it lacks; if {} is {}, rename it", quoted(slip), quoted(first)),
        None => "add what it lacks, named as in training".to_owned(),
    };
    let lacks =
        format!("{} that the pipeline needs: {}", counted(absent.len(), "feature"), listed(&absent, 5));
    Err(Error::new(format!("the new data lacks {lacks}")).cure(cure))
}

/// New data usually has the training columns in their order, which takes no hashing to see.
pub fn are_among_in_order<'a>(
    mut some: impl Iterator<Item = &'a str>,
    mut all: impl Iterator<Item = &'a str>,
) -> bool {
    some.all(|name| all.any(|other| other == name))
}

/// Positions of the names equal to `pattern`, or failing that, of those that it matches as a glob.
pub fn matching<'a>(pattern: &str, names: impl Iterator<Item = &'a str> + Clone) -> Vec<usize> {
    let positions = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        names.clone().enumerate().filter(|(_, name)| test(name)).map(|(position, _)| position).collect()
    };
    let equal = positions(&|name| name == pattern);
    if !equal.is_empty() || !pattern.contains(['*', '?']) {
        return equal;
    }
    let glob = WildMatch::new(pattern);
    positions(&|name| glob.matches(name))
}

/// Positions, ascending, of the names that some patterns match: whole, or as the `x` of `x=level` or `x_missing`.
pub(crate) fn covering<'a>(patterns: &[String], names: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let mut sources: Vec<(usize, &str)> = Vec::new();
    for (position, name) in names.enumerate().take_while(|_| !patterns.is_empty()) {
        let stems = name.match_indices('=').map(|(end, _)| &name[..end]).chain(name.strip_suffix("_missing"));
        sources.extend([name].into_iter().chain(stems).map(|source| (position, source)));
    }
    let matches =
        patterns.iter().flat_map(|pattern| matching(pattern, sources.iter().map(|&(_, name)| name)));
    let mut chosen: Vec<usize> = matches.map(|at| sources[at].0).collect();
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}

/// Whether a column's name says that it identifies a person or an animal, as `PatientID` does.
pub fn names_a_subject(name: &str) -> bool {
    const SUBJECTS: &str =
        "subject subj patient individual donor participant person animal mouse user customer";
    let letters = || name.bytes().filter(u8::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase());
    SUBJECTS.split(' ').any(|word| {
        let ending = || letters().skip(word.len());
        letters().take(word.len()).eq(word.bytes())
            && ["", "id", "no", "nr", "number", "code", "name"].iter().any(|known| ending().eq(known.bytes()))
    })
}

/// Whether a column's name says that it is an id, as `row_id` and `PID` do.
pub fn names_an_id(name: &str) -> bool {
    let last = name.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    last.eq_ignore_ascii_case("id")
        || ["pid", "index", "row"].iter().any(|word| name.eq_ignore_ascii_case(word))
        || name
            .strip_suffix("ID")
            .or(name.strip_suffix("Id"))
            .is_some_and(|stem| stem.ends_with(char::is_lowercase))
        || names_a_subject(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_covers_its_levels_and_its_gaps() {
        let names = ["sex=f", "sexual", "age", "sex_missing", "sex=a=b"];
        assert_eq!(covering(&["sex".to_owned()], names.into_iter()), [0, 3, 4]);
    }

    #[test]
    fn an_exact_name_beats_a_glob() {
        let names = ["a*", "ab", "b"];
        assert_eq!(matching("a*", names.into_iter()), [0]);
        assert_eq!(matching("*b", names.into_iter()), [1, 2]);
    }
}
