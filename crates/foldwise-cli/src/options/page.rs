//! The option that writes a result's page.

use std::path::{Path, PathBuf};

use clap::Args;
use foldwise::{Error, Result};
use foldwise_io::write::Destination;
use foldwise_study::Report;

#[derive(Debug, Args)]
pub struct PageOption {
    /// Also write the result as a self-contained page
    #[arg(long, value_name = "PAGE.html", help_heading = "Run")]
    pub report: Option<PathBuf>,
}

/// Where a page is to go, if anywhere.
pub struct Page(pub Option<Destination>);

impl PageOption {
    /// Checks the path before any work is done.
    pub fn check(&self, force: bool, inputs: &[&Path]) -> Result<Page> {
        let check = |path: &PathBuf| match Destination::check(path, force, inputs)? {
            page if ["html", "htm"].contains(&page.extension().as_str()) => Ok(page),
            _ => Err(Error::new("--report writes a page")
                .cure("end the name in .html")
                .at(path.display().to_string())),
        };
        self.report.as_ref().map(check).transpose().map(Page)
    }
}

impl Page {
    pub fn write(&self, report: &Report) -> Result<()> {
        let Some(destination) = &self.0 else { return Ok(()) };
        report.page()?.map_or(Ok(()), |page| destination.write(|out| out.write_all(page.as_bytes())))
    }
}
