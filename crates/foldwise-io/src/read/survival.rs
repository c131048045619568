//! A survival outcome: a column of follow-up times, and one that says whether each ended in the event.

use foldwise::internal::names::{names_a_survivor, names_censoring};
use foldwise::internal::words::{counted, exact, listed, quoted, rounded};
use foldwise::internal::{Key, faulty_time};
use foldwise::{Code, Error, Message, Outcome, Result, Task, Warning, message};

use super::cell::{Cell, level, truth};
use super::grid::{Grid, StoredType};
use super::names::{find, positions};
use super::note::{Note, NoteKind};
use super::target::{MISSING_CLASSES, numbers};
use super::{Options, dates, labels};

/// The column that the option `event` names.
#[derive(Debug, Clone)]
pub struct Event {
    pub(super) column: usize,
    /// Its name.
    pub name: String,
    /// The value that marks an event, if one was given.
    value: Option<String>,
}

impl Event {
    fn find(names: &[String], option: &str) -> Result<Self> {
        let (name, value) = match option.split_once('=') {
            Some((name, value)) if positions(names, option).is_empty() => {
                (name.trim(), Some(value.trim().to_owned()))
            }
            _ => (option.trim(), None),
        };
        let column = find(names, name, Key::Event)?;
        Ok(Self { column, name: names[column].clone(), value })
    }

    /// With the value that marked the event in training, if that was in this column and none is given now.
    fn or_as_trained(self, trained: Option<&str>, notes: &mut Vec<Note>) -> Self {
        let value = trained.and_then(|option| option.strip_prefix(&self.name)?.strip_prefix('='));
        let Some(value) = value.filter(|_| self.value.is_none()) else { return self };
        let guess = format!("took {} in {} as the event, as in training", quoted(value), quoted(&self.name));
        notes.push(Note::guess(NoteKind::Target, guess, Key::Event));
        Self { value: Some(value.to_owned()), ..self }
    }

    /// As the option is written.
    pub fn option(&self) -> String {
        self.value.as_ref().map_or_else(|| self.name.clone(), |value| format!("{}={value}", self.name))
    }
}

/// The two parts of `TIME,EVENT` or `Surv(TIME, EVENT)`.
fn split_pair(target: &str) -> Option<(&str, &str)> {
    target.strip_prefix("Surv(").and_then(|inner| inner.strip_suffix(')')).unwrap_or(target).split_once(',')
}

/// Every name that the option `target` may stand for: itself, or those of a time and an event.
pub(super) fn possible_names(target: &str) -> Vec<&str> {
    match split_pair(target) {
        Some((time, event)) => {
            vec![target, time.trim(), event.split_once('=').map_or(event, |(name, _)| name).trim()]
        }
        None => vec![target],
    }
}

