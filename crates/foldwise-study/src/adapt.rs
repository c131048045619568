//! Adapting a saved model to a new batch.

use foldwise::Result;
use foldwise::internal::adapted_batches;
use foldwise_io::model::ReferenceRows;
use foldwise_io::read::Data;
use serde_json::json;

use crate::config::StudyConfig;
use crate::fit::Fit;
use crate::model::Model;
use crate::new_data::{NewData, Purpose};
use crate::report::{Report, to_json};

impl Model {
    /// A copy that has learned each new batch in the file that `reference` names. Only its options for reading apply,
    /// and no outcome is read. The other batches, the other steps and the coefficients stay as they are.
    pub fn adapt(&self, reference: &StudyConfig) -> Result<Fit> {
        let new = NewData::new(self, reference, Purpose::Adapt)?;
        self.adapted(new.read()?, new.conditions()).map_err(|error| new.blame(error))
    }

    pub(crate) fn adapted(&self, reference: Data, conditions: &[String]) -> Result<Fit> {
        let rows = ReferenceRows::new(&reference, conditions);
        let Data { table, source, notes, mut warnings, .. } = reference;
        let known = adapted_batches(&self.fitted);
        let mut adapted = self.fitted.adapt(&table)?;
        warnings.append(&mut adapted.warnings);
        warnings.sort_by_key(|warning| warning.code);
        let mut batches = adapted_batches(&adapted.output);
        batches.retain(|batch| !known.contains(batch));

        let screen = foldwise_report::adapted(&adapted.output, &source.name, table.rows(), &batches);
        let batches: Vec<_> =
            batches.iter().map(|(batch, rows)| json!({"batch": batch, "rows": rows})).collect();
        let summary = json!({"format": 1, "rows": table.rows(), "batches": batches, "warnings": warnings});
        let mut origin = self.origin.clone();
        // A table in memory has no file.
        origin.references.extend((!source.blake3.is_empty()).then_some(rows));
        let report = Report::new(screen, move || to_json(&summary)).with_warnings(warnings);
        Ok(Fit { model: Self::new(adapted.output, origin)?, report, notes })
    }
}
