//! A tall table's features as numbers in a temporary file, so that its text is parsed only once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use foldwise::internal::{self, Chunks, Pass, Totals};
use foldwise::{Error, ErrorKind, Field, Result, Table};

use crate::read::features::Feature;

/// The features, row after row. The file has no name, so the system removes it however the process ends.
#[derive(Debug)]
pub struct Spool {
    file: Mutex<File>,
    rows: usize,
    /// The features, with no row.
    pub columns: Table,
    /// The rows in a chunk. It is a number of rows and not of bytes, so that no held-out cell can move
    /// the edge of a chunk.
    pub chunk_rows: usize,
    max_memory: usize,
}

pub(super) struct Writer {
    file: File,
    rows: usize,
    /// Each feature, and if it is text, the code of each level so far.
    fields: Vec<(Field, HashMap<String, usize>)>,
    /// The memory that those levels take, here and in a chunk.
    pub level_bytes: usize,
}

fn failed(error: io::Error) -> Error {
    Error::new(format!("cannot keep the table in a temporary file: {error}"))
        .with_kind(ErrorKind::Io)
        .cure("set TMPDIR to a folder on a disk with room for 8 bytes a cell")
}

impl Writer {
    pub fn new(first: &Table) -> Result<Self> {
        let fields = first.fields().map(|field| (field.clone(), HashMap::default())).collect();
        Ok(Self { file: tempfile::tempfile().map_err(failed)?, rows: 0, fields, level_bytes: 0 })
    }

    pub fn add(&mut self, batch: &Table) -> Result<()> {
        let mut cells = internal::cells(batch)?;
        for (at, (field, (_, codes))) in
            batch.fields().zip(&mut self.fields).enumerate().filter(|(_, (field, _))| field.is_text())
        {
            for cell in cells.iter_mut().skip(at).step_by(batch.width()) {
                let Some(level) = field.level(*cell) else { continue };
                if !codes.contains_key(level) {
                    self.level_bytes += 4 * (size_of::<String>() + level.len());
                    codes.insert(level.to_owned(), codes.len());
                }
                *cell = codes[level] as f64;
            }
        }
        self.rows += batch.rows();
        self.file.write_all(bytemuck::cast_slice(&cells)).map_err(failed)
    }

    pub fn finish(self, features: &[Feature], chunk_rows: usize, max_memory: usize) -> Result<Spool> {
        let field = |((field, codes), feature): ((Field, HashMap<String, usize>), &Feature)| {
            let mut levels = vec![String::new(); codes.len()];
            codes.into_iter().for_each(|(level, code)| levels[code] = level);
            if field.is_text() { feature.field(Some(levels)) } else { field }
        };
        let columns = Table::from_rows(self.fields.into_iter().zip(features).map(field).collect(), 0, [])?;
        Ok(Spool { file: self.file.into(), rows: self.rows, columns, chunk_rows, max_memory })
    }
}

impl Spool {
    /// Each chunk in turn.
    pub fn chunks(&self) -> impl Iterator<Item = Result<Table>> {
        (0..self.rows).step_by(self.chunk_rows).map(|start| {
            let rows = self.chunk_rows.min(self.rows - start);
            let width = self.columns.width();
            let mut cells = vec![0.0; rows * width];
            let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
            file.seek(SeekFrom::Start(start as u64 * (width * size_of::<f64>()) as u64)).map_err(failed)?;
            file.read_exact(bytemuck::cast_slice_mut(&mut cells)).map_err(failed)?;
            drop(file);
            Ok(Table::from_rows(self.fields(), rows, cells)?.with_memory_limit(self.max_memory))
        })
    }
}

impl Chunks for Spool {
    fn fields(&self) -> Vec<Field> {
        self.columns.fields().cloned().collect()
    }

    fn answer(&self, pass: &Pass) -> Result<Totals> {
        pass.over(self.chunks())
    }
}
