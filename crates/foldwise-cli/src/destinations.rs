//! Where `predict` and `transform` write their table, and its shift report.

use std::io::{self, Write};
use std::path::Path;

use foldwise::{Error, Result, Shift};
use foldwise_io::write::{Destination, Output, OutputWriter};

use crate::console;

pub struct Destinations {
    /// `None` for standard output.
    pub table: Option<Destination>,
    pub shift: Option<Destination>,
}

impl Destinations {
    /// Checks them before any work is done.
    pub fn check(out: Option<&Path>, shift: Option<&Path>, force: bool, inputs: &[&Path]) -> Result<Self> {
        let check = |path: Option<&Path>, option: &str| {
            let destination = path.map(|path| Destination::check(path, force, inputs)).transpose()?;
            destination.iter().try_for_each(Output::check).map_err(|error| error.at(option))?;
            Ok::<_, Error>(destination)
        };
        match (check(out.filter(|out| out.as_os_str() != "-"), "--out")?, check(shift, "--shift")?) {
            (Some(table), Some(shift)) if table.is_same(&shift) => {
                Err(Error::new("--shift and --out name one file").cure("give each its own"))
            }
            (table, shift) => Ok(Self { table, shift }),
        }
    }

    pub fn write(&self, output: Output<'_>) -> Result<()> {
        self.write_each([Ok(output)].into_iter(), |writer, &output| writer.add(output))
    }

    /// Writes each part in turn. If one fails, a file is left as it was.
    pub fn write_each<T>(
        &self,
        parts: impl Iterator<Item = Result<T>>,
        add: impl Fn(&mut OutputWriter<'_>, &T) -> io::Result<()>,
    ) -> Result<()> {
        let (mut parts, mut failure) = (parts.peekable(), None);
        if let Some(Err(error)) = parts.peek() {
            return Err(error.clone());
        }
        let content = |out: &mut dyn Write| {
            let mut writer = OutputWriter::new(out, self.table.as_ref());
            for part in parts {
                add(&mut writer, &part.map_err(|error| io::Error::other(failure.insert(error).clone()))?)?;
            }
            writer.finish()
        };
        let written = match &self.table {
            Some(file) => file.write(content),
            None => console::emit(content),
        };
        failure.map_or(written, Err)
    }

    pub fn write_shift(&self, shift: Option<&Shift>) -> Result<()> {
        let Some(file) = &self.shift else { return Ok(()) };
        let error = || {
            Error::new("there are no training ranges to compare with")
                .cure("fit without --no-checks, and leave out --inverse")
        };
        Output::Shift(shift.ok_or_else(error)?).save(file)
    }
}
