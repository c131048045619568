//! Tables of features, and the outcomes that go with them.

mod budget;
mod build;
mod coded;
mod columns;
mod custom_score;
mod direct;
mod horizons;
mod labels;
mod map;
mod outcome;
mod product;
mod scan;
mod selector;
mod survival;
mod target;
mod weights;

use std::ops::Range;
use std::sync::Arc;

pub use build::Column;
pub(crate) use coded::{Decoder, Indicators, Sparse};
pub use columns::Field;
pub(crate) use columns::{Columns, PackedColumns, Role};
pub(crate) use custom_score::CustomScores;
pub use custom_score::{CustomScore, ScoredRows};
pub(crate) use direct::Direct;
pub(crate) use horizons::{Horizons, rounded_time};
pub use labels::Labels;
pub(crate) use map::{Map, Op, Values};
pub use outcome::Outcome;
pub(crate) use scan::{Gaps, Tile};
pub(crate) use selector::Selector;
pub use selector::{DATA, INDICATORS, SHEET};
pub use survival::faulty_time;
pub use target::Classes;
pub(crate) use target::{TargetKind, Threshold};
pub(crate) use weights::effective_size;

use self::coded::Coding;
use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::parallel::pieces;
use crate::kernel::random::{Purpose, Random};
use crate::kernel::simd::{prefetch, vectorised};
use crate::memory::Budget;
use crate::words::quoted;

/// A run of this many cells ends before the processor has learned to fetch ahead along it.
const SHORT_RUN: usize = 512;
/// So runs are fetched this many cells before they are read.
const CELLS_AHEAD: usize = 768;

/// Samples in rows and features in columns. Cloning is cheap.
//
// A table is a view: some rows and columns of shared cells, with per-column maps that are applied
// as the cells are read. So no fold needs its own copy, and a view has no way to reach other rows.
// Cells lie row by row, which lets loops vectorise across columns whichever rows a fold holds.
#[derive(Clone)]
pub struct Table {
    /// A missing value is NaN, and text is a position in its field's levels.
    cells: Arc<dyn AsRef<[f64]> + Send + Sync>,
    /// How the stored columns are read from a stored row, unless each is one cell of it.
    coding: Option<Arc<Coding>>,
    /// Where each row lies in `cells`.
    stored: Arc<Vec<usize>>,
    /// Whether `stored` counts from 0.
    is_in_order: bool,
    /// Each row's number in the table that the user gave.
    origins: Arc<Vec<usize>>,
    ids: Option<Arc<Vec<String>>>,
    columns: Columns,
    maps: Vec<Map>,
    /// No stored cell is larger, or missing; NaN if that is not known. It covers held-out rows too, so
    /// it may save a search, and nothing else.
    bound: f64,
    budget: Arc<Budget>,
}

impl Table {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.stored.len()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The name and kind of each column.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &Field> + Clone {
        self.columns.iter()
    }

    /// A row's id, or its number from 1 if the table has no ids.
    pub fn id(&self, row: usize) -> String {
        let origin = self.origins[row];
        self.ids.as_ref().map_or_else(|| (origin + 1).to_string(), |ids| ids[origin].clone())
    }

    /// A row's cells. A missing value is NaN; for text, see [`Field::level`].
    pub fn row(&self, row: usize) -> Vec<f64> {
        let mut tile = Matrix::zeros(0, 0);
        self.read(row..row + 1, 0..self.width(), &mut tile);
        tile.into_cells()
    }

    /// A column's cells.
    pub fn column(&self, column: usize) -> Column {
        let field = &self.columns[column];
        let cells = (0..self.rows()).map(|row| self.cell(row, column));
        if field.is_text() {
            return Column::Text(
                cells.map(|cell| field.level(cell).unwrap_or_default().to_owned()).collect(),
            );
        }
        Column::Numbers(cells.collect())
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.columns
    }

    /// Each row's id, unless the rows are only numbered.
    pub(crate) fn given_ids(&self) -> Option<Vec<&str>> {
        self.ids.as_ref().map(|ids| self.origins.iter().map(|&origin| ids[origin].as_str()).collect())
    }

    /// Each row's position in a table that it was taken from.
    pub(crate) fn positions_in(&self, whole: &Self) -> Vec<usize> {
        let positions: foldhash::HashMap<usize, usize> = whole.origins.iter().copied().zip(0..).collect();
        self.origins.iter().map(|origin| positions[origin]).collect()
    }

    /// All the rows, or if they are more than `most`, a fixed sample from across the table.
    pub(crate) fn some_rows(&self, most: usize) -> Vec<usize> {
        // One is drawn from each stretch, since an even stride could fall in step with the rows' order.
        let stretch = self.rows().div_ceil(most);
        let mut random = Random::new(0, Purpose::Checks, [0, 0]);
        pieces(0..self.rows(), stretch).map(|rows| rows.start + random.below(rows.len())).collect()
    }

