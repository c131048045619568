//! featureCounts: a gene's id and its place in the genome, then a column for each BAM file.

const LEADING: [&str; 6] = ["Geneid", "Chr", "Start", "End", "Strand", "Length"];

/// How many columns come before the samples, if this is such a header.
pub(super) fn annotations(names: &[String]) -> Option<usize> {
    super::header::starts_with(names, &LEADING).then_some(LEADING.len())
}
