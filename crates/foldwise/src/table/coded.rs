//! Indicator columns that are stored as one code a row for each text column, however many its levels.

use std::ops::Range;
use std::sync::Arc;

use super::{Field, Table};
use crate::Result;
use crate::kernel::Matrix;

/// Fewer indicators than this cost less as columns of a matrix product than as codes.
const LEAST_LEVELS: usize = 16;

/// How one stored column is read from a stored row.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Decoder {
    /// It is the cell at this position.
    Cell(usize),
    /// It has the second of its `values` where the `cell` holds its `code`, and elsewhere the first.
    Indicator { cell: usize, code: f64, values: [f64; 2] },
}

impl Decoder {
    #[inline(always)]
    pub(super) fn read(&self, row: &[f64]) -> f64 {
        match *self {
            Self::Cell(cell) => row[cell],
            Self::Indicator { cell, code, values } => values[usize::from(row[cell] == code)],
        }
    }
}

pub(super) struct Coding {
    /// The number of cells in a stored row.
    pub stride: usize,
    pub decoders: Vec<Decoder>,
}

/// The indicators of one text column, of which a row has at most one.
pub(crate) struct Indicators {
    /// Their positions in the table, ascending.
    pub columns: Vec<usize>,
    /// What each reads as in the rows that lack its level, and in those that have it.
    pub values: Vec<[f64; 2]>,
    /// Each row's position among them, or `u32::MAX` if it has none of their levels.
    pub of_row: Vec<u32>,
}

impl Indicators {
    /// The number of rows that have each level.
    pub fn counts(&self) -> Vec<f64> {
        let mut counts = vec![0.0; self.columns.len()];
        self.add_sums(&mut counts, 0..self.of_row.len(), &vec![1.0; self.of_row.len()]);
        counts
    }

    /// Adds the value that each of some `rows` has in `by_row` to its level's sum.
    pub fn add_sums(&self, sums: &mut [f64], rows: Range<usize>, by_row: &[f64]) {
        for (&level, value) in self.of_row[rows].iter().zip(by_row) {
            if let Some(sum) = sums.get_mut(level as usize) {
                *sum += value;
            }
        }
    }

    /// Adds to each of some `rows`' sums the value that its level has in `by_level`.
    pub fn add_to(&self, sums: &mut [f64], rows: Range<usize>, by_level: &[f64]) {
        for (sum, &level) in sums.iter_mut().zip(&self.of_row[rows]) {
            *sum += by_level.get(level as usize).copied().unwrap_or(0.0);
        }
    }
}

/// A table's columns, divided into large sets of indicators and the rest.
pub(crate) struct Sparse {
    /// The largest first.
    pub sets: Vec<Indicators>,
    pub others: Vec<usize>,
}

impl Table {
    /// The same rows with other columns, which `decoders` read from `cells`.
    pub(crate) fn with_codes(&self, fields: Vec<Field>, cells: Matrix, decoders: Vec<Decoder>) -> Self {
        let coding = Coding { stride: cells.columns(), decoders };
        Self { coding: Some(Arc::new(coding)), ..self.with_cells(fields, cells) }
    }

    /// Each column's decoder, with an indicator's values as they read.
    fn decoders(&self, coding: &Coding) -> Vec<Decoder> {
        let decoder = |column: usize| match coding.decoders[self.columns.stored(column)] {
            Decoder::Indicator { cell, code, values } => Decoder::Indicator {
                cell,
                code,
                values: values.map(|value| self.through_maps(column, value)),
            },
            cell @ Decoder::Cell(_) => cell,
        };
        (0..self.width()).map(decoder).collect()
    }

    /// `None` unless some text column has many indicators here, which are stored as codes and are finite.
    pub(crate) fn sparse(&self) -> Option<Sparse> {
        let coding = self.coding.as_ref()?;
        let mut by_cell = vec![Vec::new(); coding.stride];
        let mut others = Vec::new();
        for (column, decoder) in self.decoders(coding).into_iter().enumerate() {
            match decoder {
                Decoder::Indicator { cell, code, values } if (values[1] - values[0]).is_finite() => {
                    by_cell[cell].push((column, code as usize, values));
                }
                _ => others.push(column),
            }
        }
        let mut sets = Vec::new();
        for (cell, levels) in by_cell.into_iter().enumerate() {
            if levels.len() < LEAST_LEVELS {
                others.extend(levels.iter().map(|&(column, ..)| column));
                continue;
            }
            let mut by_code = vec![u32::MAX; levels.iter().map(|&(_, code, _)| code + 1).max()?];
            levels.iter().zip(0..).for_each(|(&(_, code, _), position)| by_code[code] = position);
            let position = |row: &[f64]| by_code.get(row[cell] as usize).copied().unwrap_or(u32::MAX);
            sets.push(Indicators {
                columns: levels.iter().map(|&(column, ..)| column).collect(),
                values: levels.iter().map(|&(.., values)| values).collect(),
                of_row: (0..self.rows()).map(|row| position(self.stored_row(row))).collect(),
            });
        }
        sets.sort_by_key(|set| std::cmp::Reverse(set.columns.len()));
        others.sort_unstable();
        (!sets.is_empty()).then_some(Sparse { sets, others })
    }

