//! Warning of a query that DuckDB needs much memory for.

use foldwise::internal::Key;
use foldwise::internal::words::{bytes, thousands};
use foldwise::{Code, Warning, message};

/// What DuckDB 2.0 takes on one thread, as measured on tables of 2,048 rows or more, which fill its buffers.
const BYTES_A_FEATURE: f64 = 110e3;
const BYTES_A_LISTED_CELL: f64 = 45e3;
const BYTES_A_WORD: f64 = 4e3;

const MUCH_MEMORY: f64 = 1e9;

/// `listed` is the number of values in the query's lists, for each row.
pub(super) fn warning(query: &str, features: usize, listed: usize) -> Option<Warning> {
    // Words stand for operators. A list of constants is one word, as it is one operator.
    let words = query.split_whitespace().count();
    let memory =
        BYTES_A_FEATURE * features as f64 + BYTES_A_LISTED_CELL * listed as f64 + BYTES_A_WORD * words as f64;
    let message = message!(
        "the query reads {} features, and on a table of 2,048 rows or more DuckDB needs about {} a thread for it; \
         keep fewer with `select`, give it fewer rows at a time, or use {}",
        thousands(features),
        bytes(memory),
        Key::To.set("onnx")
    );
    (memory > MUCH_MEMORY).then(|| Warning::new(Code::HeavyQuery, message))
}
