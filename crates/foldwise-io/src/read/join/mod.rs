//! Joining a sample sheet to the data.

pub(super) mod block;
mod ids;
mod pairing;
mod parts;
mod report;
mod search;

use foldhash::{HashMap, HashMapExt, HashSet};
use foldwise::internal::words::counted;
use foldwise::internal::{Correction, Key};
use foldwise::{Error, Result, Warning, message};

use self::pairing::Pairing;
use super::filter::RowMask;
use super::grid::{Beside, Grid, Part, all};
use super::note::{Note, NoteKind};
use super::options::{Axis, Options};
use super::samples::{Samples, Sheet};
use super::{first_column, names};

/// The columns of a table that are samples of the sheet; none if its rows match the sheet better.
pub(super) fn columns_named(table: &dyn Grid, sheet: &Sheet, options: &Options) -> Result<HashSet<usize>> {
    if sheet.is_positional || options.samples_in == Some(Axis::Rows) {
        return Ok(HashSet::default());
    }
    let Some(header) = search::for_header(table, &*sheet.grid, options)?.into_iter().next() else {
        return Ok(HashSet::default());
    };
    let is_in_rows = options.samples_in.is_none()
        && options.form.feature_id.is_none()
        && search::for_rows(table, None, &*sheet.grid, options)?
            .first()
            .is_some_and(|rows| rows.merit >= header.merit);
    Ok(header.pairs().map(|(column, _)| column).filter(|_| !is_in_rows).collect())
}

/// Gives each sample that is `kept` its row of the sheet, in the data's order. Samples that have none are
/// left out.
pub(super) fn by_id(
    mut samples: Samples,
    sheet: Sheet,
    kept: &RowMask,
    options: &Options,
    notes: &mut Vec<Note>,
    warnings: &mut Vec<Warning>,
) -> Result<Samples> {
    let pairing = choose(&samples, &sheet, options)?;
    let Joined { pairs, unmatched_samples, unmatched_rows } = Joined::new(&pairing, kept, &samples, &sheet)?;
    notes.extend(report::matched(&pairing, &pairs, &samples, &sheet));
    warnings.extend(report::unmatched(&unmatched_samples, &unmatched_rows, &sheet.name));
    samples.left_out.unmatched += unmatched_samples.len();
    samples.left_out.filtered += samples.grid.rows() - pairs.len() - unmatched_samples.len();

    let (rows, sheet_rows): (Vec<usize>, Vec<usize>) = pairs.into_iter().unzip();
    let shared = sheet_rows.len() - sheet_rows.iter().collect::<HashSet<_>>().len();
    if shared > 0 && options.group.is_none() && options.group_pattern.is_none() {
        let remark = message!(
            "the sheet's rows are shared by {}; if a row is one subject, give {}",
            counted(shared, "further sample"),
            Key::Group
        );
        notes.push(Note::new(NoteKind::Join, remark));
    }
    // A row that several samples may share cannot name them.
    let ids = match pairing.data.may_share() {
        true => rows.iter().map(|&row| pairing.data.ids[row].clone()).collect(),
        false
            if pairing.data.columns.len() > 1
                && let Some(ids) = &samples.ids =>
        {
            rows.iter().map(|&row| ids[row].clone()).collect()
        }
        false => sheet_rows.iter().map(|&row| pairing.sheet.ids[row].clone()).collect(),
    };
    // Neither the key nor a column of row names beside it is a feature.
    let has_row_names = samples.ids.is_none() && samples.grid.names()[0].is_empty();
    let is_spent = |column: usize| {
        (pairing.data.columns.contains(&column) && column < samples.own) || (column == 0 && has_row_names)
    };
    let columns = (0..samples.grid.width()).filter(|&column| !is_spent(column)).collect();
    Ok(Samples { ids: Some(ids), is_keyed: true, ..attach(samples, rows, columns, sheet, sheet_rows) })
}

/// The best pairing, unless another is as believable and disagrees with it.
fn choose(samples: &Samples, sheet: &Sheet, options: &Options) -> Result<Pairing> {
    if let Some(id) = options.id.as_ref().filter(|id| names::positions(samples.grid.names(), id).is_empty()) {
        names::find(sheet.grid.names(), id, Key::Id)?;
    }
    let mut pairings =
        search::for_rows(&*samples.grid, samples.ids.as_deref(), &*sheet.grid, options)?.into_iter();
    let best = pairings.next().ok_or_else(|| report::no_match(samples, sheet, options))?;
    for rival in pairings.filter(|_| options.rules.has(Correction::Joins)) {
        if let Some(pair) = rival.disputes(&best) {
            return Err(report::two_answers([&best, &rival], pair, samples, sheet));
        }
    }
    Ok(best)
}

