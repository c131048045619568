//! An output folder, filled beside its target and swapped into place.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::file::{fill, make_parent, staging};

/// A folder that is to be replaced, but for the files in it that are not foldwise's.
pub(crate) struct Folder<'a> {
    pub path: &'a Path,
    /// The files in it that foldwise wrote.
    pub ours: &'a [String],
}

/// The new folder, while it is being filled.
pub(crate) struct Staged {
    path: PathBuf,
}

impl Staged {
    pub fn file(&self, name: &str, content: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        let file = File::create_new(self.path.join(name))?;
        content(&file)?;
        file.sync_all()
    }

    pub fn text(&self, name: &str, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        self.file(name, |file| fill(file, content))
    }
}

impl Folder<'_> {
    pub fn replace(&self, content: impl FnOnce(&Staged) -> io::Result<()>) -> io::Result<()> {
        let target = self.path.canonicalize().unwrap_or_else(|_| self.path.to_owned());
        // Dropping this removes whichever folder is left inside it: the unfinished one, or the old.
        let scratch = staging().tempdir_in(make_parent(&target)?)?;
        let staged = Staged { path: scratch.path().join("new") };
        fs::create_dir(&staged.path)?;
        content(&staged)?;
        if !target.exists() {
            return fs::rename(&staged.path, &target);
        }
        fs::set_permissions(&staged.path, target.metadata()?.permissions())?;
        link_entries(&target, &staged.path, &|name| self.ours.iter().all(|ours| name != OsStr::new(ours)))?;
        swap(&staged.path, &target)
    }
}

/// Makes the wanted entries of `from` appear in `to` as well. Nothing is moved, so a kill loses nothing.
fn link_entries(from: &Path, to: &Path, is_wanted: &dyn Fn(&OsStr) -> bool) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (source, twin) = (entry.path(), to.join(entry.file_name()));
        if !is_wanted(&entry.file_name()) {
            continue;
        } else if twin.exists() {
            return Err(io::Error::other(format!(
                "{} is not foldwise's, and is in the way",
                source.display()
            )));
        } else if entry.file_type()?.is_dir() {
            fs::create_dir(&twin)?;
            link_entries(&source, &twin, &|_| true)?;
            fs::set_permissions(&twin, entry.metadata()?.permissions())?;
        } else {
            fs::hard_link(&source, &twin).or_else(|_| fs::copy(&source, &twin).map(drop))?;
        }
    }
    Ok(())
}

/// Puts `new` at `target`, and the old `target` beside or at `new`: in one step where the system can.
fn swap(new: &Path, target: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    let old = new.with_file_name("old");
    fs::rename(target, &old)?;
    fs::rename(new, target).inspect_err(|_| _ = fs::rename(&old, target))
}
