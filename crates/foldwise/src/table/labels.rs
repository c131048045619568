//! Text labels as codes: classes, groups, fold names and levels.

use foldhash::HashMap;

/// The distinct labels in sorted order, and each row's position among them.
#[derive(Debug, Clone, PartialEq)]
pub struct Labels {
    pub(crate) names: Vec<String>,
    /// `None` for an empty label.
    pub(crate) codes: Vec<Option<usize>>,
}

impl Labels {
    /// Labels sort as numbers if they all are numbers, and otherwise by code point.
    pub fn new<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> Self {
        let mut positions: HashMap<&str, usize> =
            labels.clone().filter(|label| !label.is_empty()).map(|label| (label, 0)).collect();
        let mut names: Vec<&str> = positions.keys().copied().collect();
        names.sort_unstable();
        if let Ok(numbers) = names.iter().map(|name| name.parse()).collect::<Result<Vec<f64>, _>>() {
            let mut pairs: Vec<_> = numbers.into_iter().zip(names).collect();
            pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
            names = pairs.into_iter().map(|(_, name)| name).collect();
        }
        positions.extend(names.iter().copied().zip(0..));
        Self {
            codes: labels.map(|label| positions.get(label).copied()).collect(),
            names: names.into_iter().map(str::to_owned).collect(),
        }
    }

    /// The distinct labels.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The labels of these rows, which may repeat. A label that none of them has is gone.
    #[must_use]
    pub fn take(&self, rows: &[usize]) -> Self {
        let mut is_used = vec![false; self.names.len()];
        rows.iter().filter_map(|&row| self.codes[row]).for_each(|code| is_used[code] = true);
        let used = self.names.iter().zip(is_used).map(|(name, is_used)| if is_used { name } else { "" });
        let Self { names, codes } = Self::new(used);
        Self { names, codes: rows.iter().map(|&row| codes[self.codes[row]?]).collect() }
    }

    /// The codes as a table stores them.
    pub(crate) fn cells(&self) -> Vec<f64> {
        self.codes.iter().map(|code| code.map_or(f64::NAN, |code| code as f64)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_as_numbers_and_text_as_text() {
        let labels = Labels::new(["10", "", "9", "10"].into_iter());
        assert_eq!(labels.names, ["9", "10"]);
        assert_eq!(labels.codes, [Some(1), None, Some(0), Some(1)]);
        assert_eq!(Labels::new(["yes", "9", "10", "no"].into_iter()).names, ["10", "9", "no", "yes"]);
    }

    #[test]
    fn taking_rows_forgets_the_labels_of_the_others() {
        let taken = Labels::new(["yes", "10", "", "9"].into_iter()).take(&[1, 2, 3, 1]);
        assert_eq!(taken.names, ["9", "10"]);
        assert_eq!(taken.codes, [Some(1), None, Some(0), Some(1)]);
    }
}
