//! `survival-pair`: an event flag and its follow-up time, in a study that does not treat them as survival.

use std::cmp::Reverse;
use std::collections::HashSet;

use foldwise::internal::Key;
use foldwise::internal::names::{names_a_follow_up, names_an_event, shared_words};
use foldwise::internal::words::quoted;
use foldwise::{Code, Warning, message};

use super::grid::Grid;
use super::labels;
use super::roles::Roles;
use super::survival::flag;
use super::target::MISSING_CLASSES;

/// With fewer distinct values, a column called `time` is more likely the visits of an experiment.
const LEAST_TIMES: usize = 8;
/// Words that make labels a vital status.
const VITAL: [&str; 9] =
    ["dead", "died", "death", "deceased", "alive", "living", "censored", "relapse", "event"];

pub(super) fn check(grid: &dyn Grid, roles: &Roles) -> Option<Warning> {
    let target = roles.target.filter(|_| roles.event.is_none())?;
    let names = grid.names();
    let others = || roles.features.iter().map(|feature| feature.column).chain(roles.time);
    let is_time = |&column: &usize| names_a_follow_up(&names[column]) && holds_times(grid, column);
    let as_event =
        |column: usize| names_an_event(&names[column]).then(|| event_option(grid, column)).flatten();
    // A study may have several endpoints.
    let unlikeness = |column: usize| Reverse(shared_words(&names[target], &names[column]));
    let (time, event, problem) = match as_event(target) {
        Some(event) => {
            let time = others().filter(is_time).min_by_key(|&column| unlikeness(column))?;
            let problem = match roles.time == Some(time) {
                true => message!(
                    "{} like its follow-up time. {} only puts folds in calendar order",
                    quoted(&names[time]),
                    Key::Time
                ),
                false => format!(
                    "the feature {} like its follow-up time, which gives it away",
                    quoted(&names[time])
                )
                .into(),
            };
            (time, event, message!("looks like an event flag, and {}", problem))
        }
        None if is_time(&target) => {
            // The flag may be in a sample sheet, and so no feature.
            let flags = (0..names.len()).filter_map(|column| Some((column, as_event(column)?)));
            let (column, event) = flags.min_by_key(|&(column, _)| unlikeness(column))?;
            let problem = format!(
                "looks like a follow-up time, and the column {} like its event flag, so some times are censored",
                quoted(&names[column])
            );
            (target, event, problem.into())
        }
        None => return None,
    };
    let message = message!(
        "The target {} {}. For a survival study, give {} {}.",
        quoted(&names[target]),
        problem,
        Key::Target.set(names[time].as_str()),
        Key::Event.set(event)
    );
    Some(Warning::new(Code::SurvivalPair, message))
}

fn holds_times(grid: &dyn Grid, column: usize) -> bool {
    let times: Vec<f64> = grid.numbers(column).into_iter().filter(|time| !time.is_nan()).collect();
    let distinct: HashSet<u64> = times.iter().map(|time| time.to_bits()).collect();
    distinct.len() >= LEAST_TIMES && times.iter().all(|&time| time >= 0.0)
}

/// What the option `event` would be, if the column holds flags or a vital status.
fn event_option(grid: &dyn Grid, column: usize) -> Option<String> {
    let mut values = labels::read(grid, column, false, &mut Vec::new());
    values.retain(|value| !value.is_empty() && !MISSING_CLASSES.contains(&value.as_str()));
    values.sort_unstable();
    values.dedup();
    let name = &grid.names()[column];
    let is_vital = |value: &String| VITAL.iter().any(|word| value.to_lowercase().contains(word));
    match &values[..] {
        [_, _] if values.iter().all(|value| flag(value).is_some()) => Some(name.clone()),
        [one, two] if [one, two] == ["1", "2"] => Some(format!("{name}=2")),
        [_, _] if values.iter().any(is_vital) => Some(format!("{name}=VALUE")),
        _ => None,
    }
}
