//! Choosing where to split two classes.

use crate::learned::Learned;
use crate::model::Gives;
use crate::pipeline::{THRESHOLD, ThresholdRule};
use crate::rounding::Tolerance;
use crate::score::{Level, called_positive};

/// The midpoint between two adjacent `levels` that the rule prefers. Of equally good ones it is the highest.
pub(super) fn choose(rule: ThresholdRule, levels: &[Level], gives: Gives, tolerance: Tolerance) -> Learned {
    let called = called_positive(levels);
    let [positives, negatives] = called[levels.len()];
    // Cut `c` lies under the `c` highest levels. The first and the last call every row alike, and serve
    // only if no other will do, and there is room beyond the levels.
    let (lowest, highest) = (levels[0].value, levels[levels.len() - 1].value);
    let [floor, ceiling] = if gives == Gives::Decisions { [lowest - 1.0, highest + 1.0] } else { [0.0, 1.0] };
    let inner = if levels.len() > 1 { 1..=levels.len() - 1 } else { 0..=1 };
    let best = |merit: &dyn Fn([f64; 2]) -> f64| {
        let merits: Vec<f64> = called[inner.clone()].iter().map(|&called| merit(called)).collect();
        inner.start() + tolerance.first_largest(&merits, 1.0)
    };
    let reaches = |share: f64, wanted: f64| share >= wanted - tolerance.of(1.0);
    let cut = match rule {
        ThresholdRule::Youden => best(&|[hits, false_alarms]| hits / positives - false_alarms / negatives),
        ThresholdRule::F1 => best(&|[hits, false_alarms]| 2.0 * hits / (hits + false_alarms + positives)),
        ThresholdRule::Cost { false_negative: miss, false_positive: alarm } => {
            let (miss, alarm) = (miss / (miss + alarm), alarm / (miss + alarm));
            best(&|[hits, false_alarms]| (miss * hits - alarm * false_alarms) / (positives + negatives))
        }
        ThresholdRule::Sensitivity(wanted) => {
            let cut = called.partition_point(|[hits, _]| !reaches(hits / positives, wanted));
            if lowest > floor { cut } else { cut.min(*inner.end()) }
        }
        ThresholdRule::Specificity(wanted) => {
            let cut = called
                .partition_point(|[_, false_alarms]| reaches(1.0 - false_alarms / negatives, wanted))
                - 1;
            if highest < ceiling { cut } else { cut.max(*inner.start()) }
        }
    };
    let above = levels.get(levels.len() - cut).map_or(ceiling, |level| level.value);
    let below = (levels.len() - cut).checked_sub(1).map_or(floor, |at| levels[at].value);
    let threshold = match gives {
        Gives::Decisions => tolerance.denoised(above.midpoint(below), above),
        Gives::Probabilities | Gives::Shares => {
            above.midpoint(below).clamp(f64::MIN_POSITIVE, 1.0 - f64::EPSILON)
        }
    };
    let [hits, false_alarms] = called[cut];
    Learned::default()
        .one(THRESHOLD, threshold)
        .one("inner_sensitivity", hits / positives)
        .one("inner_specificity", 1.0 - false_alarms / negatives)
}
