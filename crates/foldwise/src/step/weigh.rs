//! Multiplying columns by a fixed factor.

use std::sync::Arc;

use super::{About, Inverse, Plan, Step, Traits};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting};
use crate::learned::Learned;
use crate::table::{Columns, Map, Op};

pub(super) const WEIGH: Entry<dyn Step> = Entry {
    name: "weigh",
    summary: "Multiply by a factor, to give some columns more or less say",
    phrase: "multiplication by {factor}",
    explanation: About {
        formula: "x × factor. That divides these columns' penalty by the factor under `lasso`, and by its square \
            under `ridge`.",
        learns: "Nothing.",
        shape: "Unchanged.",
        outliers: "They keep their relative distance.",
        choose: "After the scaler, to tune one block's penalty, as in `zscore, weigh(factor=0.3|1|3, on=[@mirna])`. \
            A later scaler would undo it.",
    },
    settings: &[Setting::required("factor", "3", Kind::POSITIVE, "what to multiply by")],
    build: |settings| Ok(Arc::new(Weigh(settings.number("factor")))),
};

struct Weigh(f64);

impl Step for Weigh {
    fn traits(&self) -> Traits {
        Traits { inverse: Inverse::Increasing, weighs: true, ..Traits::ROW_LOCAL }
    }

    fn plan(&self, _: &Learned, columns: &Columns) -> Result<Plan> {
        Ok(Plan::mapping([Map::new(Op::Multiply, vec![self.0; columns.len()])]))
    }
}
