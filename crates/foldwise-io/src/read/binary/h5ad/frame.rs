//! An AnnData data frame, in any of its three layouts.
//!
//! Before anndata 0.7 a frame was one dataset of records, with levels in `uns/NAME_categories`.
//! In 0.7 it became a group, with levels in `__categories/NAME`. Since 0.8 a categorical or
//! nullable column is a group of its own.

use foldwise::internal::words::{quoted, suggest, thousands};
use foldwise::{Column, Error, Result};
use hdf5_pure::{AttrValue, Group};

use crate::read::binary::column::{Builder, Cell, note_left_out};
use crate::read::binary::damage::damaged;
use crate::read::binary::hdf5::{self, List};
use crate::read::grid::{StoredType, StoredTypes};
use crate::read::limits::Budget;
use crate::read::note::Note;

pub(super) struct Frame {
    rows: usize,
    layout: Layout,
}

enum Layout {
    Group {
        group: Group,
        index: String,
        names: Vec<String>,
    },
    /// The index is the first field.
    Records(Vec<(String, Option<Series>)>),
}

impl Frame {
    /// The frame for an axis of the matrix that is `rows` long.
    pub fn open(root: &Group, path: &str, rows: usize, budget: &mut Budget) -> Result<Self> {
        if let Ok(records) = root.dataset(path) {
            let fields = List::read_fields(&records, budget)?.into_iter().map(|(name, list)| {
                let levels = format!("uns/{name}_categories");
                Ok((name, Series::with_levels_at(list, root, &levels, budget)?))
            });
            return Ok(Self { rows, layout: Layout::Records(fields.collect::<Result<_>>()?) });
        }
        let group = root.group(path).map_err(damaged)?;
        let attributes = group.attrs().map_err(damaged)?;
        let index = attributes.get("_index").and_then(AttrValue::as_str).unwrap_or("_index").to_owned();
        let names =
            attributes.get("column-order").and_then(AttrValue::as_strings).unwrap_or_default().to_vec();
        Ok(Self { rows, layout: Layout::Group { group, index, names } })
    }

    /// The rows' names.
    pub fn index(&self, budget: &mut Budget) -> Result<Vec<String>> {
        let stored;
        let series = match &self.layout {
            Layout::Records(fields) => fields.first().and_then(|(_, series)| series.as_ref()),
            Layout::Group { group, index, .. } => {
                stored = Series::read(group, index, budget)?;
                stored.as_ref()
            }
        };
        match series.map(|series| series.column(true, self.rows, budget)).transpose()? {
            Some(Column::Text(names)) => Ok(names),
            _ => {
                Err(Error::new("its index cannot be read").cure("write the file again with a recent anndata"))
            }
        }
    }

    /// The column of text that has this name.
    pub fn texts(&self, name: &str, budget: &mut Budget) -> Result<Vec<String>> {
        let mut known = Vec::new();
        for (other, column) in self.columns(budget, &mut Vec::new())? {
            match column {
                Column::Text(texts) if other == name => return Ok(texts),
                Column::Text(_) => known.push(other),
                _ => {}
            }
        }
        let cure = if known.is_empty() {
            "it has none, so leave the option out".to_owned()
        } else {
            suggest(name, known.iter().map(String::as_str))
        };
        Err(Error::new(format!("there is no column of text {}", quoted(name))).cure(cure))
    }

    /// The levels of each ordered category. The oldest layout has none.
    pub fn orders(&self, budget: &mut Budget) -> Result<StoredTypes> {
        let mut orders = StoredTypes::new();
        let Layout::Group { group, names, .. } = &self.layout else { return Ok(orders) };
        for name in names {
            let attributes = group
                .group(name)
                .and_then(|column| column.attrs())
                .or_else(|_| group.dataset(&format!("__categories/{name}"))?.attrs());
            if attributes.is_ok_and(|all| all.get("ordered").and_then(AttrValue::as_i64) == Some(1))
                && let Some(Series::Categorical { levels, .. }) = Series::read(group, name, budget)?
            {
                let levels = (0..levels.len()).map(|at| levels.cell(at).text().into_owned()).collect();
                orders.insert(name.clone(), StoredType::Ordered(levels));
            }
        }
        Ok(orders)
    }

