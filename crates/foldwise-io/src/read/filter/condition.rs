//! One condition on a column, such as `site=A,B` or `age>=18`.

use std::cmp::Ordering;

use foldwise::internal::Key;
use foldwise::internal::words::{listed, quoted};
use foldwise::{Error, Message, Result, message};

use crate::read::cell::{Cell, date, level, number, tidy, truth};
use crate::read::date_order::{Dated, Reading};
use crate::read::dates::{self, DateOrders};
use crate::read::grid::Grid;
use crate::read::labels::folded;
use crate::read::names;
use crate::read::note::{Note, NoteKind};
use crate::read::options::{DateOrder, Decimal, Options};

/// Each operator comes before any that it starts with.
const OPERATORS: [(&str, Test); 7] = [
    ("!=", Test::NoneOf),
    ("==", Test::OneOf),
    ("<=", Test::Order(Ordering::is_le)),
    (">=", Test::Order(Ordering::is_ge)),
    ("=", Test::OneOf),
    ("<", Test::Order(Ordering::is_lt)),
    (">", Test::Order(Ordering::is_gt)),
];

#[derive(Clone, Copy)]
enum Test {
    OneOf,
    NoneOf,
    Order(fn(Ordering) -> bool),
}

pub(super) struct Condition<'a> {
    pub name: &'a str,
    test: Test,
    value: &'a str,
}

/// A cell or a typed value, as far as equality goes.
#[derive(Clone, PartialEq)]
enum Value {
    Missing,
    Number(f64),
    Text(String),
}

impl Value {
    /// Labels compare as a target's do. In a `verbatim` column, all spellings stay apart.
    fn new(text: &str, cell: Cell, verbatim: bool) -> Self {
        match cell {
            _ if text.is_empty() => Self::Missing,
            _ if verbatim => Self::Text(level::name(text).into_owned()),
            Cell::Missing => Self::Missing,
            // A longer number is an id, which a float could not tell from its neighbours.
            Cell::Number(value) if value.abs() < 1e15 => Self::Number(level::as_typed(value)),
            _ => truth(text).map_or_else(|| Self::Text(folded(&level::name(text))), Self::Number),
        }
    }
}

impl<'a> Condition<'a> {
    /// A column's name may hold an operator, so the first cut that leaves one of the `names` is taken.
    pub fn parse(text: &'a str, names: &[String]) -> Result<Self> {
        let cut = |(at, _): (usize, char)| {
            let (sign, test) = OPERATORS.into_iter().find(|(sign, _)| text[at..].starts_with(sign))?;
            Some(Self { name: text[..at].trim(), test, value: text[at + sign.len()..].trim() })
        };
        let cuts = || text.char_indices().filter_map(cut).filter(|condition| !condition.name.is_empty());
        let known = cuts().find(|condition| !names::positions(names, condition.name).is_empty());
        let condition = known.or_else(|| cuts().next()).ok_or_else(|| {
            Error::new(format!("{} is not a condition", quoted(text)))
                .cure(message!(
                    "write it as in {} or {}",
                    Key::Where.set("site=A,B"),
                    Key::Where.set("age>=18")
                ))
                .at(Key::Where)
        })?;
        if names::positions(names, condition.name).is_empty() {
            names::find(names, condition.name, Key::Where)?;
        }
        Ok(condition)
    }

