//! A file of splits that another tool drew: `split,row,side`, with rows numbered from 1.
//!
//! A side is `held-out` or `unused`. A row that a split does not list trains, which keeps the file short.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use foldwise::Given;
use foldwise::internal::words::quoted;
use foldwise::{Column, Error, Result};

use crate::read::{self, Options, shown};
use crate::write::CsvWriter;

const NAMES: [&str; 3] = ["split", "row", "side"];
const SIDES: [&str; 2] = ["held-out", "unused"];

/// The splits in order of their numbers.
pub fn read(path: &Path, max_memory: usize) -> Result<Vec<Given>> {
    let cure = "write split,row,side, with a line such as 1,17,held-out for each row that does not train";
    let refuse = |problem: String| Error::new(problem).cure(cure).at(shown(path));
    let table = read::read(path, &Options { max_memory, ..Options::default() }, None)?.table;
    let column = |name: &str| {
        Some(table.column(table.fields().position(|field| field.name().eq_ignore_ascii_case(name))?))
    };
    let [Some(Column::Numbers(numbers)), Some(Column::Numbers(rows)), Some(Column::Text(sides))] =
        NAMES.map(column)
    else {
        return Err(refuse("it needs numbers under split and row, and words under side".into()));
    };
    let whole = |number: f64| (number >= 0.0 && number.fract() == 0.0).then_some(number as usize);
    let mut splits = BTreeMap::<usize, [Vec<usize>; 2]>::new();
    for (at, ((split, row), side)) in numbers.into_iter().zip(rows).zip(sides).enumerate() {
        let parse = || Some((whole(split)?, whole(row - 1.0)?, SIDES.iter().position(|name| *name == side)?));
        let wrong = || refuse(format!("entry {} is {}", at + 1, quoted(&format!("{split},{row},{side}"))));
        let (split, row, side) = parse().ok_or_else(wrong)?;
        splits.entry(split).or_default()[side].push(row);
    }
    let given = |[held_out, unused]: [Vec<usize>; 2]| Given::holding_out(held_out).without(unused);
    Ok(splits.into_values().map(given).collect())
}

pub(crate) fn write(mut csv: CsvWriter<'_>, splits: &[Given]) -> io::Result<()> {
    csv.texts(NAMES)?.end_row()?;
    for (split, number) in splits.iter().zip(1_u32..) {
        for (rows, side) in [&split.held_out, &split.unused].into_iter().zip(SIDES) {
            rows.iter().try_for_each(|&row| {
                csv.numbers([number.into(), row as f64 + 1.0])?.texts([side])?.end_row()
            })?;
        }
    }
    csv.finish()
}
