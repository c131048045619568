//! From a path to the cells that it holds, in whichever format.

use std::path::Path;

use bytes::Bytes;
use foldwise::internal::Key;
use foldwise::internal::words::quoted;
use foldwise::{Error, Result};

use super::binary::{self, Decoded, Matrix, Request};
use super::cell::Spelling;
use super::grid::{Block, Columns, Grid, unnamed};
use super::layout::Samples;
use super::limits::Budget;
use super::note::{Note, NoteKind};
use super::source::{self, Source};
use super::{Axis, Delimiter, Form, Options, omics, packing, text};

/// What a file holds.
pub(super) enum Content {
    /// Named columns. The samples may run either way.
    Table(Box<dyn Grid>),
    /// Cells with no ids along either axis.
    Unnamed(Box<dyn Grid>),
    /// Samples that the format itself lays out.
    Samples(Samples),
}

/// One file while it is being read: what is known of it, and what has been found out.
pub(super) struct File<'a> {
    pub path: &'a Path,
    /// What the user said, which is never second-guessed.
    pub given: Form,
    /// How a kindred file was read. It settles only what this file leaves open.
    pub usual: Form,
    pub na: Vec<String>,
    pub samples_in: Option<Axis>,
    pub is_sheet: bool,
    pub budget: &'a mut Budget,
    pub format: &'static str,
    pub found: Form,
    pub notes: Vec<Note>,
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
            budget,
            format: "text",
            found: Form::default(),
            notes: Vec::new(),
        }
    }

    /// The name's ending, in lower case, before that of any compression.
    pub fn extension(&self) -> String {
        packing::extension(&self.path.to_string_lossy())
    }

    /// For cells that lie outside the file's delimited table.
    pub fn spelling(&self) -> Spelling {
        Spelling::new(self.given.decimal.or(self.found.decimal), &self.na)
    }

    /// `stored` is as for [`source::load_table`].
    pub fn open(&mut self, stored: Option<Bytes>) -> Result<(Source, Content)> {
        let (path, limit) = (self.path, self.budget.limit());
        let in_file = |error: Error| error.at(source::shown(path));
        if path.is_dir() && !source::is_standard_input(path) {
            let mut notes = Vec::new();
            let (matrix, files) =
                binary::decode_folder(path, &self.request(), &mut notes).map_err(in_file)?;
            (self.format, self.notes) = ("10x", notes);
            return Ok((Source::of_folder(path, &files, limit)?, self.matrix(matrix).map_err(in_file)?));
        }
        source::load_table(path, stored, limit, |content| self.decode(content))
    }

    fn request(&self) -> Request<'_> {
        let (sheet, layer) = (self.given.sheet.as_deref(), self.given.layer.as_deref());
        Request { sheet, layer, max_memory: self.budget.limit() }
    }

    fn decode(&mut self, content: Bytes) -> Result<Content> {
        let (name, mut notes) = (self.path.to_string_lossy(), Vec::new());
        let format = binary::recognise(&content, &name)?;
        // Another layer has the same names and other values, so a model must get the one that it knows.
        if let (Some(binary::Format::Hdf5), None, Some(layer)) =
            (format, &self.given.layer, &self.usual.layer)
        {
            notes.push(Note::guess(
                NoteKind::Layer,
                format!("read the layer {}, as in training", quoted(layer)),
                Key::Layer,
            ));
            self.given.layer = Some(layer.clone());
        }
        let decoded = binary::decode(&content, &name, &self.request(), &mut notes)?;
        self.format = format.map_or("text", binary::Format::name);
        self.found =
            Form { sheet: self.given.sheet.clone(), layer: self.given.layer.clone(), ..Form::default() };
        self.notes = notes;
        match decoded {
            None => omics::read(text::encoding::decode(content, self)?, self),
            Some(Decoded::Csv(csv)) => {
                self.given.delimiter = Some(Delimiter(b','));
                let table = text::table(csv.into(), self)?.trusting_points();
                self.found.delimiter = None;
                omics::by_header(Box::new(table), self)
            }
            Some(Decoded::Columns(columns)) => {
                let table = Columns::typed(columns, self.spelling());
                self.hold(table.rows(), table.width())?;
                omics::by_header(Box::new(table), self)
            }
            Some(Decoded::Matrix(matrix)) => self.matrix(matrix),
        }
    }

    fn matrix(&mut self, matrix: Matrix) -> Result<Content> {
        let Matrix { rows, columns, values, row_names, column_names, is_oriented, sheet } = matrix;
        self.hold(rows, columns)?;
        let names = column_names.unwrap_or_else(|| (0..columns).map(unnamed).collect());
        let block = Box::new(Block { names, rows, values, spelling: self.spelling() });
        if !is_oriented {
            return Ok(Content::Unnamed(block));
        }
        let samples = row_names.into_iter().fold(Samples::in_rows(block), Samples::with_ids);
        Ok(Content::Samples(samples.with_fields(Box::new(Columns::typed(sheet, self.spelling())))))
    }

    /// Counts decoded cells against the limit, since they stay in memory while the table is made.
    fn hold(&mut self, rows: usize, columns: usize) -> Result<()> {
        if rows == 0 || columns == 0 {
            let lacking = if rows == 0 { "rows" } else { "columns" };
            return Err(Error::new(format!("it has no {lacking}")).cure("check the step that wrote it"));
        }
        self.budget.take_table(rows, columns)
    }
}