/// The target's column, and any event's. A target that is no column's name may be a pair of both.
pub(super) fn find_target(
    names: &[String],
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<(Option<usize>, Option<Event>)> {
    let pair =
        options.target.as_deref().filter(|target| positions(names, target).is_empty()).and_then(split_pair);
    let (target, event) = match pair {
        Some((_, rest))
            if options.event.is_some() || (rest.contains(',') && positions(names, rest).is_empty()) =>
        {
            return Err(Error::new("several targets are not supported")
                .cure(message!(
                    "name one column; for survival, name the time's, and give the event's to {}",
                    Key::Event
                ))
                .at(Key::Target));
        }
        Some((time, event)) => (Some(time.trim()), Some(event)),
        None => (options.target.as_deref(), options.event.as_deref()),
    };
    let target = target.map(|name| find(names, name, Key::Target)).transpose()?;
    let event = event.map(|option| Event::find(names, option)).transpose()?;
    let event = event.map(|event| event.or_as_trained(options.trained.event.as_deref(), notes));
    let roles =
        message!("give the follow-up time to {}, and the event's column to {}", Key::Target, Key::Event);
    match (&event, options.task) {
        (Some(event), _) if target.is_none_or(|target| target == event.column) => {
            Err(Error::new("an event needs its follow-up time, in another column").cure(roles))
        }
        (None, Some(Task::Survival)) => Err(Error::new("a survival study needs an event").cure(roles)),
        (Some(_), Some(Task::Classification | Task::Regression)) => Err(Error::new(
            "an event makes this a survival study",
        )
        .cure(message!("leave out {} or {}", Key::Task, Key::Event))),
        (Some(_), _) if options.positive.is_some() => {
            Err(Error::new("a survival study has no positive class").cure(message!(
                "leave out {}; to name the event's value, give {}",
                Key::Positive,
                Key::Event.set("COLUMN=VALUE")
            )))
        }
        _ => Ok((target, event)),
    }
}

/// Reads both columns. A row that lacks either has no outcome. In a table that `is_new`, no row need have the event.
pub(super) fn read(
    grid: &dyn Grid,
    time: usize,
    event: &Event,
    is_new: bool,
    notes: &mut Vec<Note>,
    warnings: &mut Vec<Warning>,
) -> Result<Outcome> {
    let mut times = follow_up(grid, time, notes)?;
    if let Some((row, error)) = faulty_time(&times) {
        return Err(error.at(grid.place(row, time)));
    }
    let mut labels = labels::read(grid, event.column, false, notes);
    labels.iter_mut().filter(|label| MISSING_CLASSES.contains(&label.as_str())).for_each(String::clear);
    let mut values: Vec<String> = labels.iter().filter(|label| !label.is_empty()).cloned().collect();
    values.sort_unstable();
    values.dedup();

    let in_column = |error: Error| error.at(format!("column {}", quoted(&event.name)));
    let events: Vec<bool> = match &event.value {
        Some(value) => match named_value(&event.name, value, &values) {
            Ok(wanted) => {
                warnings.extend(competing(&event.name, wanted, &values));
                labels.iter().map(|label| label == wanted).collect()
            }
            // With two values, one of them is more likely the event by another name.
            Err(_) if is_new && values.len() < 2 => {
                let remark = format!(
                    "no row has {} in {}, so all count as censored",
                    quoted(value),
                    quoted(&event.name)
                );
                notes.push(Note::guess(NoteKind::Spelling, remark, Key::Event));
                vec![false; labels.len()]
            }
            Err(error) => return Err(in_column(error)),
        },
        None => {
            check_flags(&event.name, &values).map_err(in_column)?;
            labels.iter().map(|label| flag(label) == Some(true)).collect()
        }
    };
    let lacks_event = |(time, label): (&f64, &String)| !time.is_nan() && label.is_empty();
    if let [only] = &values[..]
        && events.contains(&true)
        && times.iter().zip(&labels).any(lacks_event)
    {
        let problem = format!("it has only {} and missing cells, so no row would be censored", quoted(only));
        let cure =
            "if a missing cell means that there was no event, write 0 there; otherwise remove those rows";
        return Err(in_column(Error::new(problem).cure(cure)));
    }
    times
        .iter_mut()
        .zip(&labels)
        .filter(|(_, label)| label.is_empty())
        .for_each(|(time, _)| *time = f64::NAN);
    Outcome::from_survival(times, events)
}

/// The column of times. Durations are in seconds, as they are in any other column.
pub(super) fn follow_up(grid: &dyn Grid, column: usize, notes: &mut Vec<Note>) -> Result<Vec<f64>> {
    let seconds = |text: &String| match text {
        _ if dates::is_missing(text) => Some(f64::NAN),
        // pandas leaves out the time of day if no cell of the column has one.
        _ if text.ends_with(" days") => level::seconds(&format!("{text} 00:00:00")),
        _ => level::seconds(text),
    };
    let written: Option<Vec<f64>> = grid.column(column).iter().map(seconds).collect();
    let written = written.filter(|times| times.iter().any(|time| !time.is_nan()));
    if written.is_some() || grid.stored_type(column) == Some(&StoredType::Duration) {
        let remark = message!(
            "read the durations in {} as seconds, which is then the unit of {}",
            quoted(&grid.names()[column]),
            Key::Horizon
        );
        notes.push(Note::new(NoteKind::Advice, remark));
    }
    if let Some(times) = written {
        return Ok(times);
    }
    let cure = message!("give {} the length of follow-up as a number, such as days or years", Key::Target);
    Ok(numbers(grid, column, false, Message::default())
        .map_err(|error| error.cure(cure))?
        .unwrap_or_default())
}

/// Refuses horizons that all lie before the first event, which suggests that they are in another unit.
pub fn check_horizons(outcome: &Outcome) -> Result<()> {
    let Some(latest) = outcome.horizons().iter().copied().reduce(f64::max) else { return Ok(()) };
    let rows = outcome.values().iter().zip(outcome.events().unwrap_or_default());
    let times = rows.filter(|(time, is_event)| **is_event && !time.is_nan()).map(|(&time, _)| time);
    let Some(first) = times.clone().reduce(f64::min).filter(|&first| latest < first) else { return Ok(()) };
    let problem = format!(
        "the horizon {} is before every event, so all would be predicted to survive; the events run from {} to {}",
        exact(latest),
        rounded(first),
        rounded(times.fold(first, f64::max))
    );
    let cure =
        message!("give a later {}, in the unit of the times; durations are read as seconds", Key::Horizon);
    Err(Error::new(problem).cure(cure))
}

/// Whether a label says that there was an event, if it is a plain flag. cBioPortal writes `1:DECEASED`.
pub(super) fn flag(label: &str) -> Option<bool> {
    match label.split(':').next()?.to_lowercase().as_str() {
        "1" | "yes" => Some(true),
        "0" | "no" => Some(false),
        other => truth(other).map(|value| value == 1.0),
    }
}

fn named_value<'a>(name: &str, value: &str, values: &'a [String]) -> Result<&'a String> {
    labels::meant(value, Cell::plain(value), values).ok_or_else(|| {
        Error::new(format!("no row has the event {}", quoted(value))).cure(message!(
            "its values are {}; name one, as in {}",
            listed(values, 8),
            Key::Event.set(format!("{name}=VALUE"))
        ))
    })
}

