//! Blocks: further files of the same samples, and named sets of columns.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use foldwise::internal::words::{counted, quoted};
use foldwise::internal::{Correction, DATA, INDICATORS, Key, SHEET, Worded};
use foldwise::{Column, Error, Field, Result, Warning, message};

use super::cell::Spelling;
use super::file::File;
use super::grid::Columns;
use super::join::block::{self, Block, MainIds};
use super::limits::Budget;
use super::note::{Note, NoteKind};
use super::options::{Expected, Form, Options};
use super::samples::{Samples, Sheet};
use super::source::{Source, shown};
use super::{first_column, layout, names, open};

/// The two parts of an option's `NAME=VALUE`.
fn named(text: &str, option: Key) -> Result<(&str, &str)> {
    let example = if option == Key::Block { "mirna=mirna.csv" } else { "mirna=hsa-*" };
    let refuse = |problem: String| {
        Err(Error::new(problem).cure(message!("write it as in {}", option.set(example))).at(option))
    };
    let is_word = |name: &str| {
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    match text.split_once('=').map(|(name, value)| (name.trim(), value)) {
        None | Some((_, "")) => refuse(format!("{} lacks a name or a value", quoted(text))),
        Some((name, _)) if !is_word(name) => {
            refuse(format!("the name {} is not a word of letters, digits and _", quoted(name)))
        }
        Some((name, _)) if name == INDICATORS || (option == Key::Block && [DATA, SHEET].contains(&name)) => {
            refuse(format!("@{name} has a meaning already, so a block cannot be called that"))
        }
        Some(parts) => Ok(parts),
    }
}

/// The name and the path in a value of the option `block`.
pub fn named_file(text: &str) -> Result<(&str, &Path)> {
    named(text, Key::Block).map(|(name, file)| (name, Path::new(file)))
}

/// What the joining of blocks adds to.
pub(super) struct Findings<'a> {
    pub sources: &'a mut Vec<Source>,
    pub forms: &'a mut BTreeMap<String, Form>,
    pub notes: &'a mut Vec<Note>,
    pub warnings: &'a mut Vec<Warning>,
}

/// Joins each block to the samples of the file called `main`. New data has no use for one that its model does not need.
pub(super) fn join(
    mut samples: Samples,
    main: &str,
    options: &Options,
    expected: Option<Expected<'_>>,
    budget: &mut Budget,
    found: Findings<'_>,
) -> Result<Samples> {
    let Findings { sources, forms, notes, warnings } = found;
    for (number, text) in options.block.iter().enumerate() {
        let (name, path) = named_file(text)?;
        if options.block[..number]
            .iter()
            .any(|earlier| named_file(earlier).is_ok_and(|(other, _)| other == name))
        {
            return Err(Error::new(format!("two blocks are called {}", quoted(name)))
                .cure("give each its own name")
                .at(Key::Block));
        }
        if expected.is_some_and(|expected| !expected.fields.iter().any(|field| field.block() == Some(name))) {
            notes.push(Note::new(
                NoteKind::LeftOut,
                format!("did not read the block {}, which the model does not need", quoted(name)),
            ));
            continue;
        }
        let (column, ids) = ids(&samples, options, expected)?;
        // The options of the main table say nothing about how a block is laid out.
        let own = Options {
            id: column.clone().filter(|column| !column.is_empty()),
            na: options.na.clone(),
            rules: options.rules,
            max_memory: options.max_memory,
            ..Options::default()
        };
        let ids = MainIds { sheet: as_sheet(column, &ids, main, options), rows: ids };
        let usual = options.form.for_joined(options.trained.forms.blocks.get(name));
        let mut file = File { usual, ..File::new(path, &own, budget) };
        let (source, content) = open::open(&mut file, None).map_err(with_own_cure)?;
        let mut guesses = file.notes;
        let mut matches = Vec::new();
        let attach = || {
            let theirs =
                layout::orient(content, Some(&ids.sheet), &[], &own, &Form::default(), &mut guesses)?;
            let block = Block { name, file: &source.name, samples: theirs };
            block::attach(samples, &ids, block, &own, &mut matches, warnings)
        };
        samples =
            attach().map_err(|error| with_own_cure(error).at(format!("in the block {}", shown(path))))?;
        for note in guesses.into_iter().map(without_option).chain(matches) {
            notes.push(Note::new(note.kind, message!("in the block {}, {}", quoted(name), note.message)));
        }
        forms.insert(name.to_owned(), file.found);
        sources.push(source);
    }
    Ok(samples)
}

/// A guess about a block's file, which no option can overrule.
fn without_option(note: Note) -> Note {
    match note.guess {
        Some(guess) => Note::new(note.kind, message!("{} (if that is wrong, save it as a plain CSV)", guess)),
        None => note,
    }
}

/// An error about a block's file. Most options that its cure could name are the main table's alone.
fn with_own_cure(mut error: Error) -> Error {
    let is_out_of_reach = Cell::new(false);
    error.rename(&|key| {
        let reaches = matches!(key, Key::Id | Key::Block | Key::Na | Key::MaxMemory);
        is_out_of_reach.set(is_out_of_reach.get() || !reaches);
        key
    });
    if !is_out_of_reach.get() {
        return error;
    }
    error.cure(
        "save the block as a plain CSV in UTF-8: a header, then one row for each sample, with a cell for each column \
         and its id spelled as in the main table",
    )
}

