//! Recognising a format by its header.

/// Whether `names` starts with these, in any letter case, and goes on.
pub(super) fn starts_with(names: &[String], first: &[&str]) -> bool {
    names.len() > first.len()
        && names.iter().zip(first).all(|(name, wanted)| name.eq_ignore_ascii_case(wanted))
}
