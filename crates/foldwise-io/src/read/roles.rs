//! Which column is the target, the id, the group or a feature.

use std::collections::{HashMap, HashSet};

use foldwise::words::{listed, matching, quoted, require_names, suggest};
use foldwise::{Error, Field, Result};
use regex::Regex;

use super::cell::{Cell, Tally};
use super::delimited::Delimited;
use super::features::Kind;
use super::{Expected, Options, target};

/// Positions among a file's columns.
pub(super) struct Roles {
    pub target: Option<usize>,
    pub id: Option<usize>,
    pub group: Option<usize>,
    pub fold: Option<usize>,
    /// The column, and the value that marks a held-out row.
    pub holdout: Option<(usize, String)>,
    pub categorical: HashSet<usize>,
    /// Ascending.
    pub features: Vec<(usize, Kind)>,
    /// Whether nothing that the user or the model said rules out the first column as the id.
    first_may_be_id: bool,
}

impl Roles {
    pub fn resolve(names: &[String], options: &Options, expected: Option<Expected<'_>>) -> Result<Self> {
        let one = |option: &str, name: &Option<String>| {
            name.as_ref().map(|name| find(names, name, option)).transpose()
        };
        let holdout = options.holdout.as_ref().map(|holdout| match holdout.split_once('=') {
            Some((name, value)) => Ok((find(names, name.trim(), "--holdout")?, value.trim().to_owned())),
            None => Err(Error::new(format!("{} is not of the form COLUMN=VALUE", quoted(holdout)))
                .cure("write it as in --holdout set=test")
                .at("--holdout")),
        });
        let trained_id =
            expected.and_then(|expected| names.iter().position(|name| Some(name.as_str()) == expected.id));
        let (target, id) = (one("--target", &options.target)?, one("--id", &options.id)?.or(trained_id));
        let (group, fold) = (one("--group", &options.group)?, one("--fold-column", &options.fold_column)?);
        let holdout = holdout.transpose()?;
        if target.is_some() && target == id {
            return Err(
                Error::new("one column cannot be both the target and the id").cure("change --id or --target")
            );
        }

        if let Some(expected) = expected {
            require_names(expected.fields.iter().map(Field::name), names.iter().map(String::as_str))?;
        }
        let categorical = find_all(names, &options.categorical, "--categorical")?;
        let named = find_all(names, &options.features, "--features")?;
        let mut excluded = find_all(names, &options.drop, "--drop")?;
        let splitting = [target, fold, holdout.as_ref().map(|(column, _)| *column)];
        excluded.extend(splitting.into_iter().chain([id, group]).flatten());
        let kinds: Option<HashMap<&str, bool>> = expected
            .map(|expected| expected.fields.iter().map(|field| (field.name(), field.is_text())).collect());
        let kind = |column: usize| match &kinds {
            Some(kinds) => kinds
                .get(names[column].as_str())
                .map(|&is_text| if is_text { Kind::Text } else { Kind::Numbers }),
            None if excluded.contains(&column) || !(named.is_empty() || named.contains(&column)) => None,
            None => Some(if categorical.contains(&column) { Kind::Text } else { Kind::Unknown }),
        };
        let features: Vec<_> = (0..names.len()).filter_map(|column| Some((column, kind(column)?))).collect();
        let is_asked_for = features.first().is_some_and(|&(column, kind)| {
            column == 0
                && (kind != Kind::Unknown
                    || options.features.iter().any(|list| list.split(',').any(|name| name == names[0])))
        });
        let first_may_be_id = !splitting.contains(&Some(0)) && !is_asked_for;
        Ok(Self { target, id, group, fold, holdout, categorical, features, first_may_be_id })
    }

    /// Guesses the id column if none is known, and returns the ids, if there are any.
    pub fn settle_id(
        &mut self,
        file: &Delimited<'_>,
        is_new: bool,
        notes: &mut Vec<String>,
    ) -> Result<Option<Vec<String>>> {
        if let Some(column) = self.id {
            return file.column(column).map(Some);
        }
        let name = &file.names()[0];
        let first = self.first_may_be_id.then(|| file.column(0)).transpose()?;
        let ids = first
            .filter(|texts| name.is_empty() || name.eq_ignore_ascii_case("id") || are_distinct_words(texts));
        if ids.is_some() {
            self.id = Some(0);
            self.features.retain(|&(column, _)| column != 0);
            notes.push(format!("took the first column, {}, as the id (--id)", quoted(name)));
        } else if !is_new {
            notes.push("found no id column, so rows are numbered from 1 (--id)".to_owned());
        }
        Ok(ids)
    }
}

