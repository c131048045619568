//! Whether saving may replace an earlier result.

/// What `save` does if its path is taken. Errors name this choice as the option `force`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum IfExists {
    /// It fails, and changes nothing.
    #[default]
    Refuse,
    /// It replaces a file, or a folder that holds an earlier result. It never replaces any other folder.
    Replace,
}

impl IfExists {
    pub(crate) fn replaces(self) -> bool {
        self == Self::Replace
    }
}

/// What the option `force` asks for.
pub fn if_exists(force: bool) -> IfExists {
    if force { IfExists::Replace } else { IfExists::Refuse }
}
