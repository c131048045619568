//! Reads bytes as a file, and shows what came of them.

use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use foldwise::Result;
use foldwise::internal::Rules;
use foldwise_io::read::{self, Data, Expected, Form, Options};
use foldwise_io::write::{Output, OutputWriter};

pub fn plain() -> Options {
    Options { max_memory: 1 << 30, ..Options::default() }
}

/// The options by which a model or a run of format 1 reads its input.
pub fn as_format_1(options: Options) -> Options {
    Options { rules: Rules::of_format(1).unwrap(), ..options }
}

pub fn by_class() -> Options {
    Options { target: some("class"), ..plain() }
}

pub fn list(items: &[&str]) -> Vec<String> {
    items.iter().map(|&item| item.to_owned()).collect()
}

pub fn in_form(form: Form) -> Options {
    Options { form, ..plain() }
}

pub fn some(name: &str) -> Option<String> {
    Some(name.to_owned())
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

/// Reads `content` under a name that says nothing of its format.
pub fn attempt(content: impl AsRef<[u8]>, options: &Options) -> Result<Data> {
    attempt_new(content, options, None)
}

/// The same, perhaps as new data for a model.
pub fn attempt_new(
    content: impl AsRef<[u8]>,
    options: &Options,
    expected: Option<Expected<'_>>,
) -> Result<Data> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    read::read(file.path(), options, expected)
}

pub fn attempt_joined(content: impl AsRef<[u8]>, sheet: &str, options: Options) -> Result<Data> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, sheet).unwrap();
    attempt(content, &Options { samples: Some(file.path().to_owned()), ..options })
}

/// The ids and features as clean CSV.
pub fn csv(data: &Data) -> String {
    let mut text = Vec::new();
    OutputWriter::new(&mut text, None).add(Output::Table(&data.table)).unwrap();
    String::from_utf8(text).unwrap()
}

pub fn ids(data: &Data) -> Vec<String> {
    (0..data.table.rows()).map(|row| data.table.id(row)).collect()
}

/// Each row's class, with an empty one where it is missing.
pub fn classes(data: &Data) -> Vec<&str> {
    let outcome = &data.target.as_ref().unwrap().1;
    let name =
        |&code: &f64| if code.is_nan() { "" } else { &outcome.classes().unwrap().names()[code as usize] };
    outcome.values().iter().map(name).collect()
}

#[track_caller]
pub fn assert_notes(data: &Data, part: &str) {
    assert!(
        data.notes.iter().any(|note| note.to_string().contains(part)),
        "{part:?} is not in {:#?}",
        data.notes
    );
}

#[track_caller]
pub fn assert_refused(result: Result<Data>, parts: &[&str]) {
    let message = result.map(|data| csv(&data)).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

pub fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}
