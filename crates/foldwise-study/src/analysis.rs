//! A study that is ready to be carried out.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldwise::internal::{
    Chunks, Outside, Rules, Spelling, Worded, as_key, in_chunks, on_checks, under, with_outside,
};
use foldwise::{Design, ErrorKind, Given, Message, Result, Study, Table, Warning};
use foldwise_io::read::{Data, Memory, Note, NoteKind};
use foldwise_io::splits;

use crate::advice::advice;
use crate::config::{StudyConfig, Threshold};
use crate::loaded::Loaded;
use crate::reading::{Layout, read_table};

type OnNotes = Arc<dyn Fn(&[Note]) + Send + Sync>;
type OnWarnings = Arc<dyn Fn(&[Warning]) + Send + Sync>;
type OnProgress = Arc<dyn Fn(usize, usize) + Send + Sync>;

/// Carries out any command on a study.
///
/// The first command reads the table, and later ones use that reading, as do clones. Only a change between
/// memory and chunks reads it again. Work runs on the current rayon pool, and its results do not
/// depend on the pool's size.
///
/// ```
/// use foldwise_study::{Analysis, StudyConfig};
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
///
/// let mut config = StudyConfig::new("examples/breast_cancer.csv");
/// config.target = Some("diagnosis".into());
/// config.repeats = Some(1);
/// let analysis = Analysis::new(config);
/// assert_eq!(analysis.table()?.width(), 30);
///
/// println!("{}", analysis.cv()?.report());
/// let model = analysis.fit()?.model;
/// assert_eq!(model.fitted().training_rows(), 569);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Analysis {
    pub(crate) config: Arc<StudyConfig>,
    pub(crate) spelling: Spelling,
    /// The table, if it is not a file.
    pub(crate) memory: Option<Memory>,
    /// The features, if they lie on a cluster. The table then has only the columns with roles.
    pub(crate) partitions: Option<Arc<dyn Chunks>>,
    pub(crate) outside: Outside,
    /// Fixed at the start, since less memory is free once the table has been read.
    pub(crate) memory_limit: usize,
    /// Today's, unless an older run is being verified.
    pub(crate) rules: Rules,
    splits: Option<Arc<Vec<Given>>>,
    on_notes: Option<OnNotes>,
    on_warnings: Option<OnWarnings>,
    on_progress: Option<OnProgress>,
    /// The advice that has been given, so that none is given twice.
    advice: Arc<Mutex<Vec<Note>>>,
    data: Arc<Mutex<Option<Arc<Data>>>>,
}

impl Analysis {
    /// An analysis of this study. Nothing is read or checked until a command needs it.
    pub fn new(config: StudyConfig) -> Self {
        Self {
            memory_limit: config.memory_limit(),
            config: Arc::new(config),
            spelling: as_key,
            memory: None,
            partitions: None,
            outside: Outside::default(),
            rules: Rules::default(),
            splits: None,
            on_notes: None,
            on_warnings: None,
            on_progress: None,
            advice: Arc::default(),
            data: Arc::default(),
        }
    }

    /// Uses these splits, whose rows count from 0 in the table as it is read. A saved run records them.
    #[must_use]
    pub fn splits(self, splits: Vec<Given>) -> Self {
        Self { splits: Some(Arc::new(splits)), data: Arc::default(), ..self }
    }

    /// The same analysis under these rules, which reads the table again if they are others.
    pub(crate) fn under(&self, rules: Rules) -> Self {
        let data = if rules == self.rules { self.data.clone() } else { Arc::default() };
        Self { rules, data, ..self.clone() }
    }

    /// An analysis of the same table under other options, which reads it again.
    pub(crate) fn with_config(&self, config: StudyConfig) -> Self {
        Self { config: Arc::new(config), data: Arc::default(), ..self.clone() }
    }

    /// Calls `report` with the guesses that were made about the table, as soon as it has been read.
    #[must_use]
    pub fn on_notes(self, report: impl Fn(&[Note]) + Send + Sync + 'static) -> Self {
        Self { on_notes: Some(Arc::new(report)), ..self }
    }

    /// Calls `report` before any model is fitted, with the warnings that are known by then. It may hear a warning
    /// again if the work turns to chunks. The result has them all too.
    #[must_use]
    pub fn on_warnings(self, report: impl Fn(&[Warning]) + Send + Sync + 'static) -> Self {
        Self { on_warnings: Some(Arc::new(report)), ..self }
    }

