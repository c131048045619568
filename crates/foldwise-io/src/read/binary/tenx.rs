//! A 10x Genomics folder: a features-by-barcodes matrix, and a list for each axis.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldwise::internal::Key;
use foldwise::internal::words::{counted, listed, quoted, thousands};
use foldwise::{Error, Result, message};

use super::market::{self, Layout};
use super::{FeatureId, Matrix};
use crate::file_error;
use crate::read::limits::Budget;
use crate::read::load;
use crate::read::note::{Note, NoteKind};

/// Whether the folder has a matrix.
pub(super) fn is_one(folder: &Path) -> bool {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .any(|entry| file_name(&entry.path()).contains("matrix.mtx"))
}

pub(super) fn decode(
    folder: &Path,
    feature_id: FeatureId<'_>,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<(Matrix, Vec<PathBuf>)> {
    let [counts, barcodes, features] = find(folder)?;
    let mut matrix = market::decode(&load(&counts, budget.limit())?, Layout::Transposed, budget, notes)
        .map_err(|error| error.at(file_name(&counts)))?;

    let barcode_list = list(&barcodes, matrix.rows, budget)?;
    matrix.row_names =
        Some(barcode_list.iter().map(|line| field(line, 0).unwrap_or("").to_owned()).collect());

    // A feature's line holds its id, its symbol and, since version 3, its type.
    let feature_list = list(&features, matrix.columns, budget)?;
    let naming = match feature_id.given {
        None if feature_id.usual == Some("id") => 0,
        None | Some("symbol") => 1,
        Some("id") => 0,
        Some(other) => {
            return Err(Error::new(format!("a 10x folder has no column {}", quoted(other)))
                .cure("choose `id` or `symbol`")
                .at(Key::FeatureId));
        }
    };
    let name = |line: &String| field(line, naming).or(field(line, 0)).unwrap_or("").to_owned();
    matrix.column_names = Some(feature_list.iter().map(name).collect());
    if naming == 1 && feature_list.iter().any(|line| field(line, 1).is_some()) {
        notes.push(Note::new(
            NoteKind::FeatureNames,
            format!("named the features by gene symbol, the second column of {}", file_name(&features)),
        ));
    }
    let types: BTreeSet<&str> = feature_list.iter().filter_map(|line| field(line, 2)).collect();
    if types.len() > 1 {
        notes.push(Note::new(
            NoteKind::Remark,
            message!("kept features of every type: {} ({}, {})", listed(types, 4), Key::Features, Key::Drop),
        ));
    }
    matrix.is_oriented = true;
    Ok((matrix, vec![counts, barcodes, features]))
}

/// The matrix, the barcodes and the features. GEO puts one prefix before all three names.
fn find(folder: &Path) -> Result<[PathBuf; 3]> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| file_error(folder, "read", &error))?;
    // A plain file sorts before its compressed twin, and is the one that is kept.
    paths.sort();
    let mut files = BTreeMap::new();
    for path in paths {
        let name = file_name(&path);
        // macOS leaves a hidden `._` twin beside each file that it copies.
        if !name.starts_with('.') {
            files.entry(name.trim_end_matches(".gz").trim_end_matches(".zst").to_owned()).or_insert(path);
        }
    }
    let prefix = match files.keys().filter_map(|name| name.strip_suffix("matrix.mtx")).collect::<Vec<_>>()[..]
    {
        [prefix] => prefix,
        [] => {
            return Err(Error::new("it is a folder with no matrix.mtx and no .parquet file").cure(
                "name a file, or the 10x folder that holds matrix.mtx, barcodes.tsv and features.tsv",
            ));
        }
        ref several => {
            let names = listed(several.iter().map(|prefix| format!("{prefix}matrix.mtx")), 3);
            return Err(Error::new(format!("the folder holds several matrices: {names}"))
                .cure("move one, with its barcodes and features, to a folder of its own"));
        }
    };
    let file = |name: &str| {
        let name = format!("{prefix}{name}");
        files.get(&name).cloned().ok_or_else(|| {
            Error::new(format!("the folder has no {}", quoted(&name)))
                .cure("put it beside the matrix, or name the matrix file to read it without names")
        })
    };
    let features = file("features.tsv").or_else(|error| file("genes.tsv").map_err(|_| error));
    Ok([file("matrix.mtx")?, file("barcodes.tsv")?, features?])
}

/// The lines of the list for an axis of this length.
fn list(path: &Path, length: usize, budget: &mut Budget) -> Result<Vec<String>> {
    let content = load(path, budget.limit())?;
    let text = String::from_utf8_lossy(&content);
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
    let kept = match lines.clone().count() {
        found if found == length => {
            lines.map(|line| budget.take_text(line).map(|()| line.to_owned())).collect()
        }
        found => Err(Error::new(format!(
            "it has {}, but the matrix needs {}",
            counted(found, "line"),
            thousands(length)
        ))
        .cure("check that the three files are whole and belong together, and that this one has no header")),
    };
    kept.map_err(|error| error.at(file_name(path)))
}

fn field(line: &str, position: usize) -> Option<&str> {
    line.split('\t').nth(position).map(str::trim).filter(|field| !field.is_empty())
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
