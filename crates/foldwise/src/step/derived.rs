//! The names that steps give to the columns that they make.

use super::spline;
use crate::table::Field;

/// Whether some step could make a column of this `name` from `source`: an indicator, a part of a date or a spline.
pub(crate) fn may_be_derived(name: &str, source: &Field) -> bool {
    name.strip_prefix(source.name()).is_some_and(|ending| {
        ending == "_missing"
            || ending.starts_with('=')
            || ending.starts_with(spline::SUFFIX)
            || (source.is_date() && ending.starts_with('_'))
    })
}
