//! Each column's shape, what each transform would do to it, and advice. No target is ever seen here.

mod advice;
mod kind;
mod plan;
mod recipe;
mod shape;
mod transforms;

use serde::Serialize;

pub use self::advice::{Advice, Audience, Context};
pub use self::kind::DataKind;
pub use self::shape::Shape;
pub use self::transforms::{After, TRANSFORMS};
use crate::Result;
use crate::checks::{Evidence, crushed, crushed_columns};
use crate::split::{Design, Groups};
use crate::summary::{Moments, Summary};
use crate::table::{Column, Labels, Table};
use crate::warning::{Warning, gather};

/// What a table's features look like, and what to do with them.
#[derive(Debug, Clone, Serialize)]
pub struct Inspection {
    /// The number of rows.
    pub rows: usize,
    /// The number of features.
    pub features: usize,
    /// The kind of data that the table looks like.
    pub kind: DataKind,
    /// The model that the advice is for.
    #[serde(flatten)]
    pub audience: Audience,
    /// A pipeline for `--steps`. Close calls are left to the inner folds, with `|`.
    pub steps: String,
    /// Why, in a few sentences.
    pub reasons: Vec<String>,
    /// Most serious first.
    pub warnings: Vec<Warning>,
    /// Each feature.
    pub columns: Vec<Inspected>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum ColumnType {
    Number,
    Text,
}

/// One feature.
#[derive(Debug, Clone, Serialize)]
pub struct Inspected {
    /// Its name.
    pub name: String,
    #[serde(rename = "type")]
    kind: ColumnType,
    /// Whether that text is dates.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dates: bool,
    /// The number of its missing cells.
    pub missing: usize,
    /// Of its numbers. Every figure is NaN for text, or if there are none.
    #[serde(flatten)]
    pub shape: Shape,
    /// Of a column of text: its commonest levels, each with its count.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<(String, usize)>,
    /// Whether it meets the rule for `outlier-crush`.
    pub crushed: bool,
    /// Its shape after each transform.
    pub after: After,
    /// What to do with it, and why.
    #[serde(flatten)]
    pub advice: Advice,
}

impl Inspection {
    /// Looks at every feature. The advice is for `model`, which is in the grammar.
    pub fn new(table: &Table, model: &str, context: &Context<'_>) -> Result<Self> {
        let (audience, moments) = (Audience::new(model, context)?, Moments::of(table));
        let is_crushed = crushed_columns(table, &moments);
        let inspected = |(column, (mut shape, after)): (usize, (Shape, After))| {
            let (field, mut levels) = (&table.columns()[column], Vec::new());
            if field.is_text() {
                levels = count_levels(table, column);
                shape = Shape { distinct: levels.len(), ..Shape::default() };
                levels.truncate(10);
            }
            let mut inspected = Inspected {
                name: field.name().to_owned(),
                kind: if field.is_text() { ColumnType::Text } else { ColumnType::Number },
                dates: context.dates.contains(&field.name()),
                missing: table.rows() - moments.count[column] as usize,
                shape,
                levels,
                crushed: is_crushed.binary_search(&column).is_ok(),
                after,
                advice: Advice::default(),
            };
            inspected.advice = Advice::new(&inspected, table.rows(), &audience);
            inspected
        };
        let columns: Vec<Inspected> =
            transforms::shapes(table)?.into_iter().enumerate().map(inspected).collect();
        let kind = DataKind::of(&columns);
        let (steps, reasons) = recipe::write(table, &columns, kind, &audience, context.time);

        let (design, groups) = (Design::default(), Groups::singletons(table.rows()));
        let mut warnings =
            Evidence { table, outcome: None, design: &design, groups: &groups, splits: &[] }.warnings();
        let crush = Vec::from_iter(crushed(table, &moments).filter(|_| audience.minds_shape));
        warnings.extend(gather([&crush[..]].into_iter()));
        warnings.sort_by_key(|warning| warning.code);
        Ok(Self {
            rows: table.rows(),
            features: table.width(),
            kind,
            audience,
            steps,
            reasons,
            warnings,
            columns,
        })
    }

    /// The numeric columns: in order if there are at most `most`, and otherwise that many of the worst.
    pub fn shown(&self, most: usize, worst: usize) -> Vec<&Inspected> {
        let mut numeric: Vec<&Inspected> = self.columns.iter().filter(|column| !column.is_text()).collect();
        if numeric.len() > most {
            // A column of one rare value is as skewed as can be, and there is nothing to see in it.
            let badness =
                |column: &Inspected| if column.shape.iqr > 0.0 { column.shape.skewness.abs() } else { 0.0 };
            numeric.sort_by(|a, b| badness(b).total_cmp(&badness(a)));
            numeric.truncate(worst);
        }
        numeric
    }
}

impl Inspected {
    /// Whether it holds text.
    pub fn is_text(&self) -> bool {
        self.kind == ColumnType::Text
    }
}

/// The commonest first.
fn count_levels(table: &Table, column: usize) -> Vec<(String, usize)> {
    let Column::Text(texts) = table.column(column) else { return Vec::new() };
    let labels = Labels::new(texts.iter().map(String::as_str));
    let mut levels: Vec<(String, usize)> = labels.names.into_iter().map(|name| (name, 0)).collect();
    labels.codes.into_iter().flatten().for_each(|code| levels[code].1 += 1);
    levels.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    levels
}
