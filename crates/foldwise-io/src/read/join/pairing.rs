//! One way of pairing the data's samples with a sheet's rows.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use foldwise::internal::words::quoted;
use foldwise::internal::{Correction, Rules};

use super::ids::{Index, Likeness, Matches};
use super::parts::IdPart;
use crate::read::cell::Cell;
use crate::read::grid::Grid;

/// The ids on one side of a join.
#[derive(Clone)]
pub(super) struct Side {
    /// The columns that hold them: none if the format gives them, and two for PLINK's `FID` and `IID`.
    pub columns: Vec<usize>,
    /// Whether they are a column with no name, which often holds row numbers.
    pub is_unnamed: bool,
    pub ids: Rc<[String]>,
    /// The part of each id that is matched, unless all of it is.
    pub part: Option<IdPart>,
    /// What is matched.
    pub keys: Rc<[String]>,
}

impl Side {
    pub fn new(columns: Vec<usize>, ids: Vec<String>) -> Self {
        let ids: Rc<[String]> = ids.into();
        Self { columns, is_unnamed: false, keys: ids.clone(), ids, part: None }
    }

    pub fn of_column(grid: &dyn Grid, column: usize) -> Self {
        Self { is_unnamed: grid.names()[column].is_empty(), ..Self::new(vec![column], grid.ids(column)) }
    }

    pub fn by_part(&self, part: IdPart) -> Self {
        Self { keys: part.of_each(&self.ids).into(), part: Some(part), ..self.clone() }
    }

    /// Whether several samples may share one row of the sheet.
    pub fn may_share(&self) -> bool {
        matches!(self.part, Some(IdPart::Captured(_)))
    }

    /// The columns' names in `grid`, unless they have none.
    pub fn names(&self, grid: &dyn Grid) -> Option<String> {
        let names = self.columns.iter().map(|&column| &grid.names()[column]).filter(|name| !name.is_empty());
        Some(names.map(|name| quoted(name)).collect::<Vec<_>>().join(" and "))
            .filter(|names| !names.is_empty())
    }
}

pub(super) struct Pairing {
    pub data: Side,
    pub sheet: Side,
    /// For each sample, the first row of the sheet that has its id.
    pub matches: Matches,
    /// The different ids that match.
    pub count: usize,
    /// Whether the ids that match are words. Numbers also match by chance, as row numbers do.
    pub is_words: bool,
    /// Whether most of them match as they are.
    is_exact: bool,
    /// The ids that match, times their share of all the ids. A count alone would let a sheet's row
    /// numbers match thousands of numbered genes as well as its sample names match the header.
    /// In a tie, words beat numbers, and then exact ids beat respelled ones.
    pub merit: (f64, bool, bool),
}

impl Pairing {
    /// `None` if no id matches. Each side comes with the index of its keys.
    pub fn new(
        (data, ours): (&Side, &Index<'_>),
        (sheet, theirs): (&Side, &Index<'_>),
        rules: Rules,
    ) -> Option<Self> {
        let mut matches = ours.find_in(theirs);
        let count = matches.iter().flatten().count();
        if count == 0 {
            return None;
        }
        let is_word = |key: &String| Cell::plain(key) == Cell::Word;
        let same = matches.iter().flatten().filter(|(_, likeness)| *likeness == Likeness::Same).count();
        let is_exact = 2 * same > count && sheet.part.is_none() && (data.part.is_none() || data.may_share());
        let is_words = matches.iter().flatten().any(|&(row, _)| is_word(&sheet.keys[row]));
        // A repeated id matches what its first copy does.
        for row in 0..matches.len() {
            if matches[row].is_none() {
                matches[row] = ours.position(&data.keys[row]).and_then(|first| matches[first]);
            }
        }
        let samples = if data.may_share() { matches.iter().flatten().count() } else { count } as f64;
        let score = samples * samples / matches.len() as f64;
        let merit = match rules.has(Correction::Joins) {
            true => (score, is_words, is_exact),
            false => (score, sheet.keys.iter().any(is_word), false),
        };
        Some(Self { data: data.clone(), sheet: sheet.clone(), matches, count, is_words, is_exact, merit })
    }

    /// Whether it matches most samples, and by more than row numbers.
    pub fn is_sure(&self) -> bool {
        let is_meant = self.is_words || (self.is_exact && !self.data.is_unnamed && !self.sheet.is_unnamed);
        is_meant && 2 * self.count > self.matches.len()
    }

    /// Each sample that matches, with its row of the sheet.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.matches.iter().enumerate().filter_map(|(sample, found)| Some((sample, (*found)?.0)))
    }

    /// Whether an id that matches is repeated, as the values of a measurement are.
    fn has_repeats(&self) -> bool {
        let matched: HashSet<&String> = self.pairs().map(|(_, row)| &self.sheet.keys[row]).collect();
        self.sheet.keys.iter().filter(|key| matched.contains(key)).count() > self.count
            || (self.pairs().count() > self.count && !self.data.may_share())
    }

    /// If this is as believable as `best` and disagrees with it, a pair that shows so.
    pub fn disputes(&self, best: &Self) -> Option<(usize, usize)> {
        let is_as_strong =
            (self.is_words, self.is_exact) >= (best.is_words, best.is_exact) && 2 * self.count > best.count;
        let is_stronger = self.is_words && !best.is_words && self.count > 1;
        if !(is_as_strong || is_stronger) || self.has_repeats() {
            return None;
        }
        let samples_by_row: HashMap<usize, usize> = best.pairs().map(|(sample, row)| (row, sample)).collect();
        self.pairs().find(|&(sample, row)| match best.matches[sample] {
            Some((other, _)) => best.sheet.keys[other] != best.sheet.keys[row],
            None => samples_by_row.contains_key(&row) && !best.data.may_share(),
        })
    }
}
