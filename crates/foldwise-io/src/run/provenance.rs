//! `provenance.json`: what made a run, and hashes of what it saw.

use std::path::Path;

use foldwise::internal::FORMAT;
use foldwise::{Error, Fold, Outcome, Result, Table};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::files::{PROVENANCE, SUMMARY};
use crate::read::{Data, Source, Spool};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Provenance {
    pub format: u64,
    version: String,
    pub input: Source,
    pub samples: Option<Source>,
    /// The files of the blocks, and then any file whose features it kept to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Source>,
    /// The copy of the table in the folder, which then is the input that study.toml names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<Source>,
    /// What foldwise wrote in the folder, and so may replace.
    pub files: Vec<String>,
    pub folds: Vec<FoldHash>,
    /// The type that the classes had in Python, such as `int`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_type: Option<String>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct FoldHash {
    pub repeat: usize,
    pub fold: String,
    pub training_rows: usize,
    /// Of the training rows' own hashes, in the table's order.
    training_blake3: String,
}

impl Provenance {
    pub fn new<T: Sync>(
        table: &Table,
        outcome: Option<&Outcome>,
        folds: &[Fold<T>],
        data: &Data,
        files: Vec<String>,
        copy: Option<Source>,
    ) -> Result<Self> {
        let folds = match &data.spool {
            Some(spool) => spooled_hashes(spool, data, folds)?,
            None => training_hashes(table, outcome, folds, |fold| (fold.repeat, &fold.name, fold.training())),
        };
        Ok(Self {
            format: FORMAT,
            version: foldwise::VERSION.to_owned(),
            // A table in memory has no file of its own.
            input: copy.clone().filter(|_| data.path.is_none()).unwrap_or_else(|| data.source.clone()),
            samples: data.sheet.clone(),
            others: data.others.clone(),
            copy,
            files,
            folds,
            label_type: None,
        })
    }

    /// That of a cross-validation, as opposed to prepared tables.
    pub fn of_scored(folder: &Path) -> Result<Self> {
        let unscored = || {
            Error::new("it holds prepared tables, and no scores")
                .cure("name the folder in which a cross-validation was saved")
        };
        let has_scores = |provenance: &Self| provenance.files.iter().any(|file| file == SUMMARY);
        let provenance = Self::read(folder)
            .and_then(|provenance| Some(provenance).filter(has_scores).ok_or_else(unscored));
        provenance.map_err(|error| error.at(folder.display().to_string()))
    }

    /// Reads the provenance of the run in `folder`.
    pub fn read(folder: &Path) -> Result<Self> {
        let json = std::fs::read(folder.join(PROVENANCE)).ok();
        let value = json.and_then(|json| serde_json::from_slice::<serde_json::Value>(&json).ok());
        if let Some(format) =
            value.as_ref().and_then(|value| value["format"].as_u64()).filter(|&format| format > FORMAT)
        {
            return Err(Error::new(format!(
                "the run has format {format}, but this version reads up to {FORMAT}"
            ))
            .cure("upgrade foldwise"));
        }
        value.and_then(|value| serde_json::from_value(value).ok()).ok_or_else(|| {
            Error::new(format!("this is not a run folder: its {PROVENANCE} is missing or damaged"))
                .cure("name the folder in which a cross-validation was saved")
        })
    }
}

/// The hash of each fold, whose repeat, name and training rows `describe` gives.
pub(super) fn training_hashes<F: Sync>(
    table: &Table,
    outcome: Option<&Outcome>,
    folds: &[F],
    describe: impl Fn(&F) -> (usize, &str, Vec<usize>) + Sync,
) -> Vec<FoldHash> {
    let rows: Vec<[u8; 32]> =
        (0..table.rows()).into_par_iter().map(|row| hash_row(table, outcome, row, table, row)).collect();
    let hash = |fold: &F| {
        let (repeat, name, training) = describe(fold);
        let training: Vec<[u8; 32]> = training.into_iter().map(|row| rows[row]).collect();
        let training_blake3 = blake3::hash(training.as_flattened()).to_string();
        FoldHash { repeat, fold: name.to_owned(), training_rows: training.len(), training_blake3 }
    };
    folds.par_iter().map(hash).collect()
}

/// The same hashes, of a table in chunks.
fn spooled_hashes<T: Sync>(spool: &Spool, data: &Data, folds: &[Fold<T>]) -> Result<Vec<FoldHash>> {
    let outcome = data.target.as_ref().map(|(_, outcome)| outcome);
    let mut hashers = vec![blake3::Hasher::new(); folds.len()];
    let mut start = 0;
    let mut taking_part = 0;
    for chunk in spool.chunks() {
        let chunk = chunk?;
        let rows = (0..chunk.rows())
            .into_par_iter()
            .filter(|row| outcome.is_none_or(|outcome| !outcome.values()[start + row].is_nan()));
        let hashes: Vec<_> =
            rows.map(|row| hash_row(&data.table, outcome, start + row, &chunk, row)).collect();
        hashers.par_iter_mut().zip(folds).for_each(|(hasher, fold)| {
            let training = hashes.iter().zip(taking_part..).filter(|&(_, row)| fold.trains_on(row));
            hasher.update(&training.flat_map(|(hash, _)| *hash).collect::<Vec<u8>>());
        });
        start += chunk.rows();
        taking_part += hashes.len();
    }
    let hash = |(fold, hasher): (&Fold<T>, blake3::Hasher)| FoldHash {
        repeat: fold.repeat,
        fold: fold.name.clone(),
        training_rows: hasher.count() as usize / blake3::OUT_LEN,
        training_blake3: hasher.finalize().to_string(),
    };
    Ok(folds.iter().zip(hashers).map(hash).collect())
}

/// Hashes a row's id, outcome, any event as one byte, any weight, and features.
/// A number is its 8 little-endian bytes, and text is its length in 8 such bytes, then its UTF-8.
/// Codes never enter, since they depend on other rows. The row is at `position` in `features`, which may be a chunk.
fn hash_row(
    ids: &Table,
    outcome: Option<&Outcome>,
    row: usize,
    features: &Table,
    position: usize,
) -> [u8; 32] {
    fn add(bytes: &mut Vec<u8>, cell: f64, text: Option<&str>) {
        match text {
            Some(text) => bytes.extend((text.len() as u64).to_le_bytes().iter().chain(text.as_bytes())),
            None => bytes.extend(if cell.is_nan() { [0xff; 8] } else { cell.to_le_bytes() }),
        }
    }
    let mut bytes = Vec::with_capacity(8 * features.width() + 64);
    add(&mut bytes, 0.0, Some(&ids.id(row)));
    if let Some(outcome) = outcome {
        let truth = outcome.values()[row];
        add(&mut bytes, truth, outcome.classes().map(|classes| classes.names()[truth as usize].as_str()));
        bytes.extend(outcome.events().map(|events| u8::from(events[row])));
        bytes.extend(outcome.weights().into_iter().flat_map(|weights| weights[row].to_le_bytes()));
    }
    features
        .fields()
        .zip(features.row(position))
        .for_each(|(field, cell)| add(&mut bytes, cell, field.level(cell)));
    blake3::hash(&bytes).into()
}
