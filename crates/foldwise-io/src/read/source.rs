//! From a path to text: decompressed, decoded and within the memory limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use foldwise::words::bytes;
use foldwise::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::file_error;

/// The file that a table came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// Its name, without the folder.
    pub name: String,
    /// Its size as stored.
    pub bytes: usize,
    /// The BLAKE3 hash of its bytes as stored, which `b3sum` also gives.
    pub blake3: String,
}

/// A table's file, and its text.
pub(super) fn load_text(path: &Path, limit: usize) -> Result<(Source, String)> {
    let stored = stored(path, limit)?;
    let source = Source {
        name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        bytes: stored.len(),
        blake3: blake3::hash(&stored).to_string(),
    };
    let text =
        decompress(stored, limit).and_then(decode).map_err(|error| error.at(path.display().to_string()))?;
    Ok((source, text))
}

/// A file's content, decompressed.
pub(crate) fn load(path: &Path, limit: usize) -> Result<Vec<u8>> {
    decompress(stored(path, limit)?, limit).map_err(|error| error.at(path.display().to_string()))
}

fn stored(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(path)?;
        read_within(&file, file.metadata()?.len(), limit)
    };
    let content = read().map_err(|error| file_error(path, "read", &error))?;
    content.ok_or_else(|| too_large(limit).at(path.display().to_string()))
}

/// All that `reader` holds, which is expected to be `size` bytes, or `None` if that is past `limit`.
fn read_within(reader: impl Read, size: u64, limit: usize) -> std::io::Result<Option<Vec<u8>>> {
    if size > limit as u64 {
        return Ok(None);
    }
    let mut content = Vec::with_capacity(size as usize + 1);
    reader.take((limit as u64).saturating_add(1)).read_to_end(&mut content)?;
    Ok((content.len() <= limit).then_some(content))
}

fn too_large(limit: usize) -> Error {
    Error::new(format!("its content is past the memory limit of {}", bytes(limit as f64)))
        .cure("raise --max-memory, or use a smaller table")
}

fn decompress(stored: Vec<u8>, limit: usize) -> Result<Vec<u8>> {
    if !stored.starts_with(&[0x1f, 0x8b]) {
        return Ok(stored);
    }
    let damaged = |error| {
        Error::new(format!("the gzip data is cut short or damaged ({error})"))
            .cure("download or copy the file again")
    };
    read_within(MultiGzDecoder::new(stored.as_slice()), 0, limit)
        .map_err(damaged)?
        .ok_or_else(|| too_large(limit))
}

fn decode(content: Vec<u8>) -> Result<String> {
    let not_text = |content: &[u8], at: usize| {
        let line = 1 + memchr::memchr_iter(b'\n', &content[..at]).count();
        Error::new(format!("line {line}: this is not UTF-8 text"))
            .cure("save the table as CSV or TSV, in UTF-8")
    };
    match memchr::memchr(0, &content) {
        Some(at) => Err(not_text(&content, at)),
        None => String::from_utf8(content)
            .map_err(|error| not_text(error.as_bytes(), error.utf8_error().valid_up_to())),
    }
}
