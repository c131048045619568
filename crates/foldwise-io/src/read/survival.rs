//! A survival outcome: a column of follow-up times, and one that says whether each ended in the event.

use foldwise::internal::names::names_censoring;
use foldwise::internal::words::{counted, listed, quoted};
use foldwise::internal::{Key, faulty_time};
use foldwise::{Code, Error, Message, Outcome, Result, Task, Warning, message};

use super::cell::{Cell, truth};
use super::grid::Grid;
use super::names::{find, positions};
use super::note::Note;
use super::target::{MISSING_CLASSES, numbers};
use super::{Options, labels};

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

    /// As the option is written.
    pub fn option(&self) -> String {
        self.value.as_ref().map_or_else(|| self.name.clone(), |value| format!("{}={value}", self.name))
    }
}

/// The target's column, and any event's. A target that is no column's name may be `TIME,EVENT` or `Surv(TIME, EVENT)`.
pub(super) fn find_target(names: &[String], options: &Options) -> Result<(Option<usize>, Option<Event>)> {
    let pair =
        options.target.as_deref().filter(|target| positions(names, target).is_empty()).and_then(|target| {
            target
                .strip_prefix("Surv(")
                .and_then(|inner| inner.strip_suffix(')'))
                .unwrap_or(target)
                .split_once(',')
        });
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

/// Reads both columns. A row that lacks either has no outcome.
pub(super) fn read(
    grid: &dyn Grid,
    time: usize,
    event: &Event,
    notes: &mut Vec<Note>,
    warnings: &mut Vec<Warning>,
) -> Result<Outcome> {
    let not_times = |error: Error| {
        error
            .cure(message!("give {} the length of follow-up as a number, such as days or years", Key::Target))
    };
    let mut times = numbers(grid, time, false, Message::default()).map_err(not_times)?.unwrap_or_default();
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
        Some(value) => {
            let wanted = named_value(value, &values).map_err(in_column)?;
            warnings.extend(competing(&event.name, wanted, &values));
            labels.iter().map(|label| label == wanted).collect()
        }
        None => {
            check_flags(&event.name, &values).map_err(in_column)?;
            labels.iter().map(|label| flag(label) == Some(true)).collect()
        }
    };
    times
        .iter_mut()
        .zip(&labels)
        .filter(|(_, label)| label.is_empty())
        .for_each(|(time, _)| *time = f64::NAN);
    Outcome::from_survival(times, events)
}

/// Whether a label says that there was an event, if it is a plain flag. cBioPortal writes `1:DECEASED`.
pub(super) fn flag(label: &str) -> Option<bool> {
    match label.split(':').next()?.to_lowercase().as_str() {
        "1" | "yes" => Some(true),
        "0" | "no" => Some(false),
        other => truth(other).map(|value| value == 1.0),
    }
}

fn named_value<'a>(value: &str, values: &'a [String]) -> Result<&'a String> {
    labels::meant(value, Cell::plain(value), values).ok_or_else(|| {
        Error::new(format!("no row has the event {}", quoted(value)))
            .cure(format!("its values are {}", listed(values, 8)))
    })
}

/// Refuses a column that could be read in more than one way.
fn check_flags(name: &str, values: &[String]) -> Result<()> {
    let option = |value: &str| Key::Event.set(format!("{name}={value}"));
    if values.iter().all(|value| flag(value).is_some()) {
        if !names_censoring(name) || values.iter().any(|value| value.contains(':')) {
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