/// A pairing among the rows that are kept. An id may repeat only in rows that take no part.
struct Joined<'a> {
    pairs: Vec<(usize, usize)>,
    unmatched_samples: Vec<&'a String>,
    unmatched_rows: Vec<&'a String>,
}

impl<'a> Joined<'a> {
    fn new(pairing: &'a Pairing, kept: &RowMask, samples: &Samples, sheet: &Sheet) -> Result<Self> {
        let Pairing { data, sheet: theirs, matches, .. } = pairing;
        let kept_rows = (0..sheet.grid.rows()).filter(|&row| kept.sheet[row]);
        // For each key, its first row and any second one.
        let mut rows_by_key: HashMap<&str, (usize, Option<usize>)> =
            HashMap::with_capacity(sheet.grid.rows());
        for row in kept_rows.clone() {
            rows_by_key
                .entry(&theirs.keys[row])
                .and_modify(|(_, second)| _ = second.get_or_insert(row))
                .or_insert((row, None));
        }
        let mut pairs = Vec::new();
        let mut unmatched_samples = Vec::new();
        let mut seen: HashMap<&str, usize> = HashMap::with_capacity(matches.len());
        for sample in (0..matches.len()).filter(|&sample| kept.data[sample]) {
            let Some((first, _)) = matches[sample] else {
                unmatched_samples.push(&data.ids[sample]);
                continue;
            };
            let Some(&(row, second)) = rows_by_key.get(theirs.keys[first].as_str()) else { continue };
            if let Some(second) = second {
                let error = report::repeated_id(&theirs.keys[row]).at(sheet.grid.line(second));
                return Err(error.at(format!("in {}", sheet.name)));
            }
            let own = if data.may_share() { &data.ids[sample] } else { &data.keys[sample] };
            match seen.insert(own, sample) {
                None => pairs.push((sample, row)),
                Some(earlier) if data.ids[earlier] != data.ids[sample] => {
                    return Err(report::shared_row(pairing, [earlier, sample]));
                }
                Some(_) => return Err(report::repeated_id(&data.ids[sample]).at(samples.grid.line(sample))),
            }
        }
        let used: HashSet<&String> = pairing.pairs().map(|(_, row)| &theirs.keys[row]).collect();
        let unmatched_rows =
            kept_rows.filter(|&row| !used.contains(&theirs.keys[row])).map(|row| &theirs.ids[row]).collect();
        Ok(Self { pairs, unmatched_samples, unmatched_rows })
    }
}

/// Gives the samples the sheet's rows in order, where one of the two has no ids.
pub(super) fn by_position(samples: Samples, sheet: Sheet, notes: &mut Vec<Note>) -> Result<Samples> {
    let count = samples.grid.rows();
    let width = samples.grid.width();
    if sheet.grid.rows() != count {
        let ours = counted(count, "sample");
        let theirs = counted(sheet.grid.rows(), "sample");
        return Err(Error::new(format!("it has {ours}, but {} describes {theirs}", sheet.name))
            .cure("with no ids they are joined by position, so give a sheet of these very samples"));
    }
    notes.push(Note::new(
        NoteKind::Join,
        format!("matched {} to the sheet by position", counted(count, "sample")),
    ));
    let named = (!sheet.is_positional).then(|| first_column::first_column_ids(&*sheet.grid)).flatten();
    let samples = attach(samples, all(count), all(width), sheet, all(count));
    Ok(Samples { ids: samples.ids.or(named), ..samples })
}

/// Some rows and columns of the samples, beside rows of the sheet, which replaces fields of the same names.
fn attach(
    samples: Samples,
    rows: Vec<usize>,
    mut columns: Vec<usize>,
    sheet: Sheet,
    sheet_rows: Vec<usize>,
) -> Samples {
    let replaced: HashSet<&String> = sheet.grid.names().iter().collect();
    columns.retain(|&column| column < samples.own || !replaced.contains(&samples.grid.names()[column]));
    let own = columns.partition_point(|&column| column < samples.own);
    let fields = all(sheet.grid.width());
    let left = Part::new(samples.grid, rows, columns);
    let right = Part::new(sheet.grid, sheet_rows, fields).in_file(&sheet.name);
    Samples { grid: Box::new(Beside::new(Box::new(left), Box::new(right))), own, ..samples }
}
