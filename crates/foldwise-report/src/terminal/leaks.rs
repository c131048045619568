//! The screen of `leaks`.

use foldwise::internal::audit::{Effect, Leaks, Shortcut};

use super::screen::{Input, study};
use crate::text::{BOLD, clipped, figure, padded, signed, wrapped};

/// The study, then each shortcut's score and gap, and what they show.
pub fn leaks(leaks: &Leaks, input: Input<'_>) -> String {
    let (metric, mut screen) = (leaks.metric, study(&leaks.summary, input));
    let row = |name: &str, cells: [&str; 4]| {
        let [score, gap, spread, verdict] = cells;
        format!("{} {} {gap:9} {spread:23} {verdict}", padded(name, 24), padded(score, 17))
            .trim_end()
            .to_owned()
    };
    screen += &format!("\n{}\n", row("pooled over folds", [metric.name(), "gap", "over the repeats", ""]));
    let honest: Vec<f64> = leaks.repeats.iter().flatten().copied().collect();
    let range = |values: &[f64], write: fn(Option<f64>, _) -> String| match values.len() {
        ..2 => "–".to_owned(),
        _ => [f64::min, f64::max].map(|end| write(values.iter().copied().reduce(end), metric)).join(" to "),
    };
    screen += &format!(
        "{BOLD}{}{BOLD:#}\n",
        row("honest", [&figure(leaks.honest, metric), "", &range(&honest, figure), ""])
    );
    for Shortcut { name, score, gap, gaps, effect, .. } in &leaks.shortcuts {
        screen += &row(
            name,
            [&figure(*score, metric), &signed(*gap, metric), &range(gaps, signed), verdict(*effect)],
        );
        screen.push('\n');
    }
    screen + "\n" + &conclusions(leaks).iter().map(|sentence| wrapped("", sentence, 0)).collect::<String>()
}

pub(crate) fn verdict(effect: Effect) -> &'static str {
    match effect {
        Effect::Flatters => "flatters the score",
        Effect::Understates => "makes it look worse",
        Effect::WithinNoise => "within noise",
        Effect::Unchanged => "no change",
        Effect::Unknown => "no score",
        Effect::Unavailable => "unavailable",
    }
}

/// What the gaps show, in a few sentences.
pub(crate) fn conclusions(leaks: &Leaks) -> Vec<String> {
    let worst = |effect: Effect| {
        let alike = leaks.shortcuts.iter().filter(|shortcut| shortcut.effect == effect);
        let size = |shortcut: &&Shortcut| (!shortcut.is_combined, shortcut.gap.unwrap_or(0.0).abs());
        alike.rev().max_by(|a, b| size(a).partial_cmp(&size(b)).unwrap_or(std::cmp::Ordering::Equal))
    };
    let report = |shortcut: &Shortcut| {
        let [theirs, honest] =
            [shortcut.score, shortcut.honest.or(leaks.honest)].map(|score| figure(score, leaks.metric));
        format!(
            "If {}, {} reads {theirs} instead of {honest}",
            clipped(&shortcut.what, 120),
            shortcut.metric.unwrap_or(leaks.metric).name()
        )
    };
    let unseen = (!leaks.unseen.is_empty()).then(|| {
        format!(
            "foldwise cannot see inside {}, so it has measured no shortcut for anything that is selected, scaled or tuned \
             there.",
            clipped(&leaks.unseen.join(", "), 120)
        )
    });
    let flattering = match worst(Effect::Flatters) {
        Some(shortcut) => report(shortcut) + ".",
        None if unseen.is_some() && leaks.shortcuts.is_empty() => "No shortcut could be measured.".into(),
        None if unseen.is_some() => {
            "No shortcut that was measured flatters the score by more than noise.".into()
        }
        None if leaks.shortcuts.is_empty() => {
            "No shortcut applies: nothing here is learned, tuned, grouped or timed.".into()
        }
        None if leaks.shortcuts.iter().any(|shortcut| shortcut.error.is_some()) => {
            "Of the shortcuts that could be measured, none flatters the score by more than noise.".into()
        }
        None => {
            "No shortcut flatters the score on these data by more than noise. On other data one may.".into()
        }
    };
    let harmful = worst(Effect::Understates)
        .map(|shortcut| report(shortcut) + ": a leak can make a score look worse too.");
    let single = (leaks.repeats.len() == 1 && !leaks.shortcuts.is_empty()).then(|| {
        "One repeat gives no spread, so noise here is a quarter of the honest score's interval.".to_owned()
    });
    let [in_cv, here] =
        [leaks.summary.scores[&leaks.metric].value(), leaks.honest].map(|score| figure(score, leaks.metric));
    let pooling = (in_cv != here).then(|| {
        format!("`cv` leads with the mean of the folds' own scores, {in_cv}, where these pool all rows.")
    });
    let failed = leaks.shortcuts.iter().find_map(|Shortcut { name, error, .. }| {
        Some(format!(
            "`{name}` is unavailable, because the pipeline fails with it: {}.",
            clipped(error.as_ref()?, 160)
        ))
    });
    let other = leaks.shortcuts.iter().find_map(|Shortcut { name, metric, honest, .. }| {
        let metric = (*metric)?;
        Some(format!(
            "`{name}` is measured by {}, whose honest value is {}.",
            metric.name(),
            figure(*honest, metric)
        ))
    });
    [flattering]
        .into_iter()
        .chain(unseen)
        .chain(harmful)
        .chain(other)
        .chain(failed)
        .chain(pooling)
        .chain(single)
        .collect()
}
