//! The screen of `inspect`.

use foldwise::internal::Key;
use foldwise::internal::audit::{Inspected, Inspection, Shape, TRANSFORMS};
use foldwise::internal::words::{counted, listed, percent, thousands};

use super::screen::{Input, all_data};
use crate::text::{BOLD, WIDTH, brief, clipped, harmless, line, option, padded, skew, wrapped};

/// Up to this many numeric features each get a table of their own, and up to `MOST` a line.
const FEW: usize = 3;
const MOST: usize = 50;
const WORST: usize = 10;
const NAME: usize = 20;

/// How a file was read.
#[derive(Debug, Clone, Copy)]
pub struct Reading<'a> {
    /// Its format and dialect, in a line.
    pub form: &'a str,
    /// The columns of its sample sheet.
    pub fields: &'a [String],
}

/// How the file was read, each feature's shape before and after each transform, and advice.
pub fn inspected(inspection: &Inspection, input: Input<'_>, reading: Reading<'_>) -> String {
    let (text, numeric): (Vec<&Inspected>, Vec<&Inspected>) =
        inspection.columns.iter().partition(|column| column.is_text());
    let (shown, mut blocks) = (inspection.shown(MOST, WORST), vec![header(inspection, input, reading)]);
    if shown.len() < numeric.len() {
        blocks.push(format!(
            "The {} most skewed of {}; {} has them all.\n",
            shown.len(),
            counted(numeric.len(), "numeric feature"),
            option(Key::Json, input.spelling)
        ));
    }
    match shown.len() {
        0 => {}
        1..=FEW => {
            blocks.extend([figures(&shown)].into_iter().chain(shown.iter().map(|column| in_full(column))))
        }
        _ => blocks.extend([figures(&shown), skews(&shown), reasons(&shown)]),
    }
    blocks.extend((!text.is_empty()).then(|| levels(&text)));
    let mut advice = format!(
        "{BOLD}Advice for {}{BOLD:#} ({})\n",
        clipped(&inspection.audience.model, 60),
        option(Key::Model, input.spelling)
    );
    advice.extend(inspection.reasons.iter().map(|reason| wrapped("", reason, 0)));
    let steps = option(Key::Steps.set(inspection.steps.as_str()), input.spelling);
    blocks.extend([advice, format!("  {BOLD}{}{BOLD:#}\n", harmless(&steps))]);
    blocks.join("\n")
}

fn header(inspection: &Inspection, input: Input<'_>, Reading { form, fields }: Reading<'_>) -> String {
    let (table, (kind, signs)) = (input.table, inspection.kind.about());
    let mut screen = all_data(input) + &line("Format", form);
    screen += &line("Ids", &listed((0..table.rows()).map(|row| table.id(row)), 3));
    screen.extend(input.target.map(|target| {
        let event = input.roles.event.map_or(String::new(), |event| format!(" and {event}"));
        line("Target", &format!("{target}{event}, which the advice never looks at"))
    }));
    if !fields.is_empty() {
        screen += &line("Sheet", &format!("{}: {}", counted(fields.len(), "field"), fields.join(", ")));
    }
    let missing = || inspection.columns.iter().map(|column| column.missing).filter(|&count| count > 0);
    screen += &match missing().sum() {
        0 => line("Missing", "none"),
        cells => line(
            "Missing",
            &format!("{} in {}", counted(cells, "cell"), counted(missing().count(), "feature")),
        ),
    };
    screen + &if inspection.features < 3 { String::new() } else { line("Kind", &format!("{kind}: {signs}")) }
}

/// A name, cells that are aligned right in their widths, and the rest of the line.
fn row<const N: usize>(name: &str, cells: [&str; N], widths: [usize; N], rest: &str) -> String {
    let cells: String = cells.iter().zip(widths).map(|(cell, width)| format!(" {cell:>width$}")).collect();
    clipped(&format!("{}{cells}  {rest}", padded(name, NAME)), WIDTH).trim_end().to_owned() + "\n"
}

fn bold(line: String) -> String {
    format!("{BOLD}{}{BOLD:#}\n", line.trim_end())
}

