//! The feature columns: numbers or text, as a table.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use foldwise::internal::words::{listed, quoted};
use foldwise::internal::{Correction, Key, Rules};
use foldwise::internal::{only_covariate, within_memory_limit};
use foldwise::{Field, Result, Table, message};

use super::cell::{Cell, Tally, level, marked_numbers, number, tidy};
use super::grid::{Grid, all};
use super::limits::{Budget, not_spared};
use super::note::{Note, NoteKind};
use super::pages::Floats;
use super::truths::{self, Candidate};
use super::{Decimal, Options, labels};

/// What a column is known to hold before it is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Unknown,
    Numbers,
    /// The rows before these were numbers.
    NumbersSoFar,
    Text,
    /// Text, which is then turned into dates.
    Dates,
}

impl Kind {
    fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Dates)
    }
}

pub(super) struct Feature {
    pub column: usize,
    pub name: Arc<str>,
    pub kind: Kind,
    pub block: Option<Arc<str>>,
    /// Whether it is read only for the steps that name it.
    pub is_only_covariate: bool,
    /// The declared order of its levels.
    pub order: Option<Arc<[String]>>,
}

impl Feature {
    pub fn new(column: usize, name: &str, kind: Kind) -> Self {
        Self { column, name: name.into(), kind, block: None, is_only_covariate: false, order: None }
    }

    /// Its field, with `levels` if it holds text.
    pub fn field(&self, levels: Option<Vec<String>>) -> Field {
        self.placed(match (levels, &self.order) {
            (Some(levels), Some(order)) => Field::text(self.name.clone(), levels).ordered(order.to_vec()),
            (Some(levels), None) => Field::text(self.name.clone(), levels),
            (None, _) => Field::numeric(self.name.clone()),
        })
    }

    /// The field, in its block and with its role.
    pub fn placed(&self, mut field: Field) -> Field {
        if let Some(block) = &self.block {
            field = field.in_block(block);
        }
        if self.is_only_covariate { only_covariate(field) } else { field }
    }
}

pub(super) fn read(
    grid: &dyn Grid,
    features: &[Feature],
    options: &Options,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<Table> {
    let columns: Vec<usize> = features.iter().map(|feature| feature.column).collect();
    let width = features.len();
    if let Some(cells) =
        grid.lend(&columns).filter(|_| features.iter().all(|feature| !feature.kind.is_text()))
    {
        let fields = features.iter().map(|feature| feature.field(None)).collect();
        return Ok(Table::from_rows(fields, grid.rows(), cells)?.with_memory_limit(budget.limit()));
    }
    let rows = all(grid.rows());
    budget.take_table(rows.len(), width)?;
    let count = rows.len() * width;
    let mut floats = Floats::new(count).map_err(|_| not_spared((count * size_of::<f64>()) as f64))?;
    let cells = floats.as_mut();
    grid.fill(&rows, &columns, cells);
    let mut tallies = Tally::of_columns(cells, width);
    let candidates = features.iter().enumerate().filter(|(_, feature)| !feature.kind.is_text());
    let candidates = candidates.map(|(slot, &Feature { column, kind, .. })| Candidate {
        slot,
        column,
        holds_numbers: kind != Kind::Unknown,
    });
    let markers = marked_numbers(&options.na, None, options.rules);
    let truths = truths::read(grid, candidates.collect(), cells, &mut tallies, &markers);

    let mut text_slots = Vec::new();
    for (slot, (&Feature { column, kind, ref name, .. }, tally)) in features.iter().zip(&tallies).enumerate()
    {
        let is_stored_as_text = || grid.is_text(column) && truths.binary_search(&slot).is_err();
        if kind.is_text() || (kind == Kind::Unknown && (is_stored_as_text() || tally.is_text(rows.len()))) {
            text_slots.push(slot);
        } else if let Some(row) = tally.first_fault {
            let otherwise = match kind {
                Kind::Unknown | Kind::NumbersSoFar => {
                    message!(", or read the column as text with {}", Key::Categorical.set(&**name))
                }
                _ => "; the column held numbers in training".into(),
            };
            let cell = Cell::unpack(cells[row * width + slot]);
            return Err(cell.fault(&grid.cell(row, column), otherwise).at(grid.place(row, column)));
        }
    }

    let text_size = rows.len() as f64 * text_slots.len() as f64 * size_of::<Cow<'_, str>>() as f64;
    budget.allow(text_size, || "its columns of text".to_owned())?;
    let texts = grid.texts(&rows, &text_slots.iter().map(|&slot| features[slot].column).collect::<Vec<_>>());
    let mut fields: Vec<Field> = features.iter().map(|feature| feature.field(None)).collect();
    let mut doubts = Doubts::default();
    for (position, &slot) in text_slots.iter().enumerate() {
        let column = texts.iter().skip(position).step_by(text_slots.len());
        let Levels { levels, merged } =
            encode(column, cells.iter_mut().skip(slot).step_by(width), options.rules);
        doubts.merged.extend(merged.map(|spellings| (&*features[slot].name, spellings)));
        if features[slot].kind == Kind::Unknown {
            doubts.add(
                &features[slot].name,
                &levels,
                tallies[slot].numbers(rows.len()) > tallies[slot].words,
            );
        }
        fields[slot] = features[slot].field(Some(levels));
    }
    doubts.note(notes);
    Ok(within_memory_limit(Table::from_rows(fields, rows.len(), floats)?, budget.limit()))
}

struct Levels {
    levels: Vec<String>,
    /// Two spellings that became one level, if any did.
    merged: Option<[String; 2]>,
}

/// Writes each text's position among the levels.
fn encode<'a>(
    texts: impl Iterator<Item = &'a Cow<'a, str>>,
    cells: impl Iterator<Item = &'a mut f64>,
    rules: Rules,
) -> Levels {
    let mut codes = HashMap::from_iter([(Cow::Borrowed(""), f64::NAN)]);
    // The first spelling of each level that was respelled.
    let mut respelled: HashMap<String, (f64, String)> = HashMap::new();
    let mut found = Levels { levels: Vec::new(), merged: None };
    for (text, cell) in texts.zip(cells) {
        let text = tidy(text);
        if let Some(&code) = codes.get(&text) {
            *cell = code;
            continue;
        }
        let name = if rules.has(Correction::Values) { level::name(&text) } else { Cow::Borrowed(&*text) };
        let as_written = || Some((*(name != text).then(|| codes.get(&*name))??, name.to_string()));
        let earlier = respelled.get(&*name).cloned().or_else(as_written);
        if let Some((code, spelling)) = earlier {
            *cell = code;
            found.merged.get_or_insert_with(|| [spelling, text.to_string()]);
        } else {
            *cell = found.levels.len() as f64;
            if name != text {
                respelled.insert(name.to_string(), (*cell, text.to_string()));
            }
            found.levels.push(name.into_owned());
        }
        codes.insert(text, *cell);
    }
    found
}