    /// [`Self::copied`] for a table with codes, which stay codes.
    pub(super) fn copied_with_codes(&self, coding: &Coding) -> Result<Self> {
        let mut decoders = self.decoders(coding);
        let is_plain = |&column: &usize| matches!(decoders[column], Decoder::Cell(_));
        let plain: Vec<usize> = (0..self.width()).filter(is_plain).collect();
        let mut codes = Vec::new();
        for (column, decoder) in decoders.iter_mut().enumerate() {
            match decoder {
                Decoder::Cell(cell) => *cell = plain.partition_point(|&other| other < column),
                Decoder::Indicator { cell, .. } => {
                    if codes.last() != Some(&*cell) {
                        codes.push(*cell);
                    }
                    *cell = plain.len() + codes.len() - 1;
                }
            }
        }
        let _memory = self.reserve(self.rows(), 2 * plain.len() + codes.len())?;
        let numbers = self.select(&plain).to_matrix()?;
        let cell = |row: usize, at: usize| match at.checked_sub(plain.len()) {
            None => numbers[(row, at)],
            Some(code) => self.stored_row(row)[codes[code]],
        };
        let cells = Matrix::from_fn(self.rows(), plain.len() + codes.len(), cell);
        Ok(self.with_codes(self.fields().cloned().collect(), cells, decoders))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Map, Op};

    const ROWS: usize = 50;

    /// A number, 20 indicators and 3 more, as codes and as cells. One row in 21 has none of the 20.
    fn both() -> [Table; 2] {
        let stored =
            Matrix::from_fn(ROWS, 3, |row, cell| [row * row % 13, row * 5 % 21, row % 3][cell] as f64);
        let indicator =
            |cell: usize, code: usize| Decoder::Indicator { cell, code: code as f64, values: [0.0, 1.0] };
        let mut decoders = vec![Decoder::Cell(0)];
        decoders.extend((0..20).map(|code| indicator(1, code)).chain((0..3).map(|code| indicator(2, code))));
        let cells = Matrix::from_fn(ROWS, 24, |row, column| match column {
            0 => stored[(row, 0)],
            1..=20 => f64::from(row * 5 % 21 == column - 1),
            _ => f64::from(row % 3 == column - 21),
        });
        let fields: Vec<Field> = (0..24).map(|column| Field::numeric(column.to_string())).collect();
        let dense = Table::from_rows(fields.clone(), ROWS, cells.into_cells()).unwrap();
        let maps = [(Op::Subtract, 0.25), (Op::Divide, -0.5)]
            .map(|(op, by)| Map::new(op, Vec::from_iter((1..=24).map(|j| by * f64::from(j)))).unwrap());
        let columns: Vec<usize> = (0..24).filter(|column| column % 9 != 4).collect();
        [dense.with_codes(fields, stored, decoders), dense]
            .map(|table| table.mapped(maps.clone()).select(&columns).take(&Vec::from_iter(3..ROWS)))
    }

    #[test]
    fn codes_read_as_their_indicators_do() {
        let [coded, dense] = both();
        assert_eq!(coded.sparse().unwrap().others, [0, 19, 20]);
        let copy = coded.copied().unwrap();
        assert_eq!(copy.stride(), 3);
        for table in [coded, copy] {
            assert_eq!(table.to_matrix().unwrap(), dense.to_matrix().unwrap());
            assert!((0..table.width()).all(|column| table.column(column) == dense.column(column)));
        }
    }

    #[test]
    fn products_with_codes_are_the_plain_sums() {
        for table in both() {
            let weights = Matrix::from_fn(2, table.rows(), |k, row| ((k + row * row) % 7) as f64 - 2.0);
            let slopes: Vec<f64> = (0..table.width()).map(|column| (column % 5) as f64 - 1.5).collect();
            let combined = table.combine_rows(&weights);
            for column in 0..table.width() {
                let plain: f64 =
                    (0..table.rows()).map(|row| weights[(1, row)] * table.cell(row, column)).sum();
                assert!((combined[(1, column)] - plain).abs() < 1e-11);
            }
            for (row, value) in table.linear_functions(&[3.0], &[&slopes])[0].iter().enumerate() {
                let plain: f64 = table.row(row).iter().zip(&slopes).map(|(cell, slope)| cell * slope).sum();
                assert!((value - 3.0 - plain).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn an_indicator_that_overflows_is_found_in_its_place() {
        let [coded, dense] = both().map(|table| {
            let overflowing = [Op::Subtract, Op::Multiply]
                .map(|op| Map::new(op, vec![1e308]).unwrap().widen(&[7], table.width()));
            table.mapped(overflowing).gaps().infinite
        });
        assert_eq!((coded, dense), (Some((0, 7)), Some((0, 7))));
    }
}
