//! Reading a column of dates, in the one order of day, month and year that fits all of it.

use foldwise::internal::words::quoted;
use foldwise::internal::{Correction, Key, Rules};
use foldwise::{Error, Message, Result, message};

use super::cell::date::{self, CENTURY_PIVOT, Date};
use super::note::{Note, NoteKind};
use super::options::DateOrder;

/// Two-digit years that are this close are taken to be meant in one century.
const NEAR_YEARS: u32 = 20;

/// The text of a column of dates.
pub(super) struct Dated<'a> {
    pub name: &'a str,
    pub texts: &'a [String],
    /// Says where one of the texts is, for a message.
    pub place: &'a dyn Fn(usize) -> String,
    pub rules: Rules,
}

/// What a column of dates was read as.
pub(super) struct Reading {
    /// One for each text.
    pub dates: Vec<Date>,
    /// The order, if it was given or made a difference.
    pub order: Option<DateOrder>,
}

impl Dated<'_> {
    pub fn read(&self, order: Option<DateOrder>, notes: &mut Vec<Note>) -> Result<Reading> {
        let reading = match order {
            Some(order) => self.in_order(order)?,
            None => self.in_any_order()?,
        };
        let mut guesses = Vec::new();
        if let (None, Some(found)) = (order, reading.order) {
            let first = match found {
                DateOrder::Dmy => "day",
                DateOrder::Mdy => "month",
                DateOrder::Ymd => "year",
            };
            let guess = format!("read the dates in {} with the {first} first", quoted(self.name));
            guesses.push(Note::guess(NoteKind::DateOrder, guess, Key::DateOrder));
        }
        if self.rules.has(Correction::Dates) {
            guesses.extend(self.check_century(&reading.dates)?);
        }
        guesses.retain(|guess| !notes.contains(guess));
        notes.append(&mut guesses);
        Ok(reading)
    }

    /// The dates, as far as this order can read them.
    fn under(&self, order: DateOrder) -> Vec<Date> {
        let parse = |text: &String| {
            let as_before = (!self.rules.has(Correction::Dates)).then(|| date::parse(text, DateOrder::Dmy));
            as_before.flatten().filter(|date| date.names_month).or_else(|| date::parse(text, order))
        };
        self.texts.iter().map_while(parse).collect()
    }

    fn in_order(&self, order: DateOrder) -> Result<Reading> {
        let dates = self.under(order);
        if dates.len() < self.texts.len() {
            let cure = message!("check {}, or write it as 2020-12-31", Key::DateOrder);
            return Err(self.not_a_date(dates.len(), cure));
        }
        Ok(Reading { dates, order: Some(order) })
    }

    fn in_any_order(&self) -> Result<Reading> {
        let is_whole = |dates: &[Date]| dates.len() == self.texts.len();
        let day_first = self.under(DateOrder::Dmy);
        let month_first = self.under(DateOrder::Mdy);
        match (is_whole(&day_first), is_whole(&month_first)) {
            (true, true) => {
                let differs = |&row: &usize| day_first[row] != month_first[row];
                match (0..day_first.len()).find(differs).or_else(|| self.year_may_be_first(&day_first)) {
                    Some(row) => Err(self.ambiguous(row)),
                    None => Ok(Reading { dates: day_first, order: None }),
                }
            }
            // Where the year comes first, it is followed by a hyphen.
            (true, false) => {
                match self.year_may_be_first(&day_first).filter(|&row| self.texts[row].contains('-')) {
                    Some(row) => Err(self.ambiguous(row)),
                    None => Ok(Reading { dates: day_first, order: Some(DateOrder::Dmy) }),
                }
            }
            (false, true) => Ok(Reading { dates: month_first, order: Some(DateOrder::Mdy) }),
            (false, false) => {
                match self.under(DateOrder::Ymd) {
                    dates if is_whole(&dates) => Ok(Reading { dates, order: Some(DateOrder::Ymd) }),
                    _ => Err(self
                        .not_a_date(day_first.len().max(month_first.len()), "write it as 2020-12-31".into())),
                }
            }
        }
    }

    /// If every date could start with its year, a row such as `22-04-25` for which that differs from `day_first`.
    /// `22-Apr-25` is how spreadsheets write the day first, and is not in doubt.
    fn year_may_be_first(&self, day_first: &[Date]) -> Option<usize> {
        let is_open = |date: &Date| date.guessed_year.is_some() && !date.names_month;
        if !self.rules.has(Correction::Dates) || !day_first.iter().any(is_open) {
            return None;
        }
        let year_first = Some(self.under(DateOrder::Ymd)).filter(|dates| dates.len() == day_first.len())?;
        (0..day_first.len()).find(|&row| is_open(&day_first[row]) && day_first[row] != year_first[row])
    }

    /// Notes the century of two-digit years, and refuses a column in which years such as 64 and 71 part at the pivot.
    /// Today's date plays no part, or a run would stop verifying.
    fn check_century(&self, dates: &[Date]) -> Result<Option<Note>> {
        let years = || dates.iter().enumerate().filter_map(|(row, date)| Some((date.guessed_year?, row)));
        let (Some((first, first_row)), Some((last, last_row))) = (years().min(), years().max()) else {
            return Ok(None);
        };
        if last + NEAR_YEARS >= first + 100 {
            let problem = format!(
                "two-digit years start at 19{CENTURY_PIVOT}, so {} would be in {last}, and {} in {first}",
                quoted(&self.texts[last_row]),
                quoted(&self.texts[first_row])
            );
            return Err(Error::new(problem)
                .cure("write the years with four digits")
                .at((self.place)(last_row)));
        }
        let guess = format!(
            "read the year {:02} in {} as {last}; if that is wrong, write the years with four digits",
            last % 100,
            quoted(self.name)
        );
        Ok(Some(Note::new(NoteKind::DateOrder, guess)))
    }

    fn not_a_date(&self, row: usize, cure: Message) -> Error {
        let problem = format!("{} is not a date that fits this column", quoted(&self.texts[row]));
        Error::new(problem).cure(cure).at((self.place)(row))
    }

    fn ambiguous(&self, row: usize) -> Error {
        let problem = format!("{} is ambiguous, and no other date shows the order", quoted(&self.texts[row]));
        let cure = message!(
            "give {} if the day comes first, mdy if the month, or ymd if the year",
            Key::DateOrder.set("dmy")
        );
        Error::new(problem).cure(cure).at((self.place)(row))
    }
}
