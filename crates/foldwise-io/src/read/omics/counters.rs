//! The rows in which HTSeq and STAR count the reads that went to no gene.

/// HTSeq's names. All but its oldest versions write `__` before each, and R then adds an `X`.
const HTSEQ: [&str; 5] = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"];
const STAR: [&str; 4] = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"];

/// The positions of the counters among some features' names.
pub(in crate::read) fn positions(names: &[String]) -> Vec<usize> {
    // Alone, `ambiguous` could be any table's column.
    let is_old = names.iter().any(|name| name == HTSEQ[0]);
    let is_counter = |name: &str| match name.strip_prefix("__").or_else(|| name.strip_prefix("X__")) {
        Some(rest) => HTSEQ.contains(&rest),
        None => STAR.contains(&name) || (is_old && HTSEQ.contains(&name)),
    };
    (0..names.len()).filter(|&column| is_counter(&names[column])).collect()
}
