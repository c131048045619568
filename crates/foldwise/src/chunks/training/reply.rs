//! Answering what a step asks of its training rows, in as few passes as may be.

use super::ChunkedTraining;
use crate::Result;
use crate::chunks::pass::changed;
use crate::chunks::statistic::{Statistic, Total};
use crate::summary::{KeyRange, Moments, RankSearch, between_ranks};
use crate::training::{Reply, Request};

impl ChunkedTraining<'_> {
    /// Makes the summary of some `columns` that a step asked for. Its `first` request is usually for its columns' moments, which then need no second pass.
    pub(super) async fn reply(
        &self,
        columns: &[usize],
        request: &Request,
        first: Option<&Reply>,
    ) -> Result<Reply> {
        let some = Some(columns);
        let moments = async |about: Option<&[f64]>| match first {
            Some(Reply::Moments(first))
                if about.is_none() && first.len() == 1 && first[0].width() == columns.len() =>
            {
                Ok(first[0].clone())
            }
            _ => self.some_moments(some, about, Statistic::Moments).await.map(|mut all| all.swap_remove(0)),
        };
        Ok(match request {
            Request::Moments { about } => Reply::Moments(vec![moments(about.as_deref()).await?]),
            Request::ClassMoments => {
                Reply::Moments(self.some_moments(some, None, Statistic::ClassMoments).await?)
            }
            Request::Levels => match self.ask(some, None, Statistic::Levels).await? {
                Total::Levels(levels) => Reply::Levels(levels),
                _ => return Err(changed()),
            },
            Request::Quantiles { shares, about } => {
                let about = about.as_deref();
                Reply::Figures(self.quantiles(columns, about, &moments(about).await?, shares).await?)
            }
            Request::Correlations => {
                Reply::Figures(vec![self.correlations(columns, &moments(None).await?).await?])
            }
        })
    }

    /// For each share, every column's quantile.
    async fn quantiles(
        &self,
        columns: &[usize],
        about: Option<&[f64]>,
        moments: &Moments,
        shares: &[f64],
    ) -> Result<Vec<Vec<f64>>> {
        let position = |column: usize, share: f64| share * (moments.count[column] - 1.0).max(0.0);
        let search = |column: usize, rank: f64| match moments.count[column] as usize {
            0 => RankSearch::Found(f64::NAN),
            count => RankSearch::Within(
                KeyRange::new(column, [moments.min[column], moments.max[column]], count),
                rank as usize,
            ),
        };
        let cases = (0..columns.len())
            .flat_map(|column| shares.iter().map(move |&share| (column, position(column, share))));
        let mut searches: Vec<RankSearch> = cases
            .clone()
            .flat_map(|(column, position)| {
                [search(column, position.floor()), search(column, position.ceil())]
            })
            .collect();
        let _reservation =
            self.scheduler.reserve(searches.len() * KeyRange::SIZE, "the search for quantiles").await?;
        loop {
            // Neighbouring ranks lie in one range until the very end.
            let mut ranges: Vec<KeyRange> = searches.iter().filter_map(RankSearch::range).collect();
            ranges.dedup();
            if ranges.is_empty() {
                break;
            }
            let Total::Ranges(seen) =
                self.ask(Some(columns), about, Statistic::Ranges(ranges.clone())).await?
            else {
                return Err(changed());
            };
            let mut at = 0;
            for search in searches.iter_mut().filter(|search| search.range().is_some()) {
                at += usize::from(search.range() != Some(ranges[at]));
                *search = search.narrowed(&seen[at]).ok_or_else(changed)?;
            }
        }
        let found = |search: RankSearch| if let RankSearch::Found(value) = search { value } else { f64::NAN };
        let between = |((_, position), pair): ((usize, f64), &[RankSearch])| {
            between_ranks(position.fract(), |rank| found(pair[rank]))
        };
        let all: Vec<f64> = cases.zip(searches.chunks(2)).map(between).collect();
        Ok((0..shares.len())
            .map(|share| all.iter().skip(share).step_by(shares.len()).copied().collect())
            .collect())
    }

    /// The size of each column's correlation with the outcome, over the rows where it is present.
    async fn correlations(&self, columns: &[usize], moments: &Moments) -> Result<Vec<f64>> {
        /// A variance that is this small beside its sum of squares is only rounding.
        const FLAT: f64 = 1e-13;
        let outcome = self.outcome.iter().map(|outcome| [outcome.transformed.mean, outcome.transformed.unit]);
        let scales =
            (0..columns.len()).map(|j| [moments.mean(j), moments.sd(j, 0.0)]).chain(outcome).collect();
        let Total::Pairs(sums) = self.ask(Some(columns), None, Statistic::Pairs(scales)).await? else {
            return Err(changed());
        };
        let correlation = |column: usize| {
            let &[count, x, y, xx, yy, xy] = sums.row(column) else { return 0.0 };
            let (of_x, of_y) = (xx - x * x / count, yy - y * y / count);
            let is_flat = moments.is_constant(column) || of_y <= FLAT * yy;
            if is_flat { 0.0 } else { (xy - x * y / count).abs() / (of_x * of_y).sqrt() }
        };
        Ok((0..columns.len()).map(correlation).collect())
    }
}
