//! Finding out before any work is done whether a result could be written. Nothing is left behind.

use std::io;
use std::path::Path;

/// Whether a file or folder could be put at `path`, with any folders that lead to it.
pub(super) fn entry(path: &Path) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut missing = Vec::new();
    for (above, ancestor) in path.ancestors().enumerate() {
        match ancestor.symlink_metadata() {
            Ok(_) if above == 0 => {}
            Ok(_) => {
                // A name that is too long shows only in a folder that exists.
                missing.into_iter().try_for_each(|name| can_be_named(&ancestor.join(name)))?;
                return folder(ancestor);
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => missing.extend(ancestor.file_name()),
            Err(error) => return Err(error),
        }
    }
    // The root of the file system, or a drive that is not there.
    folder(&path)
}

fn can_be_named(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

/// Whether a file could be made in this folder. Only trying tells: its permissions say nothing of a mount.
pub(super) fn folder(path: &Path) -> io::Result<()> {
    // The error would otherwise name the trial file.
    tempfile::tempfile_in(path).map(drop).map_err(|error| error.kind().into())
}

/// Whether a device or a pipe could be written. Opening a pipe to see would wait for its reader, or end it.
#[cfg(unix)]
pub(super) fn device(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?)
}

#[cfg(not(unix))]
pub(super) fn device(_: &Path) -> io::Result<()> {
    Ok(())
}
