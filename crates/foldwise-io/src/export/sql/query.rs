//! What a query reads, and in which database.

use super::Dialect;

/// Where a query is to run.
#[derive(Debug, Clone, Copy)]
pub struct Query<'a> {
    /// The database.
    pub dialect: Dialect,
    /// The table or view that holds the features.
    pub table: &'a str,
    /// The schema that holds the table, unless it is the default one.
    pub schema: Option<&'a str>,
    /// Columns of the table to give before the results, such as its key.
    pub keep: &'a [String],
}