/// A bin with any value at all shows, so that an outlier does.
fn sparkline(shape: &Shape) -> String {
    let most = shape.histogram.iter().copied().max().unwrap_or(0).max(1);
    shape
        .histogram
        .iter()
        .map(|count| [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(8 * count).div_ceil(most)])
        .collect()
}

fn figures(columns: &[&Inspected]) -> String {
    const WIDTHS: [usize; 7] = [7, 7, 7, 7, 7, 6, 8];
    let heads = ["missing", "mean", "median", "sd", "IQR", "skew", "outliers"];
    let figures = |&Inspected { ref name, missing, ref shape, .. }: &Inspected| {
        let [mean, median, sd, iqr] = [shape.mean, shape.median, shape.sd, shape.iqr].map(brief);
        row(
            name,
            [
                &thousands(missing),
                &mean,
                &median,
                &sd,
                &iqr,
                &skew(shape.skewness),
                &thousands(shape.outliers),
            ],
            WIDTHS,
            &sparkline(shape),
        )
    };
    bold(row("feature", heads, WIDTHS, "histogram"))
        + &columns.iter().map(|column| figures(column)).collect::<String>()
}

/// What each transform does to one feature.
fn in_full(column: &Inspected) -> String {
    const WIDTHS: [usize; 6] = [7, 7, 7, 6, 8, 9];
    let title = format!("{} after", clipped(&column.name, NAME - 6));
    let mut table =
        bold(row(&title, ["min", "median", "max", "skew", "outliers", "90% fill"], WIDTHS, "histogram"));
    for transform in TRANSFORMS {
        let Some(shape) = column.after.of(transform) else {
            let why = if column.shape.distinct > 1 && column.shape.min <= 0.0 {
                "needs values above 0"
            } else {
                "does not apply"
            };
            table += &row(transform, [], [], why);
            continue;
        };
        let [min, median, max] = [shape.min, shape.median, shape.max].map(brief);
        let cells =
            [&*min, &median, &max, &skew(shape.skewness), &thousands(shape.outliers), &percent(shape.bulk)];
        table += &row(transform, cells, WIDTHS, &sparkline(shape));
    }
    table + &wrapped("", &format!("Advice: {}. {}", column.advice.steps, column.advice.reason), 2)
}

fn skews(columns: &[&Inspected]) -> String {
    let widths = TRANSFORMS.map(|name| name.len().max(6));
    let skews = |column: &&Inspected| {
        let cells = TRANSFORMS
            .map(|transform| skew(column.after.of(transform).map_or(f64::NAN, |shape| shape.skewness)));
        row(&column.name, cells.each_ref().map(String::as_str), widths, &column.advice.steps)
    };
    bold(row("skew after", TRANSFORMS, widths, "advice")) + &columns.iter().map(skews).collect::<String>()
}

/// The reason for each kind of advice, once.
fn reasons(columns: &[&Inspected]) -> String {
    let mut kinds: Vec<(&str, &str)> =
        columns.iter().map(|column| (column.advice.steps.as_str(), column.advice.reason)).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds.into_iter().map(|(steps, reason)| wrapped(&format!("{steps:21} "), reason, 22)).collect()
}

fn levels(columns: &[&Inspected]) -> String {
    const WIDTHS: [usize; 3] = [7, 7, 7];
    let levels = |column: &&Inspected| {
        let commonest =
            column.levels.iter().take(4).map(|(level, count)| format!("{level} ({})", thousands(*count)));
        let cells = [&*thousands(column.missing), &thousands(column.shape.distinct), &column.advice.steps];
        row(&column.name, cells, WIDTHS, &commonest.collect::<Vec<_>>().join(", "))
    };
    let shown = if columns.len() > MOST { WORST } else { MOST };
    let mut table = bold(row("text", ["missing", "levels", "advice"], WIDTHS, "commonest"));
    table.extend(columns.iter().take(shown).map(levels));
    table.extend((columns.len() > shown).then(|| format!("and {} more\n", thousands(columns.len() - shown))));
    table
}
