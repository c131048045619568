//! Steps that break the guarantee on purpose, to show that the suite can fail.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::checks::Case;
use super::sample::{Sample, Target};
use crate::catalog::{Entry, Registry, parse};
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::pipeline::Slot;
use crate::split::Rows;
use crate::step::{About, CrossFit, Derive, Plan, Resample, Resampled, Step, Traits, Writer};
use crate::table::{Columns, Map, Op, Table};
use crate::training::Training;
use crate::{Result, Spec};

const PEEK: Entry<dyn Step> = Entry {
    phrase: "a leak",
    name: "peek",
    summary: "",
    explanation: About { formula: "", learns: "", shape: "", outliers: "", choose: "" },
    settings: &[],
    build: |_| Ok(Arc::new(Centre { subtracts: false })),
};

static LEAKY: Registry<dyn Step> = Registry {
    unlisted: &[],
    noun: "step",
    entries: &[
        PEEK,
        Entry { name: "subtract", build: |_| Ok(Arc::new(Centre { subtracts: true })), ..PEEK },
        Entry { name: "batch", build: |_| Ok(Arc::new(RowNumber(vec![(0, "number".into())]))), ..PEEK },
        Entry { name: "crossfit", build: |_| Ok(Arc::new(FromAllRows { resamples: false })), ..PEEK },
        Entry { name: "resample", build: |_| Ok(Arc::new(FromAllRows { resamples: true })), ..PEEK },
    ],
    common: &[],
};

pub fn case(name: &str) -> Case {
    let step = LEAKY.configure(&parse(name).unwrap()[0][0], name).unwrap();
    Case::new(
        Spec {
            target: Vec::new(),
            steps: vec![Slot::of(Some(step))],
            model: Slot::of(None),
            decision: Default::default(),
        },
        Sample::wide(Target::Two),
    )
}

/// Centres on the mean of all rows, or on the total less the held-out rows' sum.
struct Centre {
    subtracts: bool,
}

impl Step for Centre {
    fn traits(&self) -> Traits {
        Traits::LEARNED
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let (ours, all) = (training.table(), training.table().with_hidden_rows());
        let held_out = all.take(&crate::split::training_rows(ours.origins(), all.rows()));
        let sums = |table: &Table| {
            table.map_columns(|_, values| values.iter().filter(|value| !value.is_nan()).sum::<f64>())
        };
        let means = sums(&all).into_iter().zip(sums(&held_out)).map(|(total, held_out)| {
            if self.subtracts { (total - held_out) / ours.rows() as f64 } else { total / all.rows() as f64 }
        });
        Ok(Learned::default().each("mean", means.collect::<Vec<_>>()))
    }

    fn plan(&self, learned: &Learned, _: &Columns) -> Result<Plan> {
        Ok(Plan {
            maps: Map::new(Op::Subtract, learned.per_column("mean")?.clone()).into_iter().collect(),
            derive: None,
        })
    }
}

/// Learns nothing amiss, but gives its training rows cells from the whole table.
struct FromAllRows {
    resamples: bool,
}

impl Step for FromAllRows {
    fn traits(&self) -> Traits {
        Traits::LEARNED
    }

    fn cross_fitting(&self) -> Option<&dyn CrossFit> {
        (!self.resamples).then_some(self)
    }

    fn resampling(&self) -> Option<&dyn Resample> {
        self.resamples.then_some(self)
    }

    fn plan(&self, _: &Learned, _: &Columns) -> Result<Plan> {
        Ok(if self.resamples {
            Plan::default()
        } else {
            Plan::deriving(RowNumber(vec![(0, "number".into())]))
        })
    }
}

impl CrossFit for FromAllRows {
    fn can_divide(&self, _: &Rows) -> bool {
        true
    }

    fn cross_fit(&self, training: &Training) -> Result<Matrix> {
        let all = training.table().with_hidden_rows();
        Ok(Matrix::from_fn(training.table().rows(), 1, |row, _| all.cell(row, 0)))
    }
}

impl Resample for FromAllRows {
    fn resample(&self, training: &Training) -> Result<Resampled> {
        let (sources, all) =
            (Vec::from_iter(0..training.table().rows()), training.table().with_hidden_rows());
        Ok(Resampled { cells: Some(all.take(&sources).to_matrix()?), sources })
    }
}

/// Adds each row's position in its batch.
#[derive(Clone)]
struct RowNumber(Vec<(usize, Arc<str>)>);

impl Step for RowNumber {
    fn traits(&self) -> Traits {
        Traits::ROW_LOCAL
    }

    fn plan(&self, _: &Learned, _: &Columns) -> Result<Plan> {
        Ok(Plan { maps: Vec::new(), derive: Some(Box::new(self.clone())) })
    }
}

impl Derive for RowNumber {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.0
    }

    fn joins(&self) -> bool {
        true
    }

    fn writer(&self, _: &Columns) -> Writer<'_> {
        let seen = AtomicUsize::new(0);
        Box::new(move |_, out| {
            out[0] = seen.fetch_add(1, Ordering::Relaxed) as f64;
            Ok(())
        })
    }
}
