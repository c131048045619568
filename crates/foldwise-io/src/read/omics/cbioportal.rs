//! cBioPortal's matrices: a gene's symbol, its Entrez id or both, then a column for each sample.
//!
//! Its clinical files are plain tables below comment lines, and need nothing of their own.

const LEADING: [&str; 2] = ["Hugo_Symbol", "Entrez_Gene_Id"];

/// How many columns come before the samples, if this is such a header.
pub(super) fn annotations(names: &[String]) -> Option<usize> {
    let is_leading = |name: &&String| LEADING.iter().any(|leading| name.eq_ignore_ascii_case(leading));
    // A mutation file starts alike, but has a row for each mutation.
    let is_mutations = names.iter().any(|name| name == "Tumor_Sample_Barcode");
    Some(names.iter().take_while(is_leading).count())
        .filter(|count| (1..names.len()).contains(count) && !is_mutations)
}
