//! One file while it is being read.

use std::path::Path;

use foldwise::LeftOut;
use foldwise::internal::Rules;

use super::cell::Spelling;
use super::limits::Budget;
use super::note::Note;
use super::options::{Axis, Form, Options};
use super::packing::Packing;

/// What the user said about a file, and what has been found out.
pub(super) struct File<'a> {
    pub path: &'a Path,
    /// What the user said, which is never second-guessed.
    pub given: Form,
    /// How a related file was read: the training file, or the data beside a sheet. It settles only what
    /// this file leaves open.
    pub usual: Form,
    pub na: Vec<String>,
    pub samples_in: Option<Axis>,
    pub is_sheet: bool,
    pub rules: Rules,
    pub budget: &'a mut Budget,
    pub format: &'static str,
    /// What was given or guessed, to be recorded.
    pub found: Form,
    pub notes: Vec<Note>,
    pub left_out: LeftOut,
}

impl<'a> File<'a> {
    pub fn new(path: &'a Path, options: &Options, budget: &'a mut Budget) -> Self {
        Self {
            path,
            given: Form::default(),
            usual: Form::default(),
            na: options.na.clone(),
            samples_in: options.samples_in,
            is_sheet: false,
            rules: options.rules,
            budget,
            format: "text",
            found: Form::default(),
            notes: Vec::new(),
            left_out: LeftOut::default(),
        }
    }

    /// The name's ending, in lower case, before that of any compression.
    pub fn extension(&self) -> String {
        crate::extension(self.path, &Packing::ENDINGS)
    }

    /// For cells that lie outside the file's delimited table.
    pub fn spelling(&self) -> Spelling {
        Spelling::new(self.given.decimal.or(self.found.decimal), &self.na, self.rules)
    }
}
