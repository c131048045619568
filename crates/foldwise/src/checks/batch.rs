//! `batch-confounded`: a batch that predicts the target by itself.

use rayon::prelude::*;

use super::Evidence;
use super::association::Explained;
use crate::kernel::random::{Purpose, Random};
use crate::message::Key;
use crate::split::{Groups, permuted};
use crate::table::Outcome;
use crate::warning::{Code, Warning};
use crate::words::{listed, percent, quoted};

/// The share of what chance leaves unexplained that a batch must explain. Large cohorts make any
/// imbalance significant.
const LEAST_SHARE: f64 = 0.05;
const LEVEL: f64 = 0.01;
const SHUFFLES: usize = 999;
/// Past this many shuffled rows there are fewer shuffles, and the share alone decides.
const MOST_WORK: usize = 2_000_000;

pub(super) fn check(evidence: &Evidence<'_>) -> Option<Warning> {
    let outcome = evidence.outcome?;
    let batches = evidence.design.annotations().iter().filter(|annotation| annotation.is_batch);
    let mut found: Vec<_> =
        batches.filter_map(|batch| Some((batch, test(&batch.sets, outcome, evidence.groups)?))).collect();
    found.sort_by(|a, b| b.1[0].total_cmp(&a.1[0]));
    let (worst, [share, chance]) = found.first().map(|(batch, shares)| (batch, shares.map(percent)))?;
    let others = listed(found[1..].iter().map(|(batch, _)| &batch.name), 3);
    let others = if others.is_empty() { others } else { format!(" The same goes for {others}.") };
    let advice = match evidence.splits.is_empty() || !evidence.divided(&worst.sets).is_empty() {
        true => message!("The model may be learning the batch: hold batches out with {}, and consider combat or zscore(by=). If each batch has mostly one outcome, no design can tell the two apart.", Key::FoldColumn),
        false => {
            "Its batches are held out whole, so each fold trains on the wrong mix of outcomes, and can score below chance.".into()
        }
    };
    let message = message!(
        "The batch {} explains {} of the target by itself, against {} by chance.{} {}",
        quoted(&worst.name),
        share,
        chance,
        others,
        advice
    );
    Some(Warning::new(Code::BatchConfounded, message))
}

/// The share of the target that the batches explain and the share that chance does, if they differ.
fn test(batches: &Groups, outcome: &Outcome, groups: &Groups) -> Option<[f64; 2]> {
    let rows = outcome.values().len();
    let (real, strata) = (Explained::of_outcome(outcome, batches).share, vec![0; rows]);
    let codes = Outcome::from_numbers(batches.of_row().iter().map(|&batch| batch as f64).collect()).ok()?;
    let moves_target = groups.hold_constant(outcome);
    // Whichever is a property of the subject is what moves between subjects.
    let shuffled = |number: usize| {
        let random = &mut Random::new(0, Purpose::Checks, [number, 1]);
        if moves_target {
            return Explained::of_outcome(&permuted(outcome, groups, &strata, random), batches).share;
        }
        let codes = permuted(&codes, groups, &strata, random);
        Explained::of_outcome(outcome, &Groups::new(codes.values().iter().map(|&code| code as usize))).share
    };
    let shares: Vec<f64> = (0..(MOST_WORK / rows).clamp(4, SHUFFLES)).into_par_iter().map(shuffled).collect();
    let (count, chance) = (shares.len() as f64, shares.iter().sum::<f64>() / shares.len() as f64);
    let as_high = shares.iter().filter(|&&share| share >= real - 1e-12).count() as f64;
    (as_high <= LEVEL * count && real - chance >= LEAST_SHARE * (1.0 - chance)).then_some([real, chance])
}