    /// Every column but the index.
    pub fn columns(&self, budget: &mut Budget, notes: &mut Vec<Note>) -> Result<Vec<(String, Column)>> {
        let mut columns = Vec::new();
        let mut left_out = Vec::new();
        let mut add = |name: &String, series: Option<&Series>, budget: &mut Budget| {
            match series {
                Some(series) => {
                    let column = series.column(series.is_text(), self.rows, budget);
                    columns.push((name.clone(), column.map_err(|error| error.at(quoted(name)))?));
                }
                None => left_out.push(name.clone()),
            }
            Ok::<_, Error>(())
        };
        match &self.layout {
            Layout::Records(fields) => {
                fields.iter().skip(1).try_for_each(|(name, series)| add(name, series.as_ref(), budget))?;
            }
            Layout::Group { group, names, .. } => {
                names
                    .iter()
                    .try_for_each(|name| add(name, Series::read(group, name, budget)?.as_ref(), budget))?;
            }
        }
        note_left_out(&left_out, notes);
        Ok(columns)
    }
}

/// A column as it is stored.
enum Series {
    Plain(List),
    /// A negative code is a missing value.
    Categorical {
        codes: List,
        levels: List,
    },
    Nullable {
        values: List,
        is_missing: List,
    },
}

impl Series {
    /// `None` for a column of some other kind.
    fn read(frame: &Group, name: &str, budget: &mut Budget) -> Result<Option<Self>> {
        if let Ok(dataset) = frame.dataset(name) {
            let list = List::read(&dataset, budget)?;
            return Self::with_levels_at(list, frame, &format!("__categories/{name}"), budget);
        }
        let group = frame.group(name).map_err(damaged)?;
        let members = hdf5::members(&group)?;
        let mut part = |path: &str| List::read(&group.dataset(path).map_err(damaged)?, budget);
        Ok(if members == ["categories", "codes"] {
            // Levels that are nullable strings are a group, though none of them can be missing.
            let levels = if group.group("categories").is_ok() { "categories/values" } else { "categories" };
            part("codes")?.zip(part(levels)?).map(|(codes, levels)| Self::Categorical { codes, levels })
        } else if members == ["mask", "values"] {
            part("values")?
                .zip(part("mask")?)
                .map(|(values, is_missing)| Self::Nullable { values, is_missing })
        } else {
            None
        })
    }

    /// A list of numbers holds codes if there are levels at `path`.
    fn with_levels_at(
        list: Option<List>,
        group: &Group,
        path: &str,
        budget: &mut Budget,
    ) -> Result<Option<Self>> {
        Ok(match (list, group.dataset(path)) {
            (Some(codes), Ok(levels)) if !codes.is_text() => {
                List::read(&levels, budget)?.map(|levels| Self::Categorical { codes, levels })
            }
            (list, _) => list.map(Self::Plain),
        })
    }

    fn is_text(&self) -> bool {
        match self {
            Self::Plain(values) | Self::Nullable { values, .. } => values.is_text(),
            Self::Categorical { .. } => true,
        }
    }

    fn has_length(&self, rows: usize) -> bool {
        match self {
            Self::Plain(list) | Self::Categorical { codes: list, .. } => list.len() == rows,
            Self::Nullable { values, is_missing } => values.len() == rows && is_missing.len() == rows,
        }
    }

    fn cell(&self, row: usize) -> Result<Cell<'_>> {
        Ok(match self {
            Self::Nullable { is_missing, .. } if is_missing.cell(row).number() != 0.0 => Cell::Missing,
            Self::Plain(values) | Self::Nullable { values, .. } => values.cell(row),
            Self::Categorical { codes, levels } => match codes.cell(row).index() {
                Some(code) if code < levels.len() => levels.cell(code),
                Some(_) => return Err(damaged("a code has no level")),
                None => Cell::Missing,
            },
        })
    }

    fn column(&self, as_text: bool, rows: usize, budget: &mut Budget) -> Result<Column> {
        if !self.has_length(rows) {
            return Err(damaged(format_args!("its length is not the matrix's {}", thousands(rows))));
        }
        budget.take_table(rows, 1)?;
        let mut builder = Builder::new(as_text, rows)?;
        (0..rows).try_for_each(|row| builder.push(self.cell(row)?, budget))?;
        Ok(builder.finish())
    }
}
