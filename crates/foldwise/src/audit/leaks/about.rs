//! The kinds of shortcut, each with its explanation.

use crate::message::Key;
use crate::warning::About;

/// Every kind, in the order in which `leaks` tries them.
pub(crate) const SHORTCUTS: [About; 7] =
    [COHORT, HELD_OUT_REFIT, UNGROUPED, SHUFFLED_TIME, TUNED_ON_HELD_OUT, THRESHOLD_ON_HELD_OUT, ALL];

/// Its name is followed by a colon and a step.
pub(crate) const COHORT: About = About {
    name: "cohort",
    summary: "A step and those before it are fitted on all rows",
    explanation: || {
        "`leaks` has a line `cohort:STEP` for each step that learns. It shows what would be reported if the table \
         had been put through that step before it was split. A choice is named `cohort:a|b`, and is made on all \
         rows too. Under `cohort:smote` and `cohort:undersample`, the folds are drawn from the resampled table, and \
         its rows are scored.\n\nA step that reads the target, such as `select`, can make noise look predictive. A \
         scaler seldom moves the score much. `cv` fits every step again in each fold."
            .into()
    },
};

pub(super) const HELD_OUT_REFIT: About = About {
    name: "held-out-refit",
    summary: "Scalers are fitted again on each held-out fold",
    explanation: || {
        "`zscore`, `minmax`, `robust` and `maxabs` learn new values from the held-out rows, as they do when a script \
         calls `fit_transform` on its test set. A row's prediction then depends on the rows that come with it, and \
         a single new row could not be predicted at all.\n\n`cv` and `predict` apply the training rows' values."
            .into()
    },
};

pub(super) const UNGROUPED: About = About {
    name: "ungrouped",
    summary: "The groups are ignored",
    explanation: || {
        message!(
            "The folds are drawn without {}, so the rows of one subject lie on both sides of a split. A model can \
             then score well by recognising the subject, which will not help it with a new one.",
            Key::Group
        )
    },
};

pub(super) const SHUFFLED_TIME: About = About {
    name: "shuffled-time",
    summary: "Time is ignored",
    explanation: || {
        message!(
            "The folds are shuffled, as they are without {}, so the model trains on rows that come after those \
             that it predicts. That hides any drift, which a model in use has to face.",
            Key::Time
        )
    },
};

pub(super) const TUNED_ON_HELD_OUT: About = About {
    name: "tuned-on-held-out",
    summary: "The candidate with the best held-out score is reported",
    explanation: || {
        "Every candidate is cross-validated, at every place on its penalty path, and the best score is reported. \
         The best of many noisy scores is too good, and the more so with many candidates and few rows.\n\n`cv` \
         chooses by inner folds, and scores the choice on rows that had no say in it."
            .into()
    },
};

pub(super) const THRESHOLD_ON_HELD_OUT: About = About {
    name: "threshold-on-held-out",
    summary: "The threshold is chosen on the held-out predictions",
    explanation: || {
        message!(
            "Two classes are split where the held-out predictions themselves score best. This applies if the \
             threshold is learned or the main score depends on it. If that score does not, the line has a score \
             of its own.\n\nWith {}, each fold learns its threshold from its inner folds instead.",
            Key::Threshold.set("youden")
        )
    },
};

pub(super) const ALL: About = About {
    name: "all",
    summary: "Several shortcuts are taken at once",
    explanation: || {
        "Every step is fitted on all rows, groups and time are ignored, and the best candidate is reported. The gap \
         need not be the sum of the others, since two shortcuts may use the same leak."
            .into()
    },
};
