//! One output file, written beside its target and renamed into place.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use foldwise::internal::Key;
use foldwise::{Error, Message, Result, message};

use super::interrupt::{Deferral, Interruptible};
use super::writable;
use crate::file_error;

/// A path that may be written.
#[derive(Debug)]
pub struct Destination {
    path: PathBuf,
    force: bool,
}

impl Destination {
    /// Checks, before any work is done, that `path` can be written, and that this would lose nothing.
    pub fn check(path: &Path, force: bool, inputs: &[&Path]) -> Result<Self> {
        let refuse =
            |problem: &str, cure: Message| Err(Error::new(problem).cure(cure).at(path.display().to_string()));
        if path.as_os_str() == "-" {
            return refuse("this result cannot go to standard output", "name a file, or /dev/stdout".into());
        }
        if path.is_dir() || !ends_in_a_name(path) {
            return refuse("it is a folder", message!("give {} the name of a file", Key::Out));
        }
        if let Ok(existing) = path.canonicalize()
            && inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing))
        {
            return refuse("it is an input of this command", message!("give {} another name", Key::Out));
        }
        let destination = Self { path: path.to_owned(), force };
        let can_write = if destination.is_device() {
            writable::device(path)
        } else if !force && path.symlink_metadata().is_ok() {
            return Err(destination.taken());
        } else {
            writable::entry(path)
        };
        can_write.map(|()| destination).map_err(|error| file_error(path, "write", &error))
    }

    /// A device or a pipe cannot be renamed over, and has no old content to lose.
    fn is_device(&self) -> bool {
        self.path.exists() && !self.path.is_file()
    }

    fn taken(&self) -> Error {
        Error::new("it already exists")
            .cure(message!("give {} another name, or replace it with {}", Key::Out, Key::Force))
            .at(self.path.display().to_string())
    }

    /// Whether both name one file, however they spell its folder.
    pub fn is_same(&self, other: &Self) -> bool {
        let resolved = |path: &Path| {
            let beside = || {
                Ok::<_, io::Error>(parent(path).canonicalize()?.join(path.file_name().unwrap_or_default()))
            };
            path.canonicalize().or_else(|_| beside()).or_else(|_| std::path::absolute(path)).ok()
        };
        resolved(&self.path) == resolved(&other.path)
    }

    /// The name's ending, in lower case, before any `.gz`.
    pub fn extension(&self) -> String {
        crate::extension(&self.path, &[".gz"])
    }

    /// Writes the file, compressed if its name ends in `.gz`.
    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let compressed = |out: &mut dyn Write| {
            if self.path.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("gz")) {
                return content(out);
            }
            let mut encoder = GzEncoder::new(out, Compression::default());
            content(&mut encoder)?;
            encoder.finish().map(drop)
        };
        self.replace(compressed).map_err(|error| match error.kind() {
            // Another command got there first.
            io::ErrorKind::AlreadyExists if !self.force && self.path.is_file() => self.taken(),
            _ => file_error(&self.path, "write", &error),
        })
    }

    fn replace(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        if self.is_device() {
            return fill(&File::create(&self.path)?, |out| content(out));
        }
        let target = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let _deferral = Deferral::new();
        let staged = staging().make_in(make_parent(&target)?, |path| File::create_new(path))?;
        if let Ok(old) = target.metadata() {
            staged.as_file().set_permissions(old.permissions())?;
        }
        fill(staged.as_file(), |out| content(out))?;
        staged.as_file().sync_all()?;
        if self.force {
            staged.persist(&target)?
        } else {
            staged.persist_noclobber(&target)?
        };
        Ok(())
    }
}

/// Unlike `results/` and `results/.`, which can only be folders.
fn ends_in_a_name(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes()))
}

/// How the name of an unfinished result starts.
pub(super) const STAGING_PREFIX: &str = ".foldwise-";

pub(super) fn staging() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(STAGING_PREFIX);
    builder
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The folder that `path` lies in, made if need be.
pub(super) fn make_parent(path: &Path) -> io::Result<&Path> {
    fs::create_dir_all(parent(path)).map(|()| parent(path))
}

pub(super) fn fill(
    file: &File,
    content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::new(Interruptible(file));
    content(&mut out)?;
    out.flush()
}
