//! Reading a study's table: whole, or in chunks if it is past the memory limit.

use foldwise::internal::words::bytes;
use foldwise::internal::{Key, Rules, batch_columns, covariates, date_columns};
use foldwise::{Error, ErrorKind, Message, Result, message};
use foldwise_io::read::{self, Data, Memory, Note, NoteKind};

use crate::config::StudyConfig;

/// How a command can take its table.
pub(crate) enum Layout {
    /// In memory.
    Whole,
    /// In memory, with all that a run folder needs for a copy of it.
    WholeToCopy,
    /// In memory if it fits and chunks were not asked for, and otherwise in chunks.
    WholeOrChunks,
    /// In chunks, since working on the whole table met this error.
    ChunksAfter(Error),
}

/// Reads the table in `memory`, or else the study's file. Mistakes in the pipeline are found first,
/// because reading can be slow.
pub(crate) fn read_table(
    config: &StudyConfig,
    memory: Option<&Memory>,
    layout: Layout,
    limit: usize,
    rules: Rules,
) -> Result<Data> {
    let spec = config.spec()?;
    let options = read::Options {
        covariates: covariates(&spec),
        batch_columns: batch_columns(&spec),
        dates: date_columns(&spec),
        annotations: !config.no_checks,
        rules,
        ..config.reading(limit)
    };
    if let Some(memory) = memory {
        config.check_for_memory()?;
        return memory.read(&options, None, matches!(layout, Layout::WholeToCopy));
    }
    match layout {
        Layout::Whole | Layout::WholeToCopy => read::read(config.path()?, &options, None),
        Layout::WholeOrChunks if config.chunk_rows.is_some() => read_chunks(config, &options, None),
        Layout::WholeOrChunks => match read::read(config.path()?, &options, None) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                read_chunks(config, &options, Some(error))
            }
            whole => whole,
        },
        Layout::ChunksAfter(error) => read_chunks(config, &options, Some(error)),
    }
}

/// `too_large` is the error from the whole table, unless chunks were asked for.
fn read_chunks(config: &StudyConfig, options: &read::Options, too_large: Option<Error>) -> Result<Data> {
    let path = config.path()?;
    if let Some(obstacle) = config.needs_memory()? {
        return Err(cannot_stream(
            obstacle,
            read::memory_needed(path, options),
            options.max_memory,
            too_large,
        ));
    }
    let Some(mut data) = read::read_tall(path, options, config.chunk_rows.map(usize::from))? else {
        return Err(too_large.unwrap_or_else(|| {
            let problem = "only a file of delimited text or Parquet can be read in chunks, with samples in rows \
                           and no sheet";
            Error::new(problem).cure(message!("save it so, or leave out {}", Key::ChunkRows)).at(read::shown(path))
        }));
    };
    let needed = memory_for_scores(&data, config.repeats.unwrap_or(1));
    if needed > options.max_memory as f64 {
        let remark =
            message!("scoring so many rows may take {}, which is past {}", bytes(needed), Key::MaxMemory);
        data.notes.push(Note::new(NoteKind::Remark, remark));
    }
    Ok(data)
}

/// About how many bytes the rows' outcomes, folds and predictions take at their peak, as measured.
fn memory_for_scores(data: &Data, repeats: usize) -> f64 {
    let classes = data.target.as_ref().and_then(|(_, outcome)| outcome.classes());
    let outputs = classes.map_or(1, |classes| classes.names().len());
    data.table.rows() as f64 * (150.0 + 50.0 * repeats as f64 * (1 + outputs) as f64)
}

/// The refusal of an option, step or model that needs the whole table, which would take `needed` bytes.
fn cannot_stream(
    [name, instead]: [Message; 2],
    needed: Option<f64>,
    limit: usize,
    too_large: Option<Error>,
) -> Error {
    match (too_large, needed) {
        (None, _) => Error::new(message!("{} cannot learn from a table in chunks", name)).cure(message!(
            "leave out {}, or {}",
            Key::ChunkRows,
            instead
        )),
        (Some(_), Some(needed)) if needed > limit as f64 => Error::new(message!(
            "{} needs the whole table in memory, which takes about {}, past the memory limit of {}",
            name,
            bytes(needed),
            bytes(limit as f64)
        ))
        .with_kind(ErrorKind::OutOfMemory)
        .cure(message!("raise {}, or to work in chunks, {}", Key::MaxMemory, instead)),
        (Some(error), _) => error,
    }
}
