//! What a calibration and a threshold are learned from.

use crate::kernel::Matrix;
use crate::model::Gives;
use crate::table::Outcome;

/// Some rows' outcomes, and what was predicted for each by a fit that had not seen it.
pub(crate) struct OutOfFold {
    pub truth: Outcome,
    pub values: Matrix,
    pub gives: Gives,
}
