//! The options that only a file has a use for.

use foldwise::internal::Key;
use foldwise::{Error, Result, message};

use super::options::StudyConfig;

/// They say how to parse a file, or to join it to its sheet. The sheet itself is one more.
const PARSING: [Key; 12] = [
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
