//! Answering what a step asks of its training rows, in as few passes as may be.

use super::Lane;
use crate::Result;
use crate::chunks::pass::changed;
use crate::chunks::want::{Total, Want};
use crate::summary::{Hunt, KeyRange, Moments, between_ranks};
use crate::training::{Ask, Reply};

impl Lane<'_> {
    /// A step's `first` question is usually for its columns' moments, which then need no second pass.
    pub(super) async fn reply(&self, columns: &[usize], ask: &Ask, first: Option<&Reply>) -> Result<Reply> {
        let some = Some(columns);
        let moments = async |about: Option<&[f64]>| match first {
            Some(Reply::Moments(first))
                if about.is_none() && first.len() == 1 && first[0].width() == columns.len() =>
            {
                Ok(first[0].clone())
            }
            _ => self.some_moments(some, about, Want::Moments).await.map(|mut all| all.swap_remove(0)),
        };
        Ok(match ask {
            Ask::Moments { about } => Reply::Moments(vec![moments(about.as_deref()).await?]),
            Ask::ClassMoments => Reply::Moments(self.some_moments(some, None, Want::ClassMoments).await?),
            Ask::Levels => match self.ask(some, None, Want::Levels).await? {
                Total::Levels(levels) => Reply::Levels(levels),
                _ => return Err(changed()),
            },
            Ask::Quantiles { shares, about } => {
                let about = about.as_deref();
                Reply::Figures(self.quantiles(columns, about, &moments(about).await?, shares).await?)
            }
            Ask::Correlations => {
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
        let hunt = |column: usize, rank: f64| match moments.count[column] as usize {
            0 => Hunt::Found(f64::NAN),
            count => Hunt::Within(
                KeyRange::new(column, [moments.min[column], moments.max[column]], count),
                rank as usize,
            ),
        };
        let cases = (0..columns.len())
            .flat_map(|column| shares.iter().map(move |&share| (column, position(column, share))));
        let mut hunts: Vec<Hunt> = cases
            .clone()
            .flat_map(|(column, position)| [hunt(column, position.floor()), hunt(column, position.ceil())])
            .collect();
        let _room = self.rounds.reserve(hunts.len() * KeyRange::SIZE, "the search for quantiles").await?;
        loop {
            // Neighbouring ranks lie in one range until the very end.
            let mut ranges: Vec<KeyRange> = hunts.iter().filter_map(Hunt::range).collect();
            ranges.dedup();
            if ranges.is_empty() {
                break;
            }
            let Total::Ranges(seen) = self.ask(Some(columns), about, Want::Ranges(ranges.clone())).await?
            else {
                return Err(changed());
            };
            let mut at = 0;
            for hunt in hunts.iter_mut().filter(|hunt| hunt.range().is_some()) {
                at += usize::from(hunt.range() != Some(ranges[at]));
                *hunt = hunt.narrowed(&seen[at]).ok_or_else(changed)?;
            }
        }
        let found = |hunt: Hunt| if let Hunt::Found(value) = hunt { value } else { f64::NAN };
        let between = |((_, position), pair): ((usize, f64), &[Hunt])| {
            between_ranks(position.fract(), |rank| found(pair[rank]))
        };
        let all: Vec<f64> = cases.zip(hunts.chunks(2)).map(between).collect();
        Ok((0..shares.len())
            .map(|share| all.iter().skip(share).step_by(shares.len()).copied().collect())
            .collect())
    }

    /// The size of each column's correlation with the outcome, over the rows where it is present.
    async fn correlations(&self, columns: &[usize], moments: &Moments) -> Result<Vec<f64>> {
        /// A variance that is this small beside its sum of squares is only rounding.
        const FLAT: f64 = 1e-13;
        let outcome = self.taught.iter().map(|taught| [taught.outcomes.mean, taught.outcomes.unit]);
        let scales =
            (0..columns.len()).map(|j| [moments.mean(j), moments.sd(j, 0.0)]).chain(outcome).collect();
        let Total::Sum(sums) = self.ask(Some(columns), None, Want::Pairs(scales)).await? else {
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