fn are_distinct_words(texts: &[String]) -> bool {
    let cells: Vec<Cell> = texts.iter().map(|text| Cell::new(text)).collect();
    let mut seen = HashSet::new();
    Tally::of(&cells).is_text(texts.len()) && texts.iter().all(|text| seen.insert(text))
}

/// The positions of the columns that a name or glob stands for. Letter case matters only if it must.
fn positions(names: &[String], pattern: &str) -> Vec<usize> {
    let exact = matching(pattern, names.iter().map(String::as_str));
    if !exact.is_empty() {
        return exact;
    }
    let lower = pattern.to_lowercase();
    let loose: Vec<usize> =
        (0..names.len()).filter(|&column| names[column].to_lowercase() == lower).collect();
    if loose.len() == 1 { loose } else { Vec::new() }
}

fn unknown(names: &[String], name: &str, option: &str) -> Error {
    let cure = match names {
        [only] => {
            format!("the header reads as the one column {}: separate columns by commas or tabs", quoted(only))
        }
        _ => suggest(name, names.iter().map(String::as_str)),
    };
    Error::new(format!("there is no column {}", quoted(name))).cure(cure).at(option)
}

fn find(names: &[String], name: &str, option: &str) -> Result<usize> {
    match positions(names, name)[..] {
        [column] => Ok(column),
        [] => Err(unknown(names, name, option)),
        ref many => Err(Error::new(format!("{} could be any of {} columns", quoted(name), many.len()))
            .cure("name one column, and give each column its own name")
            .at(option)),
    }
}

/// The columns in some comma lists. A name that itself holds a comma is tried whole first.
fn find_all(names: &[String], lists: &[String], option: &str) -> Result<HashSet<usize>> {
    let mut columns = HashSet::new();
    for list in lists {
        let whole = names.contains(list).then(|| vec![list.as_str()]);
        for name in
            whole.unwrap_or_else(|| list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect())
        {
            let found = positions(names, name);
            if found.is_empty() {
                return Err(unknown(names, name, option));
            }
            columns.extend(found);
        }
    }
    Ok(columns)
}

/// The first capture of `pattern` in each text, or the whole match if it has no brackets.
pub(super) fn capture(pattern: &str, texts: &[String], file: &Delimited<'_>) -> Result<Vec<String>> {
    const EXAMPLE: &str = r"as in '(S\d+)_'";
    let regex = Regex::new(pattern).map_err(|error| {
        let reason =
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
        Error::new(format!("{} is not a valid pattern: {reason}", quoted(pattern)))
            .cure(format!("write a regular expression, {EXAMPLE}"))
    })?;
    let group = |(row, text): (usize, &String)| {
        let found = regex.captures(text).and_then(|captures| captures.get(captures.len().min(2) - 1));
        found.map(|found| found.as_str().to_owned()).ok_or_else(|| {
            Error::new(format!("{} does not match {}", quoted(text), quoted(pattern)))
                .cure(format!(
                    "give a pattern whose first brackets capture the group in every row, {EXAMPLE}"
                ))
                .at(file.line(row))
        })
    };
    texts.iter().enumerate().map(group).collect()
}

/// Whether each label is `value`.
pub(super) fn mark(labels: &[String], value: &str, column: &str) -> Result<Vec<bool>> {
    let number = target::canonical(value);
    let wanted = if labels.iter().any(|label| label == value) { value } else { &number };
    let marks: Vec<bool> = labels.iter().map(|label| label == wanted).collect();
    if marks.contains(&true) {
        return Ok(marks);
    }
    let mut seen = HashSet::new();
    Err(Error::new(format!("no row has {} in column {}", quoted(value), quoted(column)))
        .cure(format!("its values are {}", listed(labels.iter().filter(|label| seen.insert(*label)), 8)))
        .at("--holdout"))
}
