//! Options as keys and values: from a TOML file, or from a face.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use foldwise::internal::Key;
use foldwise::internal::words::{quoted, suggest};
use foldwise::{Error, ErrorKind, Result, message};
use toml::{Table, Value};

use super::options::StudyConfig;
use super::values::one;

/// Keys that say how a command runs. A file may hold them beside its study.
const COMMAND_KEYS: [&str; 6] = ["out", "json", "force", "threads", "strict", "quiet"];

impl StudyConfig {
    /// Reads a TOML file, such as a run's `study.toml`. Paths in it are relative to the file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        ConfigFile::read(path.as_ref(), &[])?.study(Self::default())
    }

    /// The study with these options. A key may have `_` for `-`, and an error names it as it was given.
    pub(crate) fn from_options(options: Table) -> Result<Self> {
        let known = option_keys();
        if let Some(key) = options.keys().find(|key| !known.contains(&hyphenated(key))) {
            let cure = suggest(key, known.iter().map(String::as_str).chain(COMMAND_KEYS));
            return Err(Error::new(format!("there is no option {}", quoted(key))).cure(cure));
        }
        deserialize(options)
    }
}

/// A TOML file of options.
#[derive(Debug)]
pub struct ConfigFile {
    path: PathBuf,
    study: Table,
    others: Table,
}

impl ConfigFile {
    /// Reads a file. Besides a study and the keys of every command, it may hold these `other_keys`.
    pub fn read(path: &Path, other_keys: &[&str]) -> Result<Self> {
        let known = option_keys();
        let is_other = |key: String| {
            !known.contains(&key) && COMMAND_KEYS.iter().chain(other_keys).any(|other| *other == key)
        };
        let options = parse(path).map_err(|error| error.at(path.display().to_string()))?;
        let (others, study) = options.into_iter().partition(|(key, _)| is_other(hyphenated(key)));
        Ok(Self { path: path.to_owned(), study, others })
    }

    /// Its study, with these `changes`.
    pub fn study(&self, changes: StudyConfig) -> Result<StudyConfig> {
        let changed = changes.given()?;
        let mut options = self.study.clone();
        // A value that is replaced need not be valid.
        options.retain(|key, value| !changed.contains_key(&hyphenated(key)) || check(key, value).is_ok());
        let mut study = StudyConfig::from_options(options).map_err(|error| self.blame(error))?;
        study.data = self.beside(study.data.as_deref());
        study.samples = self.beside(study.samples.as_deref());
        study.splits = self.beside(study.splits.as_deref());
        study.with_other_files(|path| self.beside(Some(path)).unwrap_or_default()).overridden_by(changes)
    }

    fn blame(&self, error: Error) -> Error {
        error.at(self.path.display().to_string())
    }

    /// The value of a key that is no part of the study.
    pub fn other<T, E: Display>(&self, key: &str, parse: fn(&str) -> Result<T, E>) -> Result<Option<T>> {
        let Some(value) = self.others.get(key) else { return Ok(None) };
        let text = one::<_, String>(value.clone()).map_err(|error| refusal(key, error.message()));
        let value =
            text.and_then(|text| text.as_deref().map(parse).transpose().map_err(|error| refusal(key, error)));
        value.map_err(|error| self.blame(error))
    }

    /// Where a path in the file leads.
    pub fn beside(&self, path: Option<&Path>) -> Option<PathBuf> {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        path.map(|path| if path == "-" { path.into() } else { folder.unwrap_or(Path::new(".")).join(path) })
    }
}

fn parse(path: &Path) -> Result<Table> {
    let text = std::fs::read_to_string(path).map_err(|error| {
        let cure = message!("check the path given to {}", Key::Config);
        Error::new(format!("cannot read it: {error}")).with_kind(ErrorKind::Io).cure(cure)
    })?;
    let text = text.trim_start_matches('\u{feff}');
    text.parse().map_err(|error: toml::de::Error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = 1 + before.filter(|&byte| byte == b'\n').count();
        Error::new(format!("line {line}: {}", error.message()))
            .cure("write each option as name = value, with text in quotes")
    })
}

/// Every key of a study. They come from the struct, so that a new field needs no other line.
pub fn option_keys() -> Vec<String> {
    match serde_json::to_value(StudyConfig::default()) {
        Ok(serde_json::Value::Object(fields)) => fields.keys().cloned().collect(),
        _ => Vec::new(),
    }
}

fn hyphenated(key: &str) -> String {
    key.replace('_', "-")
}

fn deserialize(options: Table) -> Result<StudyConfig> {
    let mut all = Table::new();
    for (key, value) in options {
        check(&key, &value)?;
        if all.insert(hyphenated(&key), value).is_some() {
            return Err(refusal(&key, "it is given twice"));
        }
    }
    all.try_into().map_err(|error| Error::new(error.message()))
}

/// Reading one option alone shows whether it is the one at fault.
fn check(key: &str, value: &Value) -> Result<()> {
    let alone = Table::from_iter([(hyphenated(key), value.clone())]);
    alone.try_into::<StudyConfig>().map(drop).map_err(|error| refusal(key, error.message()))
}

fn refusal(key: &str, reason: impl Display) -> Error {
    Error::new(format!("invalid value for {}: {reason}", quoted(key))).cure("correct it, or leave it out")
}
