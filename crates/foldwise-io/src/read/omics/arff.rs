//! Weka's ARFF, which is refused. Its rows look like CSV, but the columns' names are in lines above them.

use foldwise::Error;

use crate::read::text;

pub(super) fn is_one(text: &str) -> bool {
    let mut lines = text::lines(text).map(|(_, line)| line.trim());
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('%'));
    first
        .and_then(|line| line.split_whitespace().next())
        .is_some_and(|word| word.eq_ignore_ascii_case("@relation"))
}

pub(super) fn refusal() -> Error {
    Error::new("this is a Weka ARFF file, which foldwise does not read")
        .cure("convert it in R with `write.csv(foreign::read.arff(\"FILE\"), \"table.csv\")`, or save it from Weka as CSV")
}