    /// Calls `report` from the working threads with the number of fits done, and the number in all.
    #[must_use]
    pub fn on_progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(report)), ..self }
    }

    /// The study.
    pub fn config(&self) -> &StudyConfig {
        &self.config
    }

    /// The features, with the rows' ids.
    pub fn table(&self) -> Result<Table> {
        Ok(self.load(Layout::Whole)?.data.table.clone())
    }

    /// The guesses that were made about the table, and any advice on the options. There are none until a
    /// command has read it.
    pub fn notes(&self) -> Vec<Note> {
        let mut notes = self.cache().as_ref().map(|data| data.notes.clone()).unwrap_or_default();
        notes.extend_from_slice(&self.advice.lock().unwrap_or_else(PoisonError::into_inner));
        notes
    }

    /// The engine's study of a table that is about to be fitted. The listener hears any advice on it first.
    fn advised_study(&self, loaded: &Loaded) -> Result<Study> {
        let study = self.study(loaded)?;
        let mut given = self.advice.lock().unwrap_or_else(PoisonError::into_inner);
        for message in advice(&study, loaded) {
            let note = Note::new(NoteKind::Advice, message).spelled(self.spelling);
            if !given.contains(&note) {
                if let Some(report) = &self.on_notes {
                    report(std::slice::from_ref(&note));
                }
                given.push(note);
            }
        }
        let Some(report) = self.on_warnings.clone() else { return Ok(study) };
        let loaded = loaded.clone();
        let listener = move |warnings: &[Warning]| {
            let mut warnings = warnings.to_vec();
            loaded.complete(&mut warnings);
            report(&warnings);
        };
        Ok(on_checks(study, Arc::new(listener)))
    }

    /// Tells the listener of something other than a guess.
    pub(crate) fn remark(&self, message: Message) -> Note {
        let note = Note::new(NoteKind::Remark, message).spelled(self.spelling);
        if let Some(report) = &self.on_notes {
            report(std::slice::from_ref(&note));
        }
        note
    }

    fn cache(&self) -> MutexGuard<'_, Option<Arc<Data>>> {
        self.data.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The table as it was last read, or else read now.
    pub(crate) fn load(&self, layout: Layout) -> Result<Loaded> {
        let suits = |data: &Arc<Data>| match layout {
            Layout::Whole => data.spool.is_none(),
            Layout::WholeOrChunks => data.spool.is_some() || self.config.chunk_rows.is_none(),
            Layout::WholeToCopy | Layout::ChunksAfter(_) => false,
        };
        let cached = self.cache().clone().filter(suits);
        let data = match cached {
            Some(data) => data,
            None => self.read(layout)?,
        };
        let columns = match &self.partitions {
            Some(partitions) => Table::from_rows(partitions.fields(), 0, [])?,
            None => data.columns().clone(),
        };
        Ok(Loaded { config: self.config.clone(), data, columns, spelling: self.spelling })
    }

    fn read(&self, layout: Layout) -> Result<Arc<Data>> {
        self.config.check(self.splits.is_some())?;
        // An earlier reading is dropped first, to make room. Its splits stay, even if their file has changed.
        let (earlier_notes, earlier_splits) =
            self.cache().take().map(|data| (data.notes.clone(), data.splits.clone())).unwrap_or_default();
        let splits = match (earlier_splits, &self.config.splits) {
            (None, Some(path)) => Some(splits::read(path, self.memory_limit)?),
            (earlier, _) => earlier.or_else(|| self.splits.as_deref().cloned()),
        };
        let mut data = read_table(&self.config, self.memory.as_ref(), layout, self.memory_limit, self.rules)?;
        data.splits = splits;
        data.notes.spell(self.spelling);
        data.warnings.spell(self.spelling);
        if let Some(report) = &self.on_notes {
            report(
                &data.notes.iter().filter(|note| !earlier_notes.contains(note)).cloned().collect::<Vec<_>>(),
            );
        }
        Ok(self.cache().insert(Arc::new(data)).clone())
    }

    /// The engine's study of a table that has been read.
    pub(crate) fn study(&self, loaded: &Loaded) -> Result<Study> {
        let Loaded { config, data, .. } = loaded;
        let mut study = Study::new(data.table.clone(), config.spec()?)
            .design(loaded.design(Design::default()))
            .permutations(config.permutations.unwrap_or(0))
            .importance(config.importance.unwrap_or(0))
            .tune_rule(config.tune_rule.unwrap_or_default())
            .checks(!config.no_checks);
        if let Some((_, outcome)) = &data.target {
            let outcome = outcome.clone().with_horizons(&config.horizon)?;
            foldwise_io::read::check_horizons(&outcome)?;
            study = study.outcome(match config.threshold {
                Some(Threshold::Fixed(threshold)) => outcome.with_threshold(threshold)?,
                Some(Threshold::Learned(_)) | None => outcome,
            });
        }
        if let Some(metric) = config.metric {
            study = study.metric(metric);
        }
        if let Some(metric) = config.tune_metric {
            study = study.tune_metric(metric);
        }
        if let Some(spool) = &data.spool {
            study = in_chunks(study, spool.clone());
        }
        if let Some(partitions) = &self.partitions {
            study = in_chunks(study, partitions.clone());
        }

        if let Some(report) = self.on_progress.clone() {
            study = study.on_progress(move |done, total| report(done, total));
        }
        Ok(with_outside(under(study, self.rules)?, self.outside.clone()))
    }

    /// Does `work` on the whole table.
    pub(crate) fn in_memory<T>(&self, work: impl FnOnce(Study) -> Result<T>) -> Result<(T, Loaded)> {
        let loaded = self.load(Layout::Whole)?;
        Ok((work(self.advised_study(&loaded)?)?, loaded))
    }

    /// Does `work`, in chunks if the table, or what a step makes of it, is past the memory limit.
    pub(crate) fn in_memory_or_chunks<T>(&self, work: impl Fn(Study) -> Result<T>) -> Result<(T, Loaded)> {
        let loaded = self.load(Layout::WholeOrChunks)?;
        let is_whole_file = self.memory.is_none() && loaded.data.spool.is_none();
        // Chunks save the memory of rows, and a wide table's goes to its columns.
        let is_tall = loaded.data.table.rows() > loaded.data.table.width();
        let can_turn_to_chunks = is_whole_file && is_tall && self.config.needs_memory()?.is_none();
        match work(self.advised_study(&loaded)?) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory && can_turn_to_chunks => {
                drop(loaded);
                let loaded = self.load(Layout::ChunksAfter(error))?;
                Ok((work(self.advised_study(&loaded)?)?, loaded))
            }
            done => Ok((done?, loaded)),
        }
    }
}

impl fmt::Debug for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analysis").field("config", &self.config).finish_non_exhaustive()
    }
}
