//! The screen of `inspect`.

use foldwise::words::{counted, exact, listed, thousands};
use textwrap::core::display_width;

use crate::screen::{Input, data};
use crate::text::line;
use crate::text::{BOLD, WIDTH, clipped};

const MOST_FEATURES: usize = 40;
/// Of a wide table, only this many are shown.
const FEW_FEATURES: usize = 12;
const EXAMPLES: usize = 4;

/// How a file was read. `form` says how it was parsed, `fields` are the columns of its sample sheet,
/// and `missing` has a count for each feature.
pub fn inspected(input: Input<'_>, form: &str, fields: &[String], missing: &[usize]) -> String {
    let table = input.table;
    let mut screen = data(input, table.rows()) + &line("Format", form);
    screen += &line("Ids", &listed((0..table.rows()).map(|row| table.id(row)), 3));
    screen += &input.target.map_or(String::new(), |target| line("Target", target));
    if !fields.is_empty() {
        screen += &line("Sheet", &format!("{}: {}", counted(fields.len(), "field"), fields.join(", ")));
    }
    let incomplete = counted(missing.iter().filter(|&&count| count > 0).count(), "feature");
    screen += &match missing.iter().sum() {
        0 => line("Missing", "none"),
        cells => line("Missing", &format!("{} in {incomplete}", counted(cells, "cell"))),
    };

    let shown = if table.width() <= MOST_FEATURES { table.width() } else { FEW_FEATURES };
    let rows: Vec<Vec<f64>> = (0..table.rows().min(EXAMPLES)).map(|row| table.row(row)).collect();
    screen += &format!("\n{BOLD}{}{BOLD:#}\n", feature_row("feature", "type", "missing", "first values"));
    for (column, field) in table.fields().enumerate().take(shown) {
        let value = |row: &Vec<f64>| match field.level(row[column]) {
            _ if row[column].is_nan() => "–".to_owned(),
            Some(level) => level.to_owned(),
            None => exact(row[column]),
        };
        let kind = if field.is_text() { "text" } else { "number" };
        let values = rows.iter().map(value).collect::<Vec<_>>().join(", ");
        screen += &(feature_row(field.name(), kind, &thousands(missing[column]), &values) + "\n");
    }
    if shown < table.width() {
        screen += &format!("and {} more, which --json lists\n", thousands(table.width() - shown));
    }
    screen
}

fn feature_row(name: &str, kind: &str, missing: &str, values: &str) -> String {
    const NAME: usize = 30;
    let name = clipped(name, NAME);
    let padding = " ".repeat(NAME.saturating_sub(display_width(&name)));
    clipped(&format!("{name}{padding}  {kind:6} {missing:>9}  {values}"), WIDTH)
}
