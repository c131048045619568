//! The reasons for which rows are left out, in each wording.

use foldwise::LeftOut;

pub struct Reason {
    pub rows: usize,
    /// What follows the number on a screen.
    pub brief: &'static str,
    /// What follows "because", for one row and for several.
    pub singular: &'static str,
    pub plural: &'static str,
}

/// Those that apply to any row.
pub fn reasons(rows: LeftOut) -> impl Iterator<Item = Reason> {
    let reason = |rows, brief, singular, plural| Reason { rows, brief, singular, plural };
    let all = [
        reason(rows.empty, "empty", "it was empty", "they were empty"),
        reason(rows.summary, "of totals or means", "it held totals or means", "they held totals or means"),
        reason(
            rows.filtered,
            "by a condition",
            "it did not meet the conditions",
            "they did not meet the conditions",
        ),
        reason(
            rows.unmatched,
            "not in the sheet",
            "it was not in the sample sheet",
            "they were not in the sample sheet",
        ),
        reason(
            rows.not_in_block,
            "not in every block",
            "it was not in every block",
            "they were not in every block",
        ),
        reason(rows.missing_target, "with no target", "it had no outcome", "they had no outcome"),
        reason(rows.zero_weight, "of weight 0", "it had a weight of 0", "they had a weight of 0"),
    ];
    all.into_iter().filter(|reason| reason.rows > 0)
}