/// The name of the main table's column of ids, if it has one, and each row's id.
fn ids(
    samples: &Samples,
    options: &Options,
    expected: Option<Expected<'_>>,
) -> Result<(Option<String>, Vec<String>)> {
    let grid = &*samples.grid;
    let names = grid.names();
    let given = options
        .id
        .as_ref()
        .filter(|_| !samples.is_keyed)
        .map(|id| names::find(names, id, Key::Id))
        .transpose()?;
    if let (None, Some(ids)) = (given, &samples.ids) {
        let of_sheet =
            || (samples.own..grid.width()).find(|&column| samples.is_keyed && grid.ids(column) == *ids);
        return Ok((options.id.clone().or_else(|| Some(names[of_sheet()?].clone())), ids.clone()));
    }
    let trained =
        || names.iter().position(|name| Some(name.as_str()) == expected.and_then(|expected| expected.id));
    let first = || first_column::first_column_ids(grid).map(|_| 0);
    let column = given.or_else(trained).or_else(first).ok_or_else(|| {
        Error::new("a block is joined by id, and this table has no ids")
            .cure(message!("name their column with {}", Key::Id))
    })?;
    Ok((Some(names[column].clone()), grid.ids(column)))
}

/// A sheet with each id of the file called `main` once, since repeated measures share a block's row.
fn as_sheet(column: Option<String>, ids: &[String], main: &str, options: &Options) -> Sheet {
    let mut seen = HashSet::new();
    let distinct = ids.iter().filter(|id| seen.insert(*id)).cloned().collect();
    let columns = vec![(column.unwrap_or_else(|| "id".to_owned()), Column::Text(distinct))];
    let grid = Columns::typed(columns, Spelling::new(None, &[], options.rules));
    Sheet { grid: Box::new(grid), name: main.to_owned(), is_positional: false, is_main: true }
}

/// The columns that have one of these `names` in a block's own file.
pub(super) fn namesakes(samples: &Samples, names: &[&str]) -> Vec<usize> {
    let is_namesake = |&column: &usize| {
        let own = samples.grid.names()[column].split_once(':');
        own.is_some_and(|(_, own)| names.iter().any(|name| name.eq_ignore_ascii_case(own)))
    };
    samples.blocks.iter().flat_map(|(_, columns)| columns.clone()).filter(is_namesake).collect()
}

/// The block of each column of the grid. The main table's have none.
pub(super) fn of_columns<'a>(samples: &'a Samples, options: &'a Options) -> Result<Vec<Option<&'a str>>> {
    let mut blocks = vec![None; samples.grid.width()];
    if options.rules.has(Correction::RowSteps) {
        blocks[samples.own..].fill(Some(SHEET));
    }
    for (name, columns) in &samples.blocks {
        blocks[columns.clone()].fill(Some(name.as_str()));
    }
    if options.block_columns.is_empty() {
        return Ok(blocks);
    }
    // The copy of a table names its blocks' columns one by one, and there may be thousands.
    let distinct = names::distinct(samples.grid.names());
    let positions: HashMap<&str, usize> =
        distinct.iter().enumerate().map(|(column, name)| (&**name, column)).collect();
    for text in &options.block_columns {
        let (name, list) = named(text, Key::BlockColumns)?;
        let columns = match positions.get(list) {
            Some(&column) => [column].into(),
            None => {
                names::find_all(samples.grid.names(), blocks.len(), &[list.to_owned()], Key::BlockColumns)?
            }
        };
        columns.into_iter().for_each(|column| blocks[column] = Some(name).filter(|&name| name != DATA));
    }
    Ok(blocks)
}

/// The option `block-columns` that gives these features their blocks again.
pub(super) fn as_option<'a>(fields: impl Iterator<Item = &'a Field> + Clone) -> Vec<String> {
    let mut is_prefixed: HashMap<&str, bool> =
        fields.clone().filter_map(Field::block).map(|block| (block, true)).collect();
    for field in fields.clone() {
        let prefix = field.name().split_once(':').map(|(prefix, _)| prefix);
        for block in [prefix, field.block()].into_iter().flatten().filter(|_| prefix != field.block()) {
            is_prefixed.entry(block).and_modify(|is_prefixed| *is_prefixed = false);
        }
    }
    let item = |field: &Field| {
        let block = field.block()?;
        Some(if is_prefixed[block] {
            format!("{block}={block}:*")
        } else {
            format!("{block}={}", field.name())
        })
    };
    let mut items: Vec<String> = fields.filter_map(item).collect();
    items.dedup();
    items
}

/// Refuses new data that lacks the whole of a block that came from a file of its own.
pub(super) fn require(fields: &[Field], names: &[String]) -> Result<()> {
    let from_file = |field: &Field| {
        Some(field.block()?.to_owned() + ":").filter(|prefix| field.name().starts_with(prefix))
    };
    let mut prefixes: Vec<String> = fields.iter().filter_map(from_file).collect();
    prefixes.dedup();
    let Some(prefix) = prefixes.iter().find(|prefix| !names.iter().any(|name| name.starts_with(*prefix)))
    else {
        return Ok(());
    };
    let block = prefix.trim_end_matches(':');
    let count = counted(fields.iter().filter(|field| field.block() == Some(block)).count(), "feature");
    Err(Error::new(format!(
        "the pipeline needs {count} of the block {}, which the new data lacks",
        quoted(block)
    ))
    .cure(message!(
        "give it with {}, or fit a model without that block",
        Key::Block.set(format!("{block}=FILE"))
    )))
}
