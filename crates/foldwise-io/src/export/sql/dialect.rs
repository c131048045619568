//! Where the databases differ in their literals, functions and limits.

use std::fmt;
use std::str::FromStr;

use foldwise::internal::words::{exact, quoted};
use foldwise::{Error, Result};

use crate::export::cells::SPACE;

/// A database.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// DuckDB.
    DuckDb,
    /// PostgreSQL.
    Postgres,
    /// SQLite, with its mathematical functions.
    Sqlite,
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "duckdb" => Ok(Self::DuckDb),
            "postgres" | "postgresql" => Ok(Self::Postgres),
            "sqlite" => Ok(Self::Sqlite),
            _ => Err(Error::new(format!("there is no dialect {}", quoted(name)))
                .cure("give duckdb, postgres or sqlite")),
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DuckDb => "DuckDB",
            Self::Postgres => "PostgreSQL",
            Self::Sqlite => "SQLite",
        })
    }
}

impl Dialect {
    pub(super) fn double(self) -> &'static str {
        match self {
            Self::DuckDb => "DOUBLE",
            Self::Postgres => "float8",
            Self::Sqlite => "REAL",
        }
    }

    /// Exactly this double. A bare `2` would divide as an integer, and a bare `0.1` is a decimal.
    pub(super) fn number(self, number: f64) -> String {
        let sign = if number < 0.0 { "-" } else { "" };
        match self {
            _ if number.is_nan() => format!("CAST(NULL AS {})", self.double()),
            Self::Sqlite if number.is_infinite() => format!("{sign}9e999"),
            _ if number.is_infinite() => format!("CAST('{sign}Infinity' AS {})", self.double()),
            Self::Postgres => format!("'{}'::float8", exact(number)),
            // SQLite rounds twice, and misreads about one shortest form in 10,000. More digits leave it room.
            Self::Sqlite if number.abs() >= 1e9 || (number * 64.0).fract() != 0.0 => format!("{number:.17e}"),
            _ => match exact(number) {
                text if text.contains('e') => text,
                text => text + "e0",
            },
        }
    }

    /// Exactly this text.
    pub(super) fn text(self, text: &str) -> Result<String> {
        if text.contains('\0') {
            return Err(Error::new(format!("{} holds a NUL character, which a query cannot", quoted(text)))
                .cure("remove it from the training table, and fit again"));
        }
        let doubled = text.replace('\'', "''");
        Ok(match self {
            // What a backslash means in a plain literal depends on a setting of the server.
            Self::Postgres if text.contains('\\') => format!("E'{}'", doubled.replace('\\', r"\\")),
            _ => format!("'{doubled}'"),
        })
    }

    /// Text without what Unicode calls white space at either end.
    pub(super) fn trimmed(self, text: &str) -> String {
        let spaces = || ('\t'..='\u{3000}').filter(|c| c.is_whitespace()).map(u32::from);
        match self {
            Self::DuckDb => format!("regexp_replace({text}, '^{SPACE}+|{SPACE}+$', '', 'g')"),
            Self::Postgres => format!(
                "btrim({text}, E'{}')",
                spaces().map(|code| format!(r"\u{code:04x}")).collect::<String>()
            ),
            Self::Sqlite => format!(
                "trim({text}, char({}))",
                spaces().map(|code| code.to_string()).collect::<Vec<_>>().join(",")
            ),
        }
    }

    /// The condition that a cell is stored as a number.
    pub(super) fn is_numeric(self, cell: &str) -> String {
        match self {
            Self::DuckDb => {
                format!("regexp_full_match(typeof({cell}), '[A-Z]*INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*')")
            }
            // COALESCE gives a domain's base type.
            Self::Postgres => format!(
                "pg_typeof(COALESCE({cell}, NULL)) = ANY ('{{int2,int4,int8,float4,float8,numeric}}'::regtype[])"
            ),
            Self::Sqlite => format!("typeof({cell}) IN ('integer', 'real')"),
        }
    }

    pub(super) fn greatest(self) -> &'static str {
        if self == Self::Sqlite { "max" } else { "greatest" }
    }

    /// Stops the planner from merging a layer into the next. It would copy each column's expression into
    /// every use of it, and the query would grow exponentially.
    pub(super) fn fence(self) -> &'static str {
        match self {
            Self::DuckDb => "",
            Self::Postgres => " OFFSET 0",
            Self::Sqlite => " LIMIT -1 OFFSET 0",
        }
    }

    /// In one `SELECT`, as the database is usually built.
    pub(super) fn most_columns(self) -> usize {
        match self {
            Self::DuckDb => usize::MAX,
            Self::Postgres => 1_664,
            Self::Sqlite => 2_000,
        }
    }
}