    pub(crate) fn origins(&self) -> &[usize] {
        &self.origins
    }

    /// Names a cell for a message.
    pub(crate) fn locate(&self, row: usize, column: usize) -> String {
        format!("row {}, column {}", quoted(&self.id(row)), quoted(self.columns[column].name()))
    }

    /// Whether reading changes the stored values.
    pub(crate) fn is_mapped(&self) -> bool {
        !self.maps.is_empty()
    }

    /// One cell. For many, use [`Self::read`].
    pub(crate) fn cell(&self, row: usize, column: usize) -> f64 {
        self.lookup()(row, column)
    }

    /// Gives single cells by row and column, cheaply enough that scattered fetches overlap.
    #[inline]
    pub(crate) fn lookup(&self) -> impl Fn(usize, usize) -> f64 {
        let stored = self.stored_lookup();
        #[inline(always)]
        move |row, column| self.through_maps(column, stored(row, self.columns.stored(column)))
    }

    /// The same by stored column, before any map.
    #[inline]
    fn stored_lookup(&self) -> impl Fn(usize, usize) -> f64 {
        let cells = (*self.cells).as_ref();
        let stride = self.stride();
        #[inline(always)]
        move |row, column| match &self.coding {
            None => cells[self.stored[row] * stride + column],
            Some(coding) => coding.decoders[column].read(&cells[self.stored[row] * stride..]),
        }
    }

    #[inline(always)]
    fn through_maps(&self, column: usize, stored: f64) -> f64 {
        self.maps.iter().fold(stored, |value, map| map.apply_to(column, value))
    }

    /// The number of cells in a stored row.
    fn stride(&self) -> usize {
        self.coding.as_ref().map_or(self.columns.stride(), |coding| coding.stride)
    }

    fn stored_row(&self, row: usize) -> &[f64] {
        &(*self.cells).as_ref()[self.stored[row] * self.stride()..][..self.stride()]
    }

    /// Whether its columns are the cells of a stored row, in order.
    fn is_contiguous(&self) -> bool {
        self.columns.is_whole() && self.coding.is_none()
    }

    /// Reads a rectangle of cells into `tile`, which takes its shape.
    pub(crate) fn read(&self, rows: Range<usize>, columns: Range<usize>, tile: &mut Matrix) {
        tile.reshape(rows.len(), columns.len());
        self.read_into(rows, columns, tile.cells_mut());
    }

