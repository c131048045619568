//! Files for foldwise: tables in, and results, saved models, exports and run folders out.
//!
//! This crate serves the `foldwise` command, and its API is not promised to other callers.

pub mod export;
mod guard;
pub mod model;
pub mod parameters;
pub mod probe;
pub mod read;
pub mod run;
pub mod splits;
pub mod write;

use std::path::Path;

use foldwise::{Error, ErrorKind};

/// An error from the operating system, with the file that it is about and a likely cure.
fn file_error(path: &Path, doing: &str, error: &std::io::Error) -> Error {
    use std::io::ErrorKind::*;
    let (problem, cure) = match error.kind() {
        NotFound => {
            ("there is no such file or folder".to_owned(), "check the path and the working directory")
        }
        PermissionDenied => {
            ("permission was denied".to_owned(), "check its permissions, or choose another path")
        }
        IsADirectory => ("it is a folder".to_owned(), "name a file"),
        NotADirectory => ("part of its path is a file, and not a folder".to_owned(), "choose another path"),
        ReadOnlyFilesystem => ("its file system is read-only".to_owned(), "choose another path"),
        StorageFull => ("the disk is full".to_owned(), "free some space; any earlier result is untouched"),
        _ => (error.to_string(), "check the path and the disk"),
    };
    Error::new(format!("cannot {doing} it: {problem}"))
        .with_kind(ErrorKind::Io)
        .cure(cure)
        .at(path.display().to_string())
}

/// A name's ending, in lower case, before any of the `compressed` ones.
fn extension(path: &Path, compressed: &[&str]) -> String {
    let name = path.to_string_lossy().to_lowercase();
    let name = compressed.iter().fold(name.as_str(), |name, ending| name.trim_end_matches(ending));
    Path::new(name).extension().unwrap_or_default().to_string_lossy().into_owned()
}
