//! cBioPortal's matrices: a gene's symbol, its Entrez id or both, then a column for each sample.
//!
//! Its clinical files are plain tables below four comment lines, with markers of their own for a gap.

use std::collections::BTreeSet;

use foldwise::internal::Correction;
use foldwise::internal::words::listed;

use crate::read::file::File;
use crate::read::note::{Note, NoteKind};
use crate::read::text;

const LEADING: [&str; 2] = ["Hugo_Symbol", "Entrez_Gene_Id"];
const MARKERS: [&str; 5] = ["NA", "[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Unknown]"];
/// The others that cBioPortal's validator takes for a missing value. It ignores letter case.
const MORE_MARKERS: [&str; 4] = ["[Pending]", "[Discrepancy]", "[Completed]", "[Null]"];

pub(super) fn is_clinical(text: &str) -> bool {
    let header = text::lines(text).find(|(_, line)| !line.starts_with('#')).filter(|&(offset, _)| offset > 0);
    header.is_some_and(|(_, line)| line.split('\t').any(|name| name == "PATIENT_ID"))
}

/// If this is a clinical file, makes its markers missing even in columns of text.
pub(super) fn add_markers(text: &str, file: &mut File<'_>) {
    if !is_clinical(text) {
        return;
    }
    let is_marker = |cell: &&str| match file.rules.has(Correction::MissingMarkers) {
        true => MARKERS.iter().chain(&MORE_MARKERS).any(|marker| marker.eq_ignore_ascii_case(cell.trim())),
        false => MARKERS.contains(cell),
    };
    let used: BTreeSet<&str> = text.split(['\t', '\r', '\n']).filter(is_marker).map(str::trim).collect();
    if !used.is_empty() {
        let remark = format!("read {} as missing, as cBioPortal does", listed(&used, MARKERS.len()));
        file.notes.push(Note::new(NoteKind::MissingMarker, remark));
        file.na.extend(used.into_iter().map(str::to_owned));
    }
}

/// How many columns come before the samples, if this is such a header.
pub(super) fn annotations(names: &[String]) -> Option<usize> {
    let is_leading = |name: &&String| LEADING.iter().any(|leading| name.eq_ignore_ascii_case(leading));
    // A mutation file starts alike, but has a row for each mutation.
    let is_mutations = names.iter().any(|name| name == "Tumor_Sample_Barcode");
    Some(names.iter().take_while(is_leading).count())
        .filter(|count| (1..names.len()).contains(count) && !is_mutations)
}
