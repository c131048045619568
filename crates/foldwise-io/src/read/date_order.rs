//! Reading a column of dates, in the one order of day, month and year that fits all of it.

use foldwise::internal::Key;
use foldwise::internal::words::quoted;
use foldwise::{Error, Message, Result, message};

use super::cell::date;
use super::note::{Note, NoteKind};
use super::options::DateOrder;

/// The text of a column of dates.
pub(super) struct Dated<'a> {
    pub name: &'a str,
    pub texts: &'a [String],
    /// Says where one of the texts is, for a message.
    pub place: &'a dyn Fn(usize) -> String,
}

impl Dated<'_> {
    /// Each text as days since 1970, and the order, if it was given or made a difference.
    pub fn days(
        &self,
        order: Option<DateOrder>,
        notes: &mut Vec<Note>,
    ) -> Result<(Vec<f64>, Option<DateOrder>)> {
        let Self { name, texts, place } = *self;
        let at = |row: usize, error: Error| error.at(place(row));
        // Each order's dates, as far as it can read them.
        let under = |order| texts.iter().map_while(|text| date::parse(text, order)).collect::<Vec<_>>();
        let is_whole = |days: &[f64]| days.len() == texts.len();
        let not_a_date = |row: usize, cure: Message| {
            at(
                row,
                Error::new(format!("{} is not a date that fits this column", quoted(&texts[row]))).cure(cure),
            )
        };
        if let Some(days) = order.map(under) {
            let cure = message!("check {}, or write it as 2020-12-31", Key::DateOrder);
            return if is_whole(&days) { Ok((days, order)) } else { Err(not_a_date(days.len(), cure)) };
        }
        let day_first = under(DateOrder::Dmy);
        let month_first = under(DateOrder::Mdy);
        let (days, order, first) = match (is_whole(&day_first), is_whole(&month_first)) {
            (true, true) => match (0..texts.len()).find(|&row| day_first[row] != month_first[row]) {
                None if !is_short_year_first(texts) => return Ok((day_first, None)),
                row => {
                    let row = row.unwrap_or(0);
                    let problem =
                        format!("{} is ambiguous, and no other date shows the order", quoted(&texts[row]));
                    let cure = message!(
                        "give {} if the day comes first, mdy if the month, or ymd if the year",
                        Key::DateOrder.set("dmy")
                    );
                    return Err(at(row, Error::new(problem).cure(cure)));
                }
            },
            (true, false) => (day_first, DateOrder::Dmy, "day"),
            (false, true) => (month_first, DateOrder::Mdy, "month"),
            (false, false) => match under(DateOrder::Ymd) {
                days if is_whole(&days) => (days, DateOrder::Ymd, "year"),
                _ => {
                    return Err(not_a_date(
                        day_first.len().max(month_first.len()),
                        "write it as 2020-12-31".into(),
                    ));
                }
            },
        };
        let guess = format!("read the dates in {} with the {first} first", quoted(name));
        let note = Note::guess(NoteKind::DateOrder, guess, Key::DateOrder);
        notes.extend((!notes.contains(&note)).then_some(note));
        Ok((days, Some(order)))
    }
}

/// Whether dates such as `01/01/05`, on which the other two orders agree, could start with the year.
fn is_short_year_first(texts: &[String]) -> bool {
    let differs = |text: &String| {
        date::parse(text, DateOrder::Ymd).is_some_and(|days| Some(days) != date::parse(text, DateOrder::Dmy))
    };
    texts.iter().all(differs)
}
