//! A child process with limits on its time and its output, which leaves nothing running.

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use foldwise::internal::Key;
use foldwise::internal::words::{bytes, quoted};
use foldwise::{Error, Result, message};

use crate::file_error;
use crate::write::is_interrupted;

/// A command, as messages show one.
pub(super) const EXAMPLE: &str = "python script.py {in} {out}";
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// Dropping it stops the process, and on Unix all that it started in its process group.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // These fail only if there is nothing left to stop.
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Runs a command to its end. Its errors go to a file, since a pipe that filled would hang it.
pub(super) fn run(
    words: &[OsString],
    output: &Path,
    errors: &Path,
    timeout: Duration,
    limit: usize,
) -> Result<()> {
    let mut command = Command::new(&words[0]);
    let log = File::create(errors).map_err(|error| file_error(errors, "write", &error))?;
    command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut running = Running(command.spawn().map_err(|error| {
        Error::new(format!("cannot start {}: {error}", quoted(&words[0].to_string_lossy())))
            .cure(message!("check its path, and put the interpreter first, as in {}", Key::Run.set(EXAMPLE)))
    })?);

    let start = Instant::now();
    loop {
        let status = running.0.try_wait().map_err(|error| Error::new(format!("lost the script: {error}")))?;
        let written: u64 =
            [output, errors].iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
        let (problem, cure) = match status {
            _ if written > limit as u64 => (
                format!("wrote more than the limit of {}", bytes(limit as f64)),
                message!("look for an endless loop, or raise {}", Key::MaxMemory),
            ),
            Some(status) if status.success() => return Ok(()),
            Some(status) => (
                format!("failed ({status})"),
                "have it read the CSV at {in}, write one at {out}, and exit with 0".into(),
            ),
            None if is_interrupted() => ("was interrupted".to_owned(), "run the probe again".into()),
            None if start.elapsed() > timeout => (
                format!("timed out after {} s, and was stopped", timeout.as_secs_f64()),
                message!("raise {}, or probe a smaller table", Key::Timeout),
            ),
            None => {
                std::thread::sleep((start.elapsed() / 8).min(LONGEST_PAUSE));
                continue;
            }
        };
        return Err(Error::new(format!("the script {problem}")).cure(cure));
    }
}
