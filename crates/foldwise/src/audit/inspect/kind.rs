//! The kind of data that a table looks like, from its columns' values alone.

use serde::{Serialize, Serializer};

use super::{Inspected, Shape};

/// Fewer columns than this are unlikely to come from one assay.
const LEAST_OF_ASSAY: usize = 50;
/// The share of the columns that must agree.
const MOST: f64 = 0.95;

/// A guess at what the numbers are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum DataKind {
    Genotypes,
    Counts,
    Proportions,
    LogIntensities,
    /// Centred on zero: log ratios, or values that are scaled already.
    Centred,
    Intensities,
    /// Anything else, such as clinical measurements in different units.
    Measurements,
}

impl DataKind {
    pub(super) fn of(columns: &[Inspected]) -> Self {
        let varying = columns.iter().filter(|column| !column.is_text() && column.shape.distinct > 1);
        let shapes: Vec<&Shape> = varying.map(|column| &column.shape).collect();
        let share = |test: fn(&Shape) -> bool| {
            shapes.iter().filter(|shape| test(shape)).count() as f64 / shapes.len() as f64
        };
        let is_assay = shapes.len() >= LEAST_OF_ASSAY;
        if shapes.len() < 3 {
            Self::Measurements
        } else if share(|x| x.is_whole && x.min >= 0.0 && x.max <= 2.0) >= MOST
            && share(|x| x.max == 2.0) > 0.25
        {
            Self::Genotypes
        } else if share(|x| x.min >= 0.0 && x.max <= 1.0) >= MOST && share(|x| x.is_whole) < 0.5 {
            Self::Proportions
        } else if !is_assay {
            Self::Measurements
        } else if share(|x| x.is_whole && x.min >= 0.0) >= MOST && share(|x| x.max > 1.0) > 0.1 {
            Self::Counts
        } else if share(|x| x.min > -5.0 && x.max < 25.0) >= MOST
            && share(|x| x.median > 2.0 * x.sd && x.median > 1.0) > 0.5
            && share(|x| x.skewness.abs() < 1.5) > 0.5
        {
            Self::LogIntensities
        } else if share(|x| x.min < 0.0 && x.max < 25.0 && x.min > -25.0) > 0.75 {
            Self::Centred
        } else if share(|x| x.median >= 0.0) > 0.6 && share(|x| x.skewness > 0.0) > 0.7 {
            Self::Intensities
        } else {
            Self::Measurements
        }
    }

    /// Its name, and the signs that it is known by.
    pub fn about(self) -> (&'static str, &'static str) {
        match self {
            Self::Genotypes => ("genotypes", "the values are 0, 1 and 2"),
            Self::Counts => ("counts", "the values are whole numbers, and none is negative"),
            Self::Proportions => ("proportions", "the values lie between 0 and 1"),
            Self::LogIntensities => ("log intensities", "the values are under 25, and little skewed"),
            Self::Centred => {
                ("log ratios or scaled values", "the values are small, and lie on both sides of 0")
            }
            Self::Intensities => {
                ("raw intensities", "the values are mostly positive, and skewed to the right")
            }
            Self::Measurements => ("measurements", "the columns share no one range"),
        }
    }
}

impl Serialize for DataKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.about().0)
    }
}