    /// Whether each row of `grid` meets it.
    pub fn holds(
        &self,
        grid: &dyn Grid,
        options: &Options,
        date_orders: &mut DateOrders,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<bool>> {
        let column = names::find(grid.names(), self.name, Key::Where)?;
        match self.test {
            Test::OneOf => Ok(self.is_listed(grid, column, options, notes)),
            Test::NoneOf => {
                Ok(self.is_listed(grid, column, options, notes).into_iter().map(|is| !is).collect())
            }
            Test::Order(accepts) => {
                let orderings = match self.number(grid, column) {
                    Some(bound) => against_number(grid, column, bound),
                    None => self.against_date(grid, column, options, date_orders, notes),
                };
                let orderings = orderings.map_err(|error| error.at(Key::Where))?;
                Ok(orderings.into_iter().map(|ordering| ordering.is_some_and(accepts)).collect())
            }
        }
    }

    fn is_listed(
        &self,
        grid: &dyn Grid,
        column: usize,
        options: &Options,
        notes: &mut Vec<Note>,
    ) -> Vec<bool> {
        let verbatim = options
            .categorical
            .iter()
            .flat_map(|list| list.split(','))
            .any(|name| names::positions(grid.names(), name).contains(&column));
        let texts = grid.column(column);
        let cells = texts.iter().zip(grid.numbers(column));
        let values: Vec<Value> =
            cells.map(|(text, cell)| Value::new(text, Cell::unpack(cell), verbatim)).collect();
        let typed = |text: &str| Value::new(&tidy(text), Cell::plain(text), verbatim);
        // A label or a number that itself holds a comma is tried whole first.
        let label = texts.iter().position(|text| text == self.value).filter(|_| self.value.contains(','));
        let whole = match label {
            Some(row) => Some(values[row].clone()),
            None => {
                self.number(grid, column).map(|number| Value::new(self.value, Cell::Number(number), verbatim))
            }
        };
        let items: Vec<(&str, Value)> = match whole {
            Some(value) => vec![(self.value, value)],
            None => self.value.split(',').map(str::trim).map(|item| (item, typed(item))).collect(),
        };
        let name = quoted(&grid.names()[column]);
        let mut is_listed = vec![false; values.len()];
        for (item, wanted) in items {
            let mut spellings: Vec<&String> = Vec::new();
            for row in (0..values.len()).filter(|&row| values[row] == wanted) {
                is_listed[row] = true;
                if spellings.len() < 4 && !spellings.contains(&&texts[row]) {
                    spellings.push(&texts[row]);
                }
            }
            if spellings.is_empty() {
                let remark = format!("no row has {} in {name}", quoted(item));
                notes.push(Note::guess(NoteKind::Spelling, remark, Key::Where));
            } else if spellings.len() > 1 && matches!(wanted, Value::Text(_)) {
                let remark = message!(
                    "in {}, read {} as {} ({} keeps them apart)",
                    &name,
                    listed(spellings, 4),
                    quoted(item),
                    Key::Categorical
                );
                notes.push(Note::new(NoteKind::Spelling, remark));
            }
        }
        is_listed
    }

    /// The value as one number. It may have a decimal comma if the column's cells do.
    fn number(&self, grid: &dyn Grid, column: usize) -> Option<f64> {
        if let Cell::Number(number) = Cell::plain(self.value) {
            return Some(number);
        }
        let with_comma = |text: &str| number::parse(text, Decimal::Comma).filter(|_| text.contains(','));
        let number = with_comma(self.value)?;
        let mut cells = grid.column(column).into_iter().zip(grid.numbers(column));
        cells.any(|(text, cell)| with_comma(&text) == Some(cell)).then_some(number)
    }

    /// How each cell compares with the value as a date. One with no time of day stands for its whole day.
    fn against_date(
        &self,
        grid: &dyn Grid,
        column: usize,
        options: &Options,
        date_orders: &mut DateOrders,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Option<Ordering>>> {
        let bound = date::parse_alone(self.value, options.date_order)
            .ok_or_else(|| self.not_a_bound(options.date_order))?;
        let name = &grid.names()[column];
        let (rows, texts): (Vec<usize>, Vec<String>) =
            grid.column(column).into_iter().enumerate().filter(|(_, text)| !dates::is_missing(text)).unzip();
        let dated =
            Dated { name, texts: &texts, place: &|at| grid.place(rows[at], column), rules: options.rules };
        let Reading { dates, order } =
            dated.read(options.date_order.or(date_orders.get(name).copied()), notes)?;
        date_orders.extend(order.map(|order| (name.clone(), order)));

        let markers = dates::marked_dates(&options.na, order);
        let mut orderings = vec![None; grid.rows()];
        for (&row, date) in rows.iter().zip(dates).filter(|(_, date)| !markers.contains(&date.seconds())) {
            let days = if bound.has_time { date.days } else { date.days.floor() };
            orderings[row] = days.partial_cmp(&bound.days);
        }
        Ok(orderings)
    }

    fn not_a_bound(&self, order: Option<DateOrder>) -> Error {
        let value = quoted(self.value);
        if date::parse(self.value, order.unwrap_or(DateOrder::Dmy)).is_some() {
            return Error::new(format!("{value} does not show whether the day or the month comes first"))
                .cure(message!("give {}, or write it as 2020-12-31", Key::DateOrder));
        }
        Error::new(format!("{value} cannot be put in order with the other side"))
            .cure("compare numbers with a number, and dates with a date such as 2020-12-31; for labels, use = or !=")
    }
}

/// How each cell compares with a number. A missing cell is neither less nor greater than anything.
fn against_number(grid: &dyn Grid, column: usize, bound: f64) -> Result<Vec<Option<Ordering>>> {
    let bound = level::as_typed(bound);
    let compare = |(row, cell): (usize, f64)| match Cell::unpack(cell) {
        Cell::Missing => Ok(None),
        Cell::Number(value) => Ok(level::as_typed(value).partial_cmp(&bound)),
        fault => Err(fault.fault(&grid.cell(row, column), Message::default()).at(grid.place(row, column))),
    };
    grid.numbers(column).into_iter().enumerate().map(compare).collect()
}