    fn read_into(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f64]) {
        checkpoint();
        let cells = (*self.cells).as_ref();
        let stride = self.stride();
        let width = columns.len().max(1);
        let is_short = (1..=SHORT_RUN).contains(&columns.len()) && self.is_contiguous();
        // Dividing straight from the stored row lets the arithmetic overlap the wait for memory.
        let scaling = Map::scaling(&self.maps, columns.clone()).filter(|_| self.is_contiguous());
        let filled = Map::filled_scaling(&self.maps, columns.clone()).filter(|_| self.is_contiguous());
        vectorised(
            #[inline(always)]
            || {
                let run = |row: usize| &cells[row * stride..][columns.clone()];
                let ahead = CELLS_AHEAD / width.max(24);
                for (out, position) in out.chunks_exact_mut(width).zip(rows) {
                    if let Some(&later) = self.stored.get(position + ahead).filter(|_| is_short) {
                        prefetch(run(later));
                    }
                    let row = self.stored[position];
                    let mut maps = &self.maps[..];
                    if let Some([centers, scales]) = scaling {
                        for (out, ((cell, center), scale)) in
                            out.iter_mut().zip(run(row).iter().zip(centers).zip(scales))
                        {
                            *out = (cell - center) / scale;
                        }
                        maps = &maps[2..];
                    } else if let Some([fills, centers, scales]) = filled {
                        let operands = fills.iter().zip(centers).zip(scales);
                        for ((out, &cell), ((&fill, center), scale)) in
                            out.iter_mut().zip(run(row)).zip(operands)
                        {
                            *out = (if cell.is_nan() { fill } else { cell } - center) / scale;
                        }
                        maps = &maps[3..];
                    } else if let Some(coding) = &self.coding {
                        let row = &cells[row * stride..][..stride];
                        for (out, column) in out.iter_mut().zip(columns.clone()) {
                            *out = coding.decoders[self.columns.stored(column)].read(row);
                        }
                    } else {
                        self.columns.gather(&cells[row * stride..][..stride], columns.clone(), out);
                    }
                    for map in maps {
                        map.apply(columns.clone(), out);
                    }
                }
            },
        );
    }

    /// The stored cells at these rows and stored columns. In one tight loop their fetches overlap.
    pub(crate) fn gather(&self, cells: &[(usize, usize)]) -> Vec<f64> {
        let stored = self.stored_lookup();
        cells.iter().map(|&(row, column)| stored(row, column)).collect()
    }

    /// What a row of stored values, one for each stored column, would read as.
    pub(crate) fn as_read(&self, stored: &[f64]) -> Vec<f64> {
        let picked = |picks: &[usize]| picks.iter().map(|&pick| stored[pick]).collect();
        let mut values: Vec<f64> =
            self.columns.picks().map_or_else(|| stored[..self.width()].to_vec(), picked);
        vectorised(
            #[inline(always)]
            || {
                for map in &self.maps {
                    map.apply(0..self.width(), &mut values);
                }
            },
        );
        values
    }

    /// The factor by which reading stretches each column, if every map is affine.
    pub(crate) fn stretches(&self) -> Option<Vec<f64>> {
        let mut factors = vec![1.0; self.width()];
        for map in self.maps.iter().filter(|map| map.op() != Op::Subtract) {
            matches!(map.op(), Op::Multiply | Op::Divide)
                .then(|| map.apply(0..self.width(), &mut factors))?;
        }
        Some(factors)
    }

    /// A view of some rows.
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let pick = |from: &[usize]| Arc::new(rows.iter().map(|&row| from[row]).collect::<Vec<_>>());
        let stored = pick(&self.stored);
        let origins =
            if Arc::ptr_eq(&self.stored, &self.origins) { stored.clone() } else { pick(&self.origins) };
        Self { stored, origins, is_in_order: false, ..self.clone() }
    }

    /// The same, which keeps the list itself where it can.
    pub(crate) fn take_list(&self, rows: Vec<usize>) -> Self {
        if !(self.is_in_order && Arc::ptr_eq(&self.stored, &self.origins)) {
            return self.take(&rows);
        }
        let stored = Arc::new(rows);
        Self { origins: stored.clone(), stored, is_in_order: false, ..self.clone() }
    }

    /// The same rows, as those of these numbers in the table that the user gave.
    pub(crate) fn numbered(self, origins: Vec<usize>) -> Self {
        Self { origins: Arc::new(origins), ..self }
    }

    /// The same rows, with the ids that `whole` has for their numbers.
    pub(crate) fn named_as(self, whole: &Self) -> Self {
        Self { ids: whole.ids.clone(), ..self }
    }

    /// A view of some columns.
    pub(crate) fn select(&self, columns: &[usize]) -> Self {
        let maps = self.maps.iter().filter_map(|map| map.select(columns)).collect();
        Self { columns: self.columns.select(columns), maps, ..self.clone() }
    }

    /// A view with more maps, applied after those that it has.
    pub(crate) fn mapped(&self, maps: impl IntoIterator<Item = Map>) -> Self {
        let mut table = self.clone();
        table.maps.extend(maps);
        table
    }

    /// The same view with no maps.
    pub(crate) fn unmapped(&self) -> Self {
        Self { maps: Vec::new(), ..self.clone() }
    }

    /// The same rows with other columns.
    pub(crate) fn with_cells(&self, fields: Vec<Field>, cells: Matrix) -> Self {
        Self {
            cells: Arc::new(self.hold(cells, fields.len())),
            coding: None,
            stored: Arc::new((0..self.rows()).collect()),
            is_in_order: true,
            columns: Columns::new(fields),
            maps: Vec::new(),
            bound: f64::NAN,
            ..self.clone()
        }
    }

    /// The same rows and columns, with other cells.
    pub(crate) fn with_same_columns(&self, cells: Matrix) -> Self {
        if !self.columns.is_whole() {
            return self.with_cells(self.fields().cloned().collect(), cells);
        }
        // The names are shared, since copying many costs more than copying a few rows.
        Self {
            cells: Arc::new(self.hold(cells, 0)),
            columns: self.columns.clone(),
            ..self.with_cells(Vec::new(), Matrix::zeros(0, 0))
        }
    }

    /// The same values, stored just as they read.
    pub(crate) fn settled(&self) -> Result<Self> {
        if !self.is_mapped() && self.columns.is_whole() {
            return Ok(self.clone());
        }
        self.copied()
    }

    /// The same values in cells of their own, which hold no other row.
    pub(crate) fn copied(&self) -> Result<Self> {
        if let Some(coding) = &self.coding {
            return self.copied_with_codes(coding);
        }
        let _memory = self.reserve(self.rows(), self.width())?;
        Ok(self.with_cells(self.fields().cloned().collect(), self.to_matrix()?))
    }

    /// Every stored row, held-out ones included: the back door that the conformance suite must catch.
    #[cfg(test)]
    pub(crate) fn with_hidden_rows(&self) -> Self {
        let stored = Arc::new((0..(*self.cells).as_ref().len() / self.stride()).collect::<Vec<_>>());
        Self { origins: stored.clone(), stored, ..self.clone() }
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Table({} × {})", self.rows(), self.width())
    }
}
