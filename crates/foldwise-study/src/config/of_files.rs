//! The options that only a file has a use for.

use std::path::{Path, PathBuf};

use foldwise::internal::Key;
use foldwise::{Error, Result, message};
use foldwise_io::read::named_file;

use super::options::StudyConfig;

/// They say how to parse a file, or to join it to others. The sheet itself is one more.
const PARSING: [Key; 14] = [
    Key::Block,
    Key::FeaturesIn,
    Key::SamplesIn,
    Key::IdPattern,
    Key::FeatureId,
    Key::Sheet,
    Key::Layer,
    Key::Delimiter,
    Key::Decimal,
    Key::Encoding,
    Key::HeaderRow,
    Key::SamplesSheet,
    Key::SamplesDelimiter,
    Key::SamplesHeaderRow,
];

impl StudyConfig {
    /// The files of the blocks, and then any file whose features the study keeps to.
    pub(crate) fn other_files(&self) -> Vec<&Path> {
        let blocks = self.block.iter().filter_map(|text| Some(named_file(text).ok()?.1));
        blocks.chain(self.features_in.as_deref()).collect()
    }

    /// The study with a `change` made to the path of each of them.
    pub(crate) fn with_other_files(mut self, change: impl Fn(&Path) -> PathBuf) -> Self {
        for text in &mut self.block {
            if let Ok((name, path)) = named_file(text) {
                *text = format!("{name}={}", change(path).display());
            }
        }
        Self { features_in: self.features_in.as_deref().map(change), ..self }
    }

    /// Refuses them, for a table that is in memory.
    pub(crate) fn check_for_memory(&self) -> Result<()> {
        let given = self.given()?;
        let found =
            PARSING.into_iter().chain([Key::ChunkRows]).find(|key| given.contains_key(&key.to_string()));
        match found.or(self.samples.as_ref().map(|_| Key::Samples)) {
            Some(key) => Err(Error::new(message!("{} is for a table in a file", key))
                .cure("leave it out, or give the file's path as the table")),
            None => Ok(()),
        }
    }

    /// Without the options that a copy of the table has used up, since it is parsed, joined and filtered.
    /// The markers of a missing cell stay, because a model that is fitted from it needs them for new data.
    pub(crate) fn for_copy(self) -> Result<Self> {
        let mut given = self.given()?;
        for key in PARSING.into_iter().chain([Key::Drop, Key::Where, Key::DateOrder]) {
            given.remove(&key.to_string());
        }
        Ok(Self { splits: self.splits, ..Self::from_options(given)? })
    }
}
