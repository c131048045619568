//! `--config`: options from a TOML file.
//!
//! Each key becomes the flag of the same name, so the file and the command line share one parser.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use clap::parser::ValueSource;
use foldwise::internal::words::{quoted, suggest};
use foldwise::{Error, Result};
use toml::Value;

/// A flag on the left sets aside the file's keys on the right, which would clash with it or which
/// were worked out for another choice.
const OVERRULES: [(&[&str], &[&str]); 4] = [
    (&["folds", "fold-column", "holdout", "splits"], &["folds", "splits"]),
    (&["model"], &["estimator"]),
    (&["target", "task"], &["positive", "metric"]),
    (&["target"], &["task"]),
];

/// If a file is named, the matches for `arguments` with its options added. Flags win.
pub fn apply(
    command: clap::Command,
    matches: &ArgMatches,
    arguments: &[OsString],
) -> Result<Option<ArgMatches>> {
    let Some((name, given)) = matches.subcommand() else { return Ok(None) };
    let (Some(path), Some(subcommand)) =
        (given.try_get_one::<PathBuf>("config").ok().flatten(), command.find_subcommand(name))
    else {
        return Ok(None);
    };
    let merge = || {
        let extra = to_arguments(path, &command, subcommand, given)?;
        let merged = arguments[..2].iter().chain(&extra).chain(&arguments[2..]);
        command
            .clone()
            .try_get_matches_from(merged)
            .map_err(|error| reason(&error).cure("correct that key in the file"))
    };
    merge().map(Some).map_err(|error| error.at(path.display().to_string()))
}

/// What the parser objects to, without its usage.
pub fn reason(error: &clap::Error) -> Error {
    let reason = error.to_string().split("\n\n").next().unwrap_or_default().replace("error: ", "");
    Error::new(reason.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn to_arguments(
    path: &Path,
    program: &clap::Command,
    command: &clap::Command,
    given: &ArgMatches,
) -> Result<Vec<OsString>> {
    let text = std::fs::read_to_string(path).map_err(|error| {
        Error::new(format!("cannot read it: {error}")).cure("check the path given to --config")
    })?;
    let table: toml::Table =
        text.trim_start_matches('\u{feff}').parse().map_err(|error: toml::de::Error| {
            let line = 1 + text
                .bytes()
                .take(error.span().map_or(0, |span| span.start))
                .filter(|&byte| byte == b'\n')
                .count();
            Error::new(format!("line {line}: {}", error.message()))
                .cure("write each option as name = value, with text in quotes")
        })?;
    let keys = || {
        command.get_arguments().filter_map(clap::Arg::get_long).filter(|key| *key != "config").chain(["data"])
    };
    let is_given = |key: &&str| given.value_source(&key.replace('-', "_")) == Some(ValueSource::CommandLine);

    let mut arguments = Vec::new();
    for (key, value) in &table {
        let flag = key.replace('_', "-");
        let Some(key) = keys().find(|known| *known == flag) else {
            // One file serves every command, and these two have no use for most of a study.
            let mut elsewhere = program.get_subcommands().flat_map(clap::Command::get_arguments);
            if ["inspect", "probe"].contains(&command.get_name())
                && elsewhere.any(|other| other.get_long() == Some(&flag))
            {
                continue;
            }
            return Err(Error::new(format!("there is no option {}", quoted(key)))
                .cure(suggest(key, keys().collect::<Vec<_>>())));
        };
        // A column that had a role in the file must not turn into a feature when a flag gives that to another.
        if ["target", "id", "group", "time", "batch"].contains(&key) && is_given(&key) && !is_given(&"data") {
            arguments.extend(texts(key, value)?.iter().map(|column| format!("--drop={column}").into()));
        }
        if is_given(&key)
            || OVERRULES.iter().any(|(flags, keys)| keys.contains(&key) && flags.iter().any(is_given))
        {
            continue;
        }
        // Nor must one that made the file's folds, when a flag replaces them.
        let is_replaced = ["fold-column", "holdout"].contains(&key) && OVERRULES[0].0.iter().any(is_given);
        let is_switch = command
            .get_arguments()
            .any(|flag| flag.get_long() == Some(key) && !flag.get_action().takes_values());
        for text in texts(key, value)? {
            arguments.extend(match key {
                _ if is_replaced => {
                    Some(format!("--drop={}", text.split('=').next().unwrap_or_default()).into())
                }
                "data" => Some(beside(path, &text).into()),
                "out" | "samples" | "splits" => Some(
                    [OsString::from(format!("--{key}=")), beside(path, &text).into()].into_iter().collect(),
                ),
                _ if is_switch && text == "false" => None,
                _ if is_switch && text == "true" => Some(format!("--{key}").into()),
                _ => Some(format!("--{key}={text}").into()),
            });
        }
    }
    Ok(arguments)
}

/// A path in the file is relative to the file.
fn beside(config: &Path, path: &str) -> PathBuf {
    if path == "-" {
        return path.into();
    }
    config.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")).join(path)
}

fn texts(key: &str, value: &Value) -> Result<Vec<String>> {
    Ok(match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => {
            let items = items.iter().map(|item| texts(key, item)).collect::<Result<Vec<_>>>()?.concat();
            if key == "steps" { vec![items.join(", ")] } else { items }
        }
        Value::Table(_) => {
            return Err(
                Error::new(format!("{} is a table", quoted(key))).cure("write each option at the top level")
            );
        }
        other => vec![other.to_string()],
    })
}
