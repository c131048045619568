//! R's vectors and matrices on their way in. The engine keeps its cells row after row, so they are copied once.

use std::collections::HashMap;
use std::sync::Arc;

use extendr_api::prelude::{
    AsStrIter, Attributes, Conversions, ExternalPtr, Length, List, Robj, extendr, extendr_module,
};
use foldwise::internal::words::counted;
use foldwise::{Column, Error, ErrorKind, Result};
use foldwise_io::read::{Lent, Memory};
use foldwise_study::internal::default_memory;
use rayon::prelude::*;

use crate::events::outcome;
use crate::job::on_threads;

/// The rows that are filled together, so that each column is read a cache line at a time.
const BLOCK: usize = 16;
/// Smaller tables are not worth asking the system how much memory is free.
const SMALL: usize = 1 << 24;

/// The cells of a vector of doubles, of integers, or of a factor.
#[derive(Clone, Copy)]
enum Cells<'a> {
    Doubles(&'a [f64]),
    Integers(&'a [i32]),
    /// R counts these from 1.
    Codes(&'a [i32]),
}

impl<'a> Cells<'a> {
    fn of(vector: &'a Robj) -> Self {
        if vector.is_empty() {
            return Self::Doubles(&[]);
        }
        match vector.as_integer_slice() {
            Some(codes) if vector.inherits("factor") => Self::Codes(codes),
            Some(integers) => Self::Integers(integers),
            None => Self::Doubles(vector.as_real_slice().expect("R gives numbers or a factor")),
        }
    }

    /// R's `NA` is a NaN with a payload, which the engine's readers would take for something else.
    #[inline]
    fn get(self, at: usize) -> f64 {
        match self {
            Self::Doubles(cells) if !cells[at].is_nan() => cells[at],
            Self::Integers(cells) if cells[at] != i32::MIN => f64::from(cells[at]),
            Self::Codes(cells) if cells[at] != i32::MIN => f64::from(cells[at]) - 1.0,
            _ => f64::NAN,
        }
    }
}

/// Some adjacent columns of the table.
struct Piece<'a> {
    cells: Cells<'a>,
    width: usize,
    /// Whether R holds it with a column for each sample.
    is_transposed: bool,
    /// Of a sparse matrix, each cell's row, and where each column starts.
    sparse: Option<(&'a [i32], &'a [i32])>,
}

impl<'a> Piece<'a> {
    /// `parts` is a vector alone, or else a matrix's cells, its width, whether it is transposed, and if it is
    /// sparse, its slots `i` and `p`.
    fn of(parts: &'a [Robj]) -> Self {
        let slot =
            |slot: &'a Robj| if slot.is_empty() { &[] } else { slot.as_integer_slice().unwrap_or(&[]) };
        Self {
            cells: Cells::of(&parts[0]),
            width: parts.get(1).and_then(Robj::as_integer).map_or(1, |width| width as usize),
            is_transposed: parts.get(2).and_then(Robj::as_bool).unwrap_or(false),
            sparse: parts.get(3).zip(parts.get(4)).map(|(rows, starts)| (slot(rows), slot(starts))),
        }
    }

    /// Writes the rows from `first` on into `out`, which starts at this piece's first column.
    fn fill_dense(&self, (first, count): (usize, usize), (rows, stride): (usize, usize), out: &mut [f64]) {
        if self.is_transposed {
            for row in 0..count {
                for (column, cell) in out[row * stride..][..self.width].iter_mut().enumerate() {
                    *cell = self.cells.get((first + row) * self.width + column);
                }
            }
        } else {
            for column in 0..self.width {
                for row in 0..count {
                    out[row * stride + column] = self.cells.get(column * rows + first + row);
                }
            }
        }
    }

    /// Writes its stored cells into `out`, which holds zeros and starts at this piece's first column.
    fn fill_sparse(&self, stride: usize, out: &mut [f64]) {
        let Some((inner, starts)) = self.sparse else { return };
        for (outer, span) in starts.windows(2).enumerate() {
            for at in span[0] as usize..span[1] as usize {
                let inner = inner[at] as usize;
                let (row, column) = if self.is_transposed { (outer, inner) } else { (inner, outer) };
                out[row * stride..][..self.width][column] = self.cells.get(at);
            }
        }
    }
}

/// The cells of pieces that each come with their first column.
fn row_major(pieces: &[(usize, Piece<'_>)], rows: usize, width: usize) -> Result<Vec<f64>> {
    if rows * width == 0 {
        return Ok(Vec::new());
    }
    if rows * width > SMALL && rows * width > default_memory() / size_of::<f64>() {
        let size = format!("{} by {}", counted(rows, "row"), counted(width, "column"));
        return Err(Error::new(format!("a dense table of {size} does not fit in memory"))
            .with_kind(ErrorKind::OutOfMemory)
            .cure("keep fewer rows or columns"));
    }
    let mut cells = vec![0.0; rows * width];
    cells.par_chunks_mut(BLOCK * width).enumerate().for_each(|(block, out)| {
        let span = (block * BLOCK, out.len() / width);
        for (column, piece) in pieces.iter().filter(|(_, piece)| piece.sparse.is_none()) {
            piece.fill_dense(span, (rows, width), &mut out[*column..]);
        }
    });
    for (column, piece) in pieces {
        piece.fill_sparse(width, &mut cells[*column..]);
    }
    Ok(cells)
}

pub fn strings(vector: &Robj) -> Option<Vec<String>> {
    Some(vector.as_str_iter()?.map(str::to_owned).collect())
}

fn levels(vector: &Robj) -> Option<Vec<String>> {
    vector.inherits("factor").then(|| strings(&vector.get_attrib("levels")?)).flatten()
}

/// A vector of numbers, or a factor.
pub fn column(vector: &Robj) -> Column {
    let cells = Cells::of(vector);
    let cells = (0..vector.len()).map(|row| cells.get(row));
    let Some(levels) = levels(vector) else { return Column::Numbers(cells.collect()) };
    let text = |cell: f64| levels.get(cell as usize).filter(|_| !cell.is_nan()).cloned().unwrap_or_default();
    Column::Text(cells.map(text).collect())
}

/// The table of these `pieces`, each a vector or a list of a matrix's parts. `sheet` has further columns, by name.
#[extendr]
fn table_new(pieces: List, names: Robj, rows: usize, ids: Robj, sheet: List, threads: usize) -> Robj {
    let parts = |piece: Robj| piece.as_list().map_or_else(|| vec![piece], |list| list.values().collect());
    let parts: Vec<Vec<Robj>> = pieces.values().map(parts).collect();
    let mut placed = Vec::new();
    let mut text_levels = HashMap::new();
    let mut width = 0;
    for parts in &parts {
        text_levels.extend(levels(&parts[0]).map(|levels| (width, levels)));
        let piece = Piece::of(parts);
        let first = width;
        width += piece.width;
        placed.push((first, piece));
    }
    let cells = on_threads(threads, Arc::default(), || row_major(&placed, rows, width));
    outcome(cells.map(|cells| {
        let memory = Memory {
            source: "a table in R",
            names: strings(&names).unwrap_or_default().into(),
            rows,
            cells: Lent(Arc::new(cells)),
            levels: text_levels.into(),
            ids: strings(&ids).map(Arc::new),
            fields: Arc::new(sheet.iter().map(|(name, vector)| (name.to_owned(), column(&vector))).collect()),
        };
        ExternalPtr::new(memory).into()
    }))
}

/// The table behind a pointer that `table_new` gave. It is `NULL` for a file.
pub fn memory(table: &Robj) -> Option<Memory> {
    ExternalPtr::<Memory>::try_from(table).ok().map(|memory| Memory::clone(&memory))
}

extendr_module! {
    mod table;
    fn table_new;
}
