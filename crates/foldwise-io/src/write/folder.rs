//! An output folder, filled beside its target and swapped into place.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::CsvWriter;
use super::file::{fill, make_parent, staging};
use super::interrupt::Deferral;

/// A folder that is to be replaced, but for the files in it that are not foldwise's.
pub(crate) struct Folder<'a> {
    pub path: &'a Path,
    /// The files in it that foldwise wrote, as paths from it.
    pub ours: &'a [String],
}

/// The new folder, while it is being filled.
pub(crate) struct Staged {
    path: PathBuf,
}

impl Staged {
    /// Writes a file. Its name may lead through folders.
    pub fn file(
        &self,
        name: &str,
        content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> io::Result<()> {
        let path = self.path.join(name);
        make_parent(&path)?;
        let file = File::create_new(path)?;
        fill(&file, content)?;
        file.sync_all()
    }

    pub fn csv(&self, name: &str, content: impl FnOnce(CsvWriter<'_>) -> io::Result<()>) -> io::Result<()> {
        self.file(name, |out| content(CsvWriter::new(out, b',')))
    }
}

impl Folder<'_> {
    /// Whether it cannot be swapped for another: a mount point, or a folder that the user's shell is in.
    pub fn is_pinned(path: &Path) -> bool {
        let Ok(path) = path.canonicalize() else { return false };
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let device = |path: &Path| path.metadata().map(|folder| folder.dev()).ok();
            if path.parent().is_none_or(|parent| device(parent) != device(&path)) {
                return true;
            }
        }
        std::env::current_dir().and_then(fs::canonicalize).is_ok_and(|here| here.starts_with(&path))
    }

    /// Puts the new content in place. A folder that [`Self::is_pinned`] must be empty.
    pub fn replace(&self, content: impl FnOnce(&Staged) -> io::Result<()>) -> io::Result<()> {
        let target = self.path.canonicalize().unwrap_or_else(|_| self.path.to_owned());
        let _deferral = Deferral::new();
        // Dropping this removes whichever folder is left inside it: the unfinished one, or the old.
        let is_pinned = Self::is_pinned(&target);
        let scratch = staging().tempdir_in(if is_pinned { &target } else { make_parent(&target)? })?;
        let staged = Staged { path: scratch.path().join("new") };
        fs::create_dir(&staged.path)?;
        content(&staged)?;
        if is_pinned {
            return fs::read_dir(&staged.path)?.try_for_each(|entry| {
                entry.and_then(|entry| fs::rename(entry.path(), target.join(entry.file_name())))
            });
        } else if !target.exists() {
            return fs::rename(&staged.path, &target);
        }
        fs::set_permissions(&staged.path, target.metadata()?.permissions())?;
        let ours: Vec<PathBuf> = self.ours.iter().map(|name| target.join(name)).collect();
        link_others(&target, &staged.path, &ours.iter().flat_map(|file| file.ancestors()).collect())?;
        swap(&staged.path, &target)
    }
}

/// Makes all in `from` that is not `ours` appear in `to` as well. Nothing is moved, so a kill loses nothing.
fn link_others(from: &Path, to: &Path, ours: &HashSet<&Path>) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (source, twin) = (entry.path(), to.join(entry.file_name()));
        let is_ours = ours.contains(source.as_path());
        if entry.file_type()?.is_dir() {
            link_others(&source, &twin, ours)?;
            if !is_ours {
                fs::create_dir_all(&twin)?;
                fs::set_permissions(&twin, entry.metadata()?.permissions())?;
            }
        } else if !is_ours {
            if twin.exists() {
                return Err(io::Error::other(format!(
                    "{} is not foldwise's, and is in the way",
                    source.display()
                )));
            }
            fs::create_dir_all(to)?;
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
