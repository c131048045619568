//! Matrix Market: a banner, a line of sizes, then one entry a line.

use foldwise::internal::words::{quoted, thousands};
use foldwise::{Error, Result};

use super::Matrix;
use super::damage::damaged;
use crate::read::limits::{Budget, zeros};
use crate::read::note::{Note, NoteKind};

const BANNER: &[u8] = b"%%MatrixMarket";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    AsStored,
    Transposed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Symmetry {
    General,
    Symmetric,
    Skew,
}

/// What the first line says.
struct Banner {
    /// Entries carry their row and column. Otherwise they come column after column.
    is_coordinate: bool,
    /// Entries carry no value, and stand for 1.
    is_pattern: bool,
    symmetry: Symmetry,
}

/// Without the byte-order mark that an editor may have added.
fn unmarked(content: &[u8]) -> &[u8] {
    content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content)
}

pub(super) fn has_banner(content: &[u8]) -> bool {
    unmarked(content).get(..BANNER.len()).is_some_and(|start| start.eq_ignore_ascii_case(BANNER))
}

pub(super) fn decode(
    content: &[u8],
    layout: Layout,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<Matrix> {
    let mut lines = unmarked(content).split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).zip(1_usize..);
    let banner = Banner::parse(lines.next().map_or(&[], |(line, _)| line))?;
    let mut lines = lines.filter(|(line, _)| line.first().is_some_and(|&byte| byte != b'%'));

    let (line, number) = lines.next().ok_or_else(|| damaged("it has no line of sizes"))?;
    let (rows, columns, declared) =
        banner.sizes(line).ok_or_else(|| bad_line(line, number, "the sizes of such a matrix"))?;
    let (shape, strides) = match layout {
        Layout::AsStored => ((rows, columns), (columns, 1)),
        Layout::Transposed => ((columns, rows), (1, rows)),
    };
    budget.take_table(shape.0, shape.1)?;
    let found = lines.clone().count();
    if found != declared {
        let declared = thousands(declared);
        let found = thousands(found);
        return Err(damaged(format_args!("it declares {declared} entries and holds {found}")));
    }

    let mut values = zeros(rows * columns)?;
    let mut in_order =
        (0..columns).flat_map(|column| (banner.first_row(column)..rows).map(move |row| (row, column)));
    for (line, number) in lines {
        let entry =
            banner.entry(line, &mut in_order).filter(|&(row, column, _)| row < rows && column < columns);
        let (row, column, value) = entry
            .ok_or_else(|| bad_line(line, number, &format!("an entry of a {rows} by {columns} matrix")))?;
        // Repeated entries add up, as they do in SciPy and R.
        values[row * strides.0 + column * strides.1] += value;
        if banner.symmetry != Symmetry::General && row != column {
            let mirrored = if banner.symmetry == Symmetry::Skew { -value } else { value };
            values[column * strides.0 + row * strides.1] += mirrored;
        }
    }
    // A cut inside the last number leaves the count of entries right.
    if !content.ends_with(b"\n") {
        notes.push(Note::new(
            NoteKind::Remark,
            "the matrix's last line has no line break; check that the file is whole",
        ));
    }
    Ok(Matrix::bare(shape.0, shape.1, values))
}

impl Banner {
    fn parse(line: &[u8]) -> Result<Self> {
        let unknown = || bad_line(line, 1, "the banner of a Matrix Market file of real numbers");
        let lower = line.to_ascii_lowercase();
        let [b"%%matrixmarket", b"matrix", storage, field, symmetry] =
            words(&lower).take(6).collect::<Vec<_>>()[..]
        else {
            return Err(unknown());
        };
        let (is_coordinate, is_pattern) = match (storage, field) {
            (b"coordinate", b"pattern") => (true, true),
            (b"coordinate" | b"array", b"real" | b"double" | b"integer" | b"unsigned-integer") => {
                (storage == b"coordinate", false)
            }
            _ => return Err(unknown()),
        };
        let symmetry = match symmetry {
            b"general" => Symmetry::General,
            b"symmetric" | b"hermitian" => Symmetry::Symmetric,
            b"skew-symmetric" => Symmetry::Skew,
            _ => return Err(unknown()),
        };
        Ok(Self { is_coordinate, is_pattern, symmetry })
    }

    /// The rows, the columns and the number of entries.
    fn sizes(&self, line: &[u8]) -> Option<(usize, usize, usize)> {
        let mut words = words(line);
        let rows = whole(words.next()?)?;
        let columns = whole(words.next()?)?;
        let entries = match self.symmetry {
            _ if self.is_coordinate => whole(words.next()?)?,
            Symmetry::General => rows.saturating_mul(columns),
            Symmetry::Symmetric => rows.saturating_mul(rows.saturating_add(1)) / 2,
            Symmetry::Skew => rows.saturating_mul(rows.saturating_sub(1)) / 2,
        };
        let is_possible = self.symmetry == Symmetry::General || rows == columns;
        (is_possible && words.next().is_none()).then_some((rows, columns, entries))
    }

    /// Where a column starts in an array, which leaves out what its symmetry implies.
    fn first_row(&self, column: usize) -> usize {
        match self.symmetry {
            Symmetry::General => 0,
            Symmetry::Symmetric => column,
            Symmetry::Skew => column + 1,
        }
    }

    /// A line's row and column, counted from 0, and its value.
    fn entry(
        &self,
        line: &[u8],
        in_order: &mut impl Iterator<Item = (usize, usize)>,
    ) -> Option<(usize, usize, f64)> {
        let mut words = words(line);
        let mut position = || whole(words.next()?)?.checked_sub(1);
        let (row, column) = if self.is_coordinate { (position()?, position()?) } else { in_order.next()? };
        let value = match words.next() {
            None if self.is_pattern => 1.0,
            // R's spelling of a missing value.
            Some(b"NA") => f64::NAN,
            word => fast_float2::parse(word?).ok()?,
        };
        words.next().is_none().then_some((row, column, value))
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn whole(word: &[u8]) -> Option<usize> {
    str::from_utf8(word).ok()?.parse().ok()
}

fn bad_line(line: &[u8], number: usize, expected: &str) -> Error {
    Error::new(format!("line {number}: {} is not {expected}", quoted(&String::from_utf8_lossy(line))))
        .cure("correct the line, or export the matrix again")
}
