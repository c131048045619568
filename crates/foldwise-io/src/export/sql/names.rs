//! Identifiers: quoting them, and refusing those that a database would change or confuse.

use std::collections::HashMap;

use foldwise::internal::words::quoted;
use foldwise::internal::{Formula, Key, Node};
use foldwise::{Error, Result, message};

use super::layers::Layers;
use super::{Dialect, Query};

/// PostgreSQL cuts a longer name short, with no error.
const POSTGRES_BYTES: usize = 63;

pub(super) fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// What the database keeps of a name.
fn identity(name: &str, dialect: Dialect) -> String {
    match dialect {
        Dialect::Postgres => name[..name.floor_char_boundary(POSTGRES_BYTES)].to_owned(),
        Dialect::DuckDb | Dialect::Sqlite => name.to_ascii_lowercase(),
    }
}

fn confused(names: [&str; 2], dialect: Dialect) -> Error {
    let [first, second] = names.map(quoted);
    Error::new(match dialect {
        _ if names[0] == names[1] => format!("the result would have two columns named {first}"),
        Dialect::Postgres => format!(
            "{dialect} reads {POSTGRES_BYTES} bytes of a name, so it cannot tell {first} from {second}"
        ),
        _ => format!("{dialect} ignores letter case in a name, so it cannot tell {first} from {second}"),
    })
}

pub(super) fn check(formula: &Formula, layers: &Layers, query: Query<'_>, results: &[&str]) -> Result<()> {
    let dialect = query.dialect;
    let feature = |&node: &usize| match formula.nodes[node] {
        Node::Input(column) => Some(formula.inputs[column].name()),
        _ => None,
    };
    let read: Vec<&str> = layers.features().iter().filter_map(feature).collect();
    let given = || query.keep.iter().map(String::as_str).chain(results.iter().copied());
    for name in query.schema.into_iter().chain([query.table]).chain(read.iter().copied()).chain(given()) {
        if name.is_empty() || name.contains('\0') {
            return Err(Error::new(format!("the name {} is empty or holds a NUL character", quoted(name)))
                .cure("give the table and each column a name that a database allows"));
        }
    }

    // A feature that is not read still stands in the table, where it could be taken for one that is.
    let read: HashMap<String, &str> = read.into_iter().map(|name| (identity(name, dialect), name)).collect();
    for name in formula.inputs.iter().map(|field| field.name()) {
        if let Some(twin) = read.get(&identity(name, dialect)).filter(|&&twin| twin != name) {
            return Err(confused([name, twin], dialect).cure("rename one of the columns, and fit again"));
        }
    }

    let mut seen = HashMap::new();
    for (at, name) in given().enumerate() {
        if dialect == Dialect::Postgres && name.len() > POSTGRES_BYTES && at >= query.keep.len() {
            return Err(Error::new(format!(
                "{dialect} would cut the name {} to {POSTGRES_BYTES} bytes",
                quoted(name)
            ))
            .cure("shorten the column, level or class, and fit again"));
        }
        if let Some((earlier, twin)) = seen.insert(identity(name, dialect), (at, name)) {
            let cure = match earlier < query.keep.len() {
                true => message!("leave it out of {}", Key::Keep),
                false => "rename one of the columns, levels or classes, and fit again".into(),
            };
            return Err(confused([twin, name], dialect).cure(cure));
        }
    }
    Ok(())
}
