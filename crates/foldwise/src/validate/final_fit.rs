//! The fit on all rows, which is the one to save and apply later.

use super::chunked::InChunks;
use super::features::Features;
use super::job::Job;
use super::memory::InMemory;
use super::study::Study;
use crate::Result;
use crate::kernel::parallel::run_now;
use crate::pipeline::{Applied, Fitted};

impl Study {
    /// Fits the pipeline on all rows, tuning it as each fold would.
    pub fn fit(&self) -> Result<Applied<Fitted>> {
        let job = &Job::new(self)?;
        job.plan_final_fit()?;
        let of_table = job.check_before_fitting(None);
        let (mut applied, of_sample) = match &self.chunks {
            Some(chunks) => InChunks::run(job, &**chunks, self.checks, async |features| {
                fit_all_rows(job, features).await
            })?,
            None => (run_now(fit_all_rows(job, &InMemory(job)))?, Vec::new()),
        };
        applied.warnings.extend(of_sample);
        applied.warnings.extend(of_table);
        applied.warnings.sort_by_key(|warning| warning.code);
        Ok(applied)
    }
}

async fn fit_all_rows(job: &Job<'_>, features: &impl Features) -> Result<Applied<Fitted>> {
    let whole = features.whole();
    let mut fitted = job.fit(&whole, None).await?.fitted;
    let mut findings = fitted.findings();
    if job.study.checks {
        findings.extend(features.check_fit(&fitted, &whole)?);
        fitted = features.with_reference(fitted, &whole).await?;
    }
    Ok(Applied::new(fitted, findings, None))
}