/// Refuses a column that could be read in more than one way.
fn check_flags(name: &str, values: &[String]) -> Result<()> {
    let option = |value: &str| Key::Event.set(format!("{name}={value}"));
    if values.iter().all(|value| flag(value).is_some()) {
        if !(names_censoring(name) || names_a_survivor(name))
            || values.iter().any(|value| value.contains(':'))
        {
            return Ok(());
        }
        let spelled = |wanted: bool| values.iter().find(|value| flag(value) == Some(wanted)).cloned();
        let [no, yes] =
            [(false, "0"), (true, "1")].map(|(wanted, usual)| spelled(wanted).unwrap_or(usual.to_owned()));
        return Err(Error::new(format!(
            "its name suggests that {} may mark a censored row, and not an event",
            quoted(&yes)
        ))
        .cure(message!("if it does, give {}, and otherwise {}", option(&no), option(&yes))));
    }
    let is_death =
        |value: &&String| ["dead", "died", "deceased", "death"].contains(&value.to_lowercase().as_str());
    let example = values.iter().find(is_death).map_or("VALUE", String::as_str);
    let cure = match values {
        [one, two] if [one, two] == ["1", "2"] => {
            message!("if 2 is the event, as in R's survival, give {}", option("2"))
        }
        _ => message!(
            "name the value that marks the event, as in {}; every other then counts as censored",
            option(example)
        ),
    };
    Err(Error::new(format!(
        "an event is 1 or true and a censored row 0 or false, but the values are {}",
        listed(values, 6)
    ))
    .cure(cure))
}

fn competing(name: &str, wanted: &String, values: &[String]) -> Option<Warning> {
    let message = message!(
        "{} has {}, so {} all count as censored. If one is another kind of event, the predicted chance of {} is too \
         high. If one marks an unknown status, give it to {}.",
        quoted(name),
        counted(values.len(), "value"),
        listed(values.iter().filter(|value| *value != wanted), 4),
        quoted(wanted),
        Key::Na
    );
    (values.len() > 2).then(|| Warning::new(Code::CompetingEvents, message))
}
