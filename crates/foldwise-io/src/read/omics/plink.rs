//! PLINK's `.raw`: six columns about the sample, then one for each variant.

use foldwise::internal::words::counted;
use foldwise::internal::{Correction, Key};

use crate::read::file::File;
use crate::read::grid::{Columns, Grid, Part, all};
use crate::read::note::{Note, NoteKind};
use crate::read::samples::Samples;
use crate::read::{names, people};

const FIELDS: [&str; 6] = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"];
const FAMILY: usize = 0;
const ID: usize = 1;
const SEX: usize = 4;
const PHENOTYPE: usize = 5;

pub(super) fn is_one(names: &[String]) -> bool {
    super::header::starts_with(names, &FIELDS)
}

pub(super) fn read(table: Box<dyn Grid>, file: &mut File<'_>) -> Samples {
    let field = |column: usize| (table.names()[column].clone(), table.column(column));
    let mut fields: Vec<_> = (0..FIELDS.len()).map(field).collect();
    let unknown = unknown_phenotypes(&table.numbers(PHENOTYPE));
    unknown.iter().for_each(|&row| fields[PHENOTYPE].1[row].clear());
    if !unknown.is_empty() {
        let samples = counted(unknown.len(), "sample");
        file.notes.push(Note::new(
            NoteKind::MissingMarker,
            format!("read the phenotype of {samples} as missing, as PLINK does"),
        ));
    }
    if file.rules.has(Correction::MissingMarkers) {
        // 1 is male and 2 is female. Any other number is unknown.
        let sexes = fields[SEX].1.iter_mut().zip(table.numbers(SEX));
        sexes
            .filter(|(_, code)| !code.is_nan() && ![1.0, 2.0].contains(code))
            .for_each(|(sex, _)| sex.clear());
    }
    let mut ids = fields[ID].1.clone();
    if file.rules.has(Correction::Joins) && !names::repeated(&ids).is_empty() {
        ids = people::ids(&*table, [FAMILY, ID]);
        file.notes.push(Note::guess(
            NoteKind::Id,
            "took `FID` and `IID` together as the id, since `IID` repeats",
            Key::Id,
        ));
    }
    let rows = all(table.rows());
    let variants = (FIELDS.len()..table.width()).collect();
    Samples::in_rows(Box::new(Part::new(table, rows, variants)))
        .with_ids(ids)
        .with_fields(Box::new(Columns::untyped(fields, file.spelling())))
}

/// -9 marks an unknown phenotype, and so does 0 where 1 and 2 stand for control and case.
fn unknown_phenotypes(values: &[f64]) -> Vec<usize> {
    let is_code = |value: &f64| value.is_nan() || [-9.0, 0.0, 1.0, 2.0].contains(value);
    let is_case_control = values.iter().all(is_code) && values.contains(&2.0);
    (0..values.len()).filter(|&row| values[row] == -9.0 || (is_case_control && values[row] == 0.0)).collect()
}
