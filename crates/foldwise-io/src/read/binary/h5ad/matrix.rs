//! An AnnData matrix: a dense dataset, or a group that is compressed by rows or by columns.

use foldwise::Result;
use hdf5_pure::{AttrValue, Group};

use crate::read::binary::Matrix;
use crate::read::binary::damage::damaged;
use crate::read::binary::hdf5::{self, List};
use crate::read::limits::{Budget, zeros};

pub(super) fn read(root: &Group, path: &str, budget: &mut Budget) -> Result<Matrix> {
    let Ok(dataset) = root.dataset(path) else { return sparse(&root.group(path).map_err(damaged)?, budget) };
    let (rows, columns) = match hdf5::shape(&dataset)?[..] {
        [rows] => (rows, 1),
        [rows, columns] => (rows, columns),
        _ => return Err(hdf5::not_numbers()),
    };
    budget.take_table(rows, columns)?;
    Ok(Matrix::bare(rows, columns, hdf5::dense(&dataset, rows, columns, budget)?))
}

fn sparse(group: &Group, budget: &mut Budget) -> Result<Matrix> {
    let attributes = group.attrs().map_err(damaged)?;
    let either = |current: &str, legacy: &str| attributes.get(current).or_else(|| attributes.get(legacy));
    let (rows, columns) = match either("shape", "h5sparse_shape").and_then(AttrValue::to_u64s).as_deref() {
        Some(&[rows, columns]) => (rows.try_into().map_err(damaged)?, columns.try_into().map_err(damaged)?),
        _ => return Err(damaged("the sparse matrix has no shape")),
    };
    // A line is a row or a column, whichever the entries are grouped by.
    let (lines, length, strides) =
        match either("encoding-type", "h5sparse_format").and_then(AttrValue::as_str) {
            Some("csr_matrix" | "csr") => (rows, columns, (columns, 1)),
            Some("csc_matrix" | "csc") => (columns, rows, (1, columns)),
            _ => return Err(hdf5::not_numbers()),
        };
    budget.take_table(rows, columns)?;

    let mut part = |name: &str| {
        let list = List::read(&group.dataset(name).map_err(damaged)?, budget)?;
        list.filter(|list| !list.is_text()).ok_or_else(hdf5::not_numbers)
    };
    let starts = part("indptr")?;
    let positions = part("indices")?;
    let entries = part("data")?;
    let inconsistent = || damaged("the sparse matrix's parts do not fit its shape");
    let start = |line: usize| starts.cell(line).index().filter(|&start| start <= entries.len());
    if starts.len() != lines + 1
        || positions.len() != entries.len()
        || (start(0), start(lines)) != (Some(0), Some(entries.len()))
    {
        return Err(inconsistent());
    }
    let mut values = zeros(rows * columns)?;
    for line in 0..lines {
        let (from, to) =
            start(line).zip(start(line + 1)).filter(|(from, to)| from <= to).ok_or_else(inconsistent)?;
        for entry in from..to {
            let position =
                positions.cell(entry).index().filter(|&at| at < length).ok_or_else(inconsistent)?;
            // Repeated entries add up, as they do in SciPy.
            values[line * strides.0 + position * strides.1] += entries.cell(entry).number();
        }
    }
    Ok(Matrix::bare(rows, columns, values))
}
