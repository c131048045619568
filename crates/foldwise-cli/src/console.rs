//! Standard output for results, and standard error for everything else.

use std::io::{self, BufWriter, IsTerminal, Write};

use foldwise::{Error, ErrorKind, Result};
use foldwise_study::Report;
use foldwise_study::internal::ReportExt;

/// Writes notes, warnings or an error, in colour only on a terminal.
pub fn say(text: &str) {
    // There is nowhere left to report a failure to print.
    _ = anstream::stderr().write_all(text.as_bytes());
}

/// Writes a screen, in colour only on a terminal.
pub fn show(text: &str) -> Result<()> {
    finish(anstream::stdout().write_all(text.as_bytes()))
}

/// Writes CSV or JSON: byte for byte, except that a terminal gets no control codes.
pub fn emit(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let stdout = io::stdout().lock();
    let stream: Box<dyn Write> =
        if stdout.is_terminal() { Box::new(anstream::StripStream::new(stdout)) } else { Box::new(stdout) };
    let mut out = BufWriter::new(stream);
    finish(content(&mut out).and_then(|()| out.flush()))
}

/// Writes a result, as its screen or as JSON.
pub fn present(report: &Report, json: bool) -> Result<()> {
    if !json {
        return show(report.styled());
    }
    let json = report.json()?;
    emit(|out| writeln!(out, "{json}"))
}

/// A closed pipe means that the reader has had enough.
fn finish(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {error}"))
                .with_kind(ErrorKind::Io)
                .cure("check where it is sent, and the disk"))
        }
        _ => Ok(()),
    }
}
