//! Keeping to the features that another file has too. Only that file's names are used, and never a value.

use std::collections::HashSet;
use std::path::Path;

use foldwise::internal::Key;
use foldwise::internal::words::{counted, listed, thousands};
use foldwise::{Error, Result, message};

use super::features::Feature;
use super::file::File;
use super::limits::Budget;
use super::note::{Note, NoteKind};
use super::options::{Form, Options};
use super::samples::Samples;
use super::source::{Source, shown};
use super::{layout, names, open};

/// The names of the other file's features, whichever way they run.
pub(super) fn names_in(path: &Path, ours: &Samples, options: &Options) -> Result<(Source, HashSet<String>)> {
    let own = Options { rules: options.rules, max_memory: options.max_memory, ..Options::default() };
    let usual = Form { sheet: None, layer: None, ..options.form.clone() };
    let budget = &mut Budget::new(options.max_memory);
    let (source, content) =
        open::open(&mut File { usual: usual.clone(), ..File::new(path, &own, budget) }, None)?;
    let wanted: Vec<&str> = ours.grid.names()[..ours.own].iter().map(String::as_str).collect();
    let theirs = layout::orient(content, None, &wanted, &own, &usual, &mut Vec::new())
        .map_err(|error| error.at(shown(path)))?;
    Ok((source, names::distinct(theirs.grid.names()).into_iter().map(String::from).collect()))
}

/// Leaves out those of the main table's measurements that are not among the names that a `file` offers.
pub(super) fn keep(
    features: &mut Vec<Feature>,
    (file, offered): &(String, HashSet<String>),
    is_measurement: impl Fn(&Feature) -> bool,
) -> Result<Note> {
    let ours: Vec<&str> =
        features.iter().filter(|feature| is_measurement(feature)).map(|feature| &*feature.name).collect();
    let all = ours.len();
    let shared = ours.iter().filter(|name| offered.contains(**name)).count();
    if all > 0 && shared == 0 {
        return Err(Error::new(format!("{file} has none of the features, such as {}", listed(ours, 2)))
            .cure(message!(
                "name them alike in both files, or choose the column of names with {}",
                Key::FeatureId
            ))
            .at(Key::FeaturesIn));
    }
    features.retain(|feature| !is_measurement(feature) || offered.contains(&*feature.name));
    let remark = format!("kept the {} of {} that {file} has too", thousands(shared), counted(all, "feature"));
    Ok(Note::new(NoteKind::LeftOut, remark))
}
