//! An output folder, filled beside its target and swapped into place.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foldwise::Result;

use super::file::{STAGING_PREFIX, fill, make_parent, staging};
use super::interrupt::Deferral;
use super::{CsvWriter, writable};
use crate::file_error;

/// A folder that is to be replaced, but for the files in it that are not foldwise's.
pub(crate) struct Folder<'a> {
    pub path: &'a Path,
    /// Lists the files in it that foldwise wrote, as paths from it, or says why it may not be replaced.
    /// It is asked at the last moment, since another command may be writing there too.
    pub ours: &'a dyn Fn() -> Result<Vec<String>>,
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

    /// Whether there is nothing at `path`, or an empty folder. Unfinished results in it do not count.
    pub fn is_vacant(path: &Path) -> bool {
        let is_unfinished =
            |entry: fs::DirEntry| entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX);
        path.symlink_metadata().is_err()
            || path.read_dir().is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(is_unfinished)))
    }

    /// Checks that [`Self::replace`] could write at `path`.
    pub fn check(path: &Path) -> Result<()> {
        // Moving a folder changes it too.
        let inside = if path.is_dir() { writable::folder(path) } else { Ok(()) };
        let beside = || if Self::is_pinned(path) { Ok(()) } else { writable::entry(path) };
        inside.and_then(|()| beside()).map_err(|error| file_error(path, "write", &error))
    }

    /// Puts the new content in place. A folder that [`Self::is_pinned`] must be empty.
    pub fn replace(&self, content: impl FnOnce(&Staged) -> io::Result<()>) -> Result<()> {
        let failed = |error: io::Error| file_error(self.path, "write", &error);
        let target = self.path.canonicalize().unwrap_or_else(|_| self.path.to_owned());
        let _deferral = Deferral::new();
        let is_pinned = Self::is_pinned(&target);
        let home = if is_pinned { &target } else { make_parent(&target).map_err(failed)? };
        // Dropping this removes whichever folder is left inside it: the unfinished one, or the old.
        let scratch = staging().tempdir_in(home).map_err(failed)?;
        let staged = Staged { path: scratch.path().join("new") };
        fs::create_dir(&staged.path).and_then(|()| content(&staged)).map_err(failed)?;

        let _turn = wait_for_turn(home);
        let ours = (self.ours)()?;
        let moved = if is_pinned {
            move_each(&staged.path, &target)
        } else {
            move_whole(&staged.path, &target, &ours)
        };
        // Where there are no locks, another command can still have come between.
        moved.map_err(|error| (self.ours)().err().filter(|_| !is_pinned).unwrap_or_else(|| failed(error)))
    }
}

/// Keeps other commands from putting a folder in place here, for as long as the file is open.
/// Some file systems have no locks, and a lock that is held for long is another program's.
fn wait_for_turn(folder: &Path) -> Option<File> {
    const PATIENCE: Duration = Duration::from_secs(2);
    let folder = File::open(folder).ok()?;
    let start = Instant::now();
    while matches!(folder.try_lock(), Err(TryLockError::WouldBlock)) && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(5));
    }
    Some(folder)
}

fn move_each(from: &Path, to: &Path) -> io::Result<()> {
    fs::read_dir(from)?
        .try_for_each(|entry| entry.and_then(|entry| fs::rename(entry.path(), to.join(entry.file_name()))))
}

fn move_whole(new: &Path, target: &Path, ours: &[String]) -> io::Result<()> {
    if !target.exists() {
        return fs::rename(new, target);
    }
    fs::set_permissions(new, target.metadata()?.permissions())?;
    let ours: Vec<PathBuf> = ours.iter().map(|name| target.join(name)).collect();
    link_others(target, new, &ours.iter().flat_map(|file| file.ancestors()).collect())?;
    swap(new, target)
}

/// Makes all in `from` that is not `ours` appear in `to` as well. Nothing is moved, so a kill loses nothing.
fn link_others(from: &Path, to: &Path, ours: &HashSet<&Path>) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let source = entry.path();
        let twin = to.join(entry.file_name());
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
