//! How many input columns a fitted pipeline needs, and why.

use serde::Serialize;

use super::fitted::Fitted;

/// What new rows must have. As JSON, it is the `needs` of `fit --json`.
#[derive(Debug, Clone, Serialize)]
pub struct Needs {
    /// The input columns that can affect the result.
    pub columns: usize,
    /// Their names.
    pub names: Vec<String>,
    /// The columns that the model uses after the steps, or with no model, that the steps give.
    pub used: usize,
    /// The steps that need further columns, in order.
    pub steps: Vec<StepNeeds>,
    /// The steps, and the model, that are saved with whole training rows in them.
    pub holding_rows: Vec<String>,
}

/// A step that reads other columns than those that it passes on.
#[derive(Debug, Clone, Serialize)]
pub struct StepNeeds {
    /// Its name.
    pub step: String,
    /// The columns that it reads in every row.
    pub reads: usize,
}

fn count(marks: &[bool]) -> usize {
    marks.iter().filter(|&&mark| mark).count()
}

impl Fitted {
    pub(crate) fn needs(&self) -> Needs {
        let needed = self.needed(self.head.is_some());
        let widening = self.chain.iter().zip(needed.windows(2)).filter_map(|(stage, marks)| {
            let adds = count(&marks[0]) > count(&stage.sources(&marks[1]));
            adds.then(|| StepNeeds { step: stage.label.clone(), reads: stage.required().count() })
        });
        let steps = self.chain.iter().filter(|stage| stage.step.method.traits().holds_rows);
        let model =
            self.spec().models().filter(|model| model.method.keeps_rows()).map(|model| model.name.to_owned());
        Needs {
            columns: count(&needed[0]),
            names: self.needed_fields(&needed[0]).iter().map(|field| field.name().to_owned()).collect(),
            used: count(&needed[self.chain.len()]),
            steps: widening.collect(),
            holding_rows: steps.map(|stage| stage.label.clone()).chain(model).collect(),
        }
    }
}
