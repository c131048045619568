//! One condition on a column, such as `site=A,B` or `age>=18`.

use std::cmp::Ordering;

use foldwise::internal::Key;
use foldwise::internal::words::{listed, quoted};
use foldwise::{Error, Message, Result, message};

use crate::read::cell::{Cell, date, level, tidy, truth};
use crate::read::grid::Grid;
use crate::read::labels::folded;
use crate::read::names;
use crate::read::note::{Note, NoteKind};
use crate::read::options::{DateOrder, Options};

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
#[derive(PartialEq)]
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
    pub fn holds(&self, grid: &dyn Grid, options: &Options, notes: &mut Vec<Note>) -> Result<Vec<bool>> {
        let column = names::find(grid.names(), self.name, Key::Where)?;
        match self.test {
            Test::OneOf => Ok(self.is_listed(grid, column, options, notes)),
            Test::NoneOf => {
                Ok(self.is_listed(grid, column, options, notes).into_iter().map(|is| !is).collect())
            }
            Test::Order(accepts) => self.is_in_order(grid, column, accepts, options.date_order),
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
        // A label that itself holds a comma is tried whole first.
        let is_one_label =
            self.value.contains(char::is_alphabetic) && texts.iter().any(|text| text == self.value);
        let items: Vec<&str> =
            if is_one_label { vec![self.value] } else { self.value.split(',').map(str::trim).collect() };
        let name = quoted(&grid.names()[column]);
        let mut is_listed = vec![false; values.len()];
        for item in items {
            let wanted = typed(item);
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

    /// A missing cell is neither less nor greater than anything.
    fn is_in_order(
        &self,
        grid: &dyn Grid,
        column: usize,
        accepts: fn(Ordering) -> bool,
        order: Option<DateOrder>,
    ) -> Result<Vec<bool>> {
        let (bound, is_date) = match Cell::plain(self.value) {
            Cell::Number(bound) => (level::as_typed(bound), false),
            _ => (days(self.value, order).map_err(|error| error.at(Key::Where))?, true),
        };
        let texts = if is_date { grid.column(column) } else { Vec::new() };
        let holds = |(row, cell): (usize, f64)| {
            let value = match Cell::unpack(cell) {
                Cell::Missing => return Ok(false),
                _ if is_date => days(&texts[row], order),
                Cell::Number(value) => Ok(level::as_typed(value)),
                fault => Err(fault.fault(&grid.cell(row, column), Message::default())),
            };
            let value = value.map_err(|error| error.at(grid.place(row, column)).at(Key::Where))?;
            Ok(value.partial_cmp(&bound).is_some_and(accepts))
        };
        grid.numbers(column).into_iter().enumerate().map(holds).collect()
    }
}

fn days(text: &str, order: Option<DateOrder>) -> Result<f64> {
    let day_first = date::parse(text, order.unwrap_or(DateOrder::Dmy));
    let month_first = date::parse(text, order.unwrap_or(DateOrder::Mdy));
    match (day_first, month_first) {
        (Some(days), Some(same)) if days == same => Ok(days),
        (None, None) => Err(Error::new(format!("{} cannot be put in order with the other side", quoted(text)))
            .cure("compare numbers with a number, and dates with a date such as 2020-12-31; for labels, use = or !=")),
        _ => Err(Error::new(format!("{} does not show whether the day or the month comes first", quoted(text)))
            .cure(message!("give {}, or write it as 2020-12-31", Key::DateOrder))),
    }
}
