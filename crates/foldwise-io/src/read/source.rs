//! From a path to bytes: decompressed, and within the memory limit.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use foldwise::internal::Key;
use foldwise::internal::words;
use foldwise::{Error, ErrorKind, Result, message};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::packing::Packing;
use super::pages;
use crate::file_error;

/// An archive may unpack to this many times its size, or to `TRUSTED_BYTES`, before it is measured.
const TRUSTED_RATIO: usize = 20;
const TRUSTED_BYTES: usize = 64 << 20;
/// A file larger than this is read in pieces of this size, in parallel.
const PIECE: usize = 4 << 20;

/// The file that a table came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// Its name, without the folder.
    pub name: String,
    /// Its size as stored.
    pub bytes: usize,
    /// The BLAKE3 hash of its bytes as stored, which `b3sum` also gives. For a 10x folder, they are
    /// those of the matrix, the barcodes and the features in turn.
    pub blake3: String,
}

impl Source {
    pub(crate) fn new(path: &Path, parts: &[impl AsRef<[u8]>]) -> Self {
        let mut hasher = blake3::Hasher::new();
        parts.iter().for_each(|part| _ = hasher.update_rayon(part.as_ref()));
        Self::hashed(path, &hasher)
    }

    /// Without holding it in memory.
    pub(crate) fn of_long_file(path: &Path) -> Result<Self> {
        let mut hasher = blake3::Hasher::new();
        let read = File::open(path).and_then(|file| hasher.update_reader(file).map(drop));
        read.map(|()| Self::hashed(path, &hasher)).map_err(|error| file_error(path, "read", &error))
    }

    fn hashed(path: &Path, hasher: &blake3::Hasher) -> Self {
        let name = path.file_name().filter(|_| !is_standard_input(path));
        Self {
            name: name.map_or_else(|| shown(path), |name| name.to_string_lossy().into_owned()),
            bytes: hasher.count() as usize,
            blake3: hasher.finalize().to_string(),
        }
    }

    pub(crate) fn of_file(path: &Path, limit: usize) -> Result<Self> {
        Ok(Self::new(path, &[stored(path, limit)?]))
    }

    pub(super) fn of_folder(folder: &Path, files: &[PathBuf], limit: usize) -> Result<Self> {
        Ok(Self::new(folder, &files.iter().map(|file| stored(file, limit)).collect::<Result<Vec<_>>>()?))
    }
}

pub(super) fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether a path can be read only once: standard input, or a pipe.
pub(super) fn is_stream(path: &Path) -> bool {
    is_standard_input(path)
        || path.starts_with("/dev/fd")
        || path == "/dev/stdin"
        || !(path.is_file() || path.is_dir())
}

/// The one spelling of a path, if it exists.
pub(super) fn full_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A path as messages name it.
pub fn shown(path: &Path) -> String {
    if is_standard_input(path) { "standard input".to_owned() } else { path.display().to_string() }
}

/// A file's content, decompressed.
pub(crate) fn load(path: &Path, limit: usize) -> Result<Vec<u8>> {
    decompress(stored(path, limit)?, limit).map(Vec::from).map_err(|error| error.at(shown(path)))
}

/// A table's file, and what `decode` makes of its content. Decoding has stretches that only one
/// thread can do, so the file is hashed meanwhile. A stream may have been `read` already.
pub(super) fn load_table<T: Send>(
    path: &Path,
    read: Option<Bytes>,
    limit: usize,
    decode: impl FnOnce(Bytes) -> Result<T> + Send,
) -> Result<(Source, T)> {
    let stored = read.map_or_else(|| stored(path, limit), Ok)?;
    let (decoded, source) =
        rayon::join(|| decompress(stored.clone(), limit).and_then(decode), || Source::new(path, &[&stored]));
    Ok((source, decoded.map_err(|error| error.at(shown(path)))?))
}

fn stored(path: &Path, limit: usize) -> Result<Bytes> {
    let read = || {
        if is_standard_input(path) {
            return read_within(io::stdin().lock(), 0, limit);
        }
        let file = File::open(path)?;
        match file.metadata()?.len() {
            size if size > PIECE as u64 && size <= limit as u64 => {
                read_in_pieces(path, size as usize).map(Some)
            }
            size => read_within(&file, size, limit),
        }
    };
    let content = read().map_err(|error| file_error(path, "read", &error))?;
    content.ok_or_else(|| too_large(limit).at(shown(path)))
}

/// All of a stream that has been opened.
pub(super) fn rest_of(path: &Path, stream: impl Read, limit: usize) -> Result<Bytes> {
    let content = read_within(stream, 0, limit).map_err(|error| file_error(path, "read", &error))?;
    content.ok_or_else(|| too_large(limit).at(shown(path)))
}

fn read_in_pieces(path: &Path, size: usize) -> io::Result<Bytes> {
    let mut content = pages::bytes(size)?;
    content.par_chunks_mut(PIECE).enumerate().try_for_each(|(piece, out)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((piece * PIECE) as u64))?;
        file.read_exact(out)
    })?;
    Ok(Bytes::from_owner(content))
}

/// All that `reader` holds, which is expected to be `size` bytes, or `None` if that is past `limit`.
fn read_within(reader: impl Read, size: u64, limit: usize) -> io::Result<Option<Bytes>> {
    if size > limit as u64 {
        return Ok(None);
    }
    let mut content = Vec::new();
    content.try_reserve_exact(size as usize + 1)?;
    reader.take((limit as u64).saturating_add(1)).read_to_end(&mut content)?;
    Ok((content.len() <= limit).then(|| content.into()))
}

fn too_large(limit: usize) -> Error {
    Error::new(format!("its content is past the memory limit of {}", words::bytes(limit as f64)))
        .cure(message!("raise {}, or use a smaller table", Key::MaxMemory))
        .with_kind(ErrorKind::OutOfMemory)
}

fn decompress(stored: Bytes, limit: usize) -> Result<Bytes> {
    let archive = &stored[..];
    let Some(packing) = Packing::of(archive) else { return Ok(stored) };
    let kind = packing.name();
    let content = unpack(|| packing.unpacked(archive), archive.len(), limit);
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::OutOfMemory => Error::new("its content is past the memory that the system can spare")
            .cure("free some memory, or use a smaller table"),
        _ => Error::new(format!("the {kind} data is cut short or damaged ({error})"))
            .cure("download or copy the file again"),
    };
    content.map_err(explain)?.ok_or_else(|| too_large(limit))
}

/// An archive's content, unless it is past `limit`. One that swells beyond the usual is unpacked
/// into nothing first, so that its size is known before its memory is taken.
fn unpack<R: Read>(
    open: impl Fn() -> io::Result<R>,
    packed: usize,
    limit: usize,
) -> io::Result<Option<Bytes>> {
    let trusted = packed.saturating_mul(TRUSTED_RATIO).max(TRUSTED_BYTES).min(limit / 4);
    let mut reader = open()?;
    if let Some(content) = read_within(&mut reader, 0, trusted)? {
        return Ok(Some(content));
    }
    let rest = io::copy(&mut reader.take((limit - trusted) as u64), &mut io::sink())?;
    read_within(open()?, trusted as u64 + 1 + rest, limit)
}