/// Columns that were read as text, and may not have been meant so.
#[derive(Default)]
struct Doubts<'a> {
    mostly_numbers: Vec<&'a str>,
    /// Each with an example.
    like_numbers: Vec<(&'a str, String)>,
    /// Each with two levels that differ only in letter case.
    twins: Vec<(&'a str, [String; 2])>,
    /// Each with two spellings that were read as one level.
    merged: Vec<(&'a str, [String; 2])>,
}

impl<'a> Doubts<'a> {
    fn add(&mut self, name: &'a str, levels: &[String], is_mostly_numbers: bool) {
        if is_mostly_numbers {
            self.mostly_numbers.push(name);
        } else if are_like_numbers(levels) {
            self.like_numbers.push((name, levels[0].clone()));
        }
        // They are kept apart, since genotypes such as `Aa` and `aa` differ in nothing else.
        let mut seen = HashMap::new();
        let twins = levels.iter().find_map(|level| Some([seen.insert(labels::folded(level), level)?, level]));
        self.twins.extend(twins.map(|twins| (name, twins.map(String::clone))));
    }

    fn note(&self, notes: &mut Vec<Note>) {
        if !self.mostly_numbers.is_empty() {
            let names = listed(&self.mostly_numbers, 3);
            notes.push(Note::new(
                NoteKind::TextFeature,
                message!(
                    "read {} as text, though most cells are numbers ({}, {})",
                    names,
                    Key::Na,
                    Key::Categorical
                ),
            ));
        }
        if let Some((_, example)) = self.like_numbers.first() {
            let names = listed(self.like_numbers.iter().map(|(name, _)| name), 3);
            let example = quoted(example);
            notes.push(Note::new(
                NoteKind::TextFeature,
                message!(
                    "read {} as text: cells such as {} have a unit or another decimal mark ({}, {})",
                    names,
                    example,
                    Key::Decimal,
                    Key::Categorical
                ),
            ));
        }
        if let Some((_, spellings)) = self.merged.first() {
            let names = listed(self.merged.iter().map(|(name, _)| name), 3);
            let remark =
                format!("read spellings of one value as one level in {names}: {}", listed(spellings, 2));
            notes.push(Note::new(NoteKind::Spelling, remark));
        }
        if let Some((_, twins)) = self.twins.first() {
            let names = listed(self.twins.iter().map(|(name, _)| name), 3);
            notes.push(Note::new(
                NoteKind::Spelling,
                format!(
                    "kept apart levels that differ only in case or spacing in {names}: {}",
                    listed(twins, 2)
                ),
            ));
        }
    }
}

/// Whether the levels are numbers with one unit, or numbers under a decimal mark that was not used.
fn are_like_numbers(levels: &[String]) -> bool {
    let mut units = HashSet::new();
    let is_measure = |level: &String| {
        let digits = level.trim_end_matches(|c: char| !c.is_ascii_digit());
        units.insert(level[digits.len()..].trim().to_owned());
        units.len() == 1
            && [Decimal::Point, Decimal::Comma].iter().any(|&mark| number::parse(digits, mark).is_some())
    };
    levels.len() > 1
        && levels.iter().filter(|level| Cell::plain(level) != Cell::Missing).all(is_measure)
        && !units.is_empty()
}
