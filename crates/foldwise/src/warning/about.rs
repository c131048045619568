//! The name and the explanation of each kind of warning.

use super::code::Code;
use crate::message::{Key, Message};

/// What `explain` and the reference page say of a code.
pub(crate) struct About {
    pub name: &'static str,
    pub summary: &'static str,
    /// Paragraphs, separated by blank lines.
    pub explanation: fn() -> Message,
}

impl Code {
    pub(crate) fn about(self) -> About {
        match self {
            Self::TargetTwin => About {
                name: "target-twin",
                summary: "One feature all but equals the target, or a few add up to it",
                explanation: || {
                    message!(
                        "The feature ranks the rows as a numeric target does, or gives away nearly every \
                 row's class. It is usually the target under another name, or something recorded after the \
                 outcome was known, such as the treatment that followed a diagnosis. A numeric target may \
                 also be the sum, the difference or an exact weighted sum of a few features, as a total is \
                 of its parts.\n\nAsk whether it will be known when a prediction is needed. If not, leave \
                 it out with {}.",
                        Key::Drop
                    )
                },
            },
            Self::SurvivalPair => About {
                name: "survival-pair",
                summary: "The target and another column look like an event flag and its follow-up time",
                explanation: || {
                    message!(
                        "Follow-up ends at the event, so a short time gives the event away, and neither is known when \
                 a prediction is needed. Predicting one from the other scores well and means nothing. Leaving the \
                 other out is not enough: a row that was followed briefly without the event is not a survivor. The \
                 check goes by the columns' names and values.\n\nGive the follow-up time to {} and the flag to {}. \
                 {} is for folds that follow the calendar, and does not make a survival study.",
                        Key::Target,
                        Key::Event,
                        Key::Time
                    )
                },
            },
            Self::CompetingEvents => About {
                name: "competing-events",
                summary: "The event column has a third value, which was counted as censoring",
                explanation: || {
                    message!(
                        "Every value other than the one that {} names counts as censored. If another value is a \
                 competing event, such as death from another cause, the model is one of the cause-specific hazard. \
                 Its risks and hazard ratios hold, but one less its survival overstates the chance of the event.\n\n\
                 If the value marks an unknown status, give it to {}. To count two values as the event, recode them.",
                        Key::Event,
                        Key::Na
                    )
                },
            },
            Self::CensoringDiffers => About {
                name: "censoring-differs",
                summary: "Held-out rows are censored otherwise than the training rows",
                explanation: || {
                    message!(
                        "`brier`, `integrated_brier`, `uno_c` and `auc` weight the rows that were followed, so that they \
                 stand for those that were lost. The weights come from the censoring of each fold's training rows, and \
                 should average 1 in its held-out rows. Here their mean at the horizon is off by over a tenth, and by \
                 far more than chance. That is usual when a later period or a newer site is held out: its follow-up is \
                 shorter, and the Brier scores come out too low by about the same share. `c_index` and the calibration \
                 scores use no such weights.\n\n\
                 Run `fit` on the training rows, which {} can pick, and then `predict` the others with {}. That weights \
                 them by their own censoring. Or give a {} that nearly all rows were followed to.",
                        Key::Where,
                        Key::Target,
                        Key::Horizon
                    )
                },
            },
            Self::ShortFollowUp => About {
                name: "short-follow-up",
                summary: "A fold's training rows were not followed as far as a horizon",
                explanation: || {
                    message!(
                        "The few rows that were followed to the horizon are all held out in some fold. Its model knows \
                 nothing of that time, so its curves stay flat from the last training event on, and overstate survival. \
                 If the folds are sites or periods, this is an error instead.\n\n\
                 Give a {} that a fair number of rows were followed to.",
                        Key::Horizon
                    )
                },
            },
            Self::NoSplit => About {
                name: "no-split",
                summary: "No tree of a survival model could be split",
                explanation: || {
                    "Each side of a split must expect more than 2.5 events and hold `min_leaf` rows, and some feature \
                 must vary. With five events or fewer that is never so. Every row then gets the same risk, and \
                 `c_index` is 0.5 whatever the features say.\n\nAdd rows with the event, lower `min_leaf`, or use `cox`."
                        .into()
                },
            },
            Self::DuplicateRows => About {
                name: "duplicate-rows",
                summary: "Rows with the same features lie on both sides of a split",
                explanation: || {
                    message!(
                        "A held-out or new row has exactly the features of a training row, so it tests the \
                 model's memory. A few columns of codes repeat their rows by coincidence, and that raises \
                 no warning. Nor does a table in which rows that differ in just one feature are about as \
                 common as equal ones.\n\nRemove the repeats, or give them one {}.",
                        Key::Group
                    )
                },
            },
            Self::UngroupedSubjects => About {
                name: "ungrouped-subjects",
                summary: "Rows seem to share subjects, and no groups are given",
                explanation: || {
                    message!(
                        "A column repeats, and is named like a subject, as `patient`, `record_id`, `USUBJID` and `eid` \
                 are. Or a column of codes or whole numbers, or a part of the ids, divides the rows into many \
                 small sets of similar size that are alike in their features or their target. The column need \
                 not be a feature. With one subject on both sides of a split, a model scores well by \
                 recognising the subject.\n\nGive the {} or {} that the warning names. `foldwise leaks` then \
                 shows how much it mattered.",
                        Key::Group,
                        Key::GroupPattern
                    )
                },
            },
            Self::AmbiguousFeature => About {
                name: "ambiguous-feature",
                summary: "A feature that the model needs has a repeated name",
                explanation: || {
                    message!(
                        "Features are matched to a model by name. Where a name is repeated, as gene symbols are, \
                 the copies can only be taken in order. If the new file is sorted differently from the training \
                 file, they swap and the predictions are wrong.\n\nFit the model again with a {} column whose \
                 values differ, such as the Ensembl id, or give each column a name of its own.",
                        Key::FeatureId
                    )
                },
            },
            Self::MissingInNew => About {
                name: "missing-in-new",
                summary: "A needed feature is missing far more often in new rows than in training",
                explanation: || {
                    message!(
                        "`impute` fills the gaps with a training value, and a tree sends them down one \
                 branch, so every row still gets a result. But the result no longer uses that feature, and \
                 the score from cross-validation does not describe it. A model saved in format 1 does not \
                 record its training gaps, so it warns only of a column of numbers that is empty in all of \
                 10 or more new rows.\n\nLook for a column that was lost in an export or a join. If the \
                 feature will not be measured from now on, validate and fit again with it in {}.",
                        Key::Drop
                    )
                },
            },
            Self::BatchConfounded => About {
                name: "batch-confounded",
                summary: "A batch predicts the target by itself",
                explanation: || {
                    message!(
                        "A {} column explains more of the target than shuffled labels do. Any feature that \
                 differs between batches will then predict the target here, and fail on new samples.\n\nHold \
                 out whole batches with {}. `combat(by=…)`, `zscore(by=…)` or `residualize(by=…)` removes the batch from the \
                 features, and with it the part of the signal that cannot be told from the batch.",
                        Key::Batch,
                        Key::FoldColumn
                    )
                },
            },
            Self::IdFeature => About {
                name: "id-feature",
                summary: "A feature looks like a row number or an id",
                explanation: || {
                    message!(
                        "Nearly every row has a value of its own, and the values are text, or are whole numbers that \
                 count the rows, ascend with them, or are named like an id. Samples are often numbered in \
                 order of their outcome, which a model will learn.\n\nGive the column to {} or {}.",
                        Key::Id,
                        Key::Drop
                    )
                },
            },
            Self::AlreadyScaled => About {
                name: "already-scaled",
                summary: "The table was scaled over the whole cohort before it arrived",
                explanation: || {
                    message!(
                        "Its columns are standardised or min-max scaled, or its rows are quantile-normalised. The \
                 held-out rows have then shaped the training rows, and new samples cannot be treated the \
                 same way. Scaling alone seldom moves a score much, but genes are often chosen at the same \
                 stage, which does.\n\nStart from the raw values, such as {} of an .h5ad file, and \
                 put the step in {}.",
                        Key::Layer.set("raw"),
                        Key::Steps
                    )
                },
            },
            Self::DoubtfulPositive => About {
                name: "doubtful-positive",
                summary: "The positive class was guessed, and looks like the reference",
                explanation: || {
                    message!(
                        "Of two classes, the one that sorts last is positive unless another is named. Here \
                 that is one such as `control`, `normal`, `healthy`, `no` or `ER-`. Sensitivity and \
                 specificity then change places, and precision, F1, average precision and the threshold \
                 refer to the reference. The AUC and the accuracies are the same either way.\n\nName the \
                 class to be detected with {}. Naming either class ends the warning.",
                        Key::Positive
                    )
                },
            },
            Self::OneSidedPredictions => About {
                name: "one-sided-predictions",
                summary: "The model ranks well, but at the threshold it finds under a tenth of one class",
                explanation: || {
                    message!(
                        "The AUC shows that the model tells two classes apart, yet nearly every row is \
                 predicted to be of the same one. When a class is rare, or the penalty is strong, even its \
                 likeliest rows get a probability under one half. In new rows, a shift can also move every \
                 probability one way. Accuracy then looks good, and balanced accuracy is near 0.5.\n\nWith \
                 {}, or a rule such as `sensitivity=0.9`, each fold learns its threshold from its own training \
                 rows. You can also fix one from the costs of the two errors, or give the model `balance=true`. \
                 Trying thresholds until the held-out score is best makes that score too high.",
                        Key::Threshold.set("youden")
                    )
                },
            },
            Self::ReversedCalibration => About {
                name: "reversed-calibration",
                summary: "The calibration has a negative slope, so it turns the model round",
                explanation: || {
                    "In the inner folds, the rows that the model scored higher were less often positive. The \
                 sigmoid follows that, so it reverses the order of the predictions, and the sign of every \
                 coefficient in the equation. This happens by chance when the features say little.\n\nCheck the \
                 AUC without the calibration. If it is near 0.5, there is nothing to calibrate."
                        .into()
                },
            },
            Self::ReversedPredictions => About {
                name: "reversed-predictions",
                summary: "The given predictions rank the rows worse than chance does",
                explanation: || {
                    "`score` takes a column for a risk, which is higher for earlier events, or for the probability \
                 of the positive class. Here the whole interval of the C-index or the AUC is under 0.5, so the \
                 column probably holds the opposite: chances of survival, survival times, or the other class's \
                 probabilities.\n\nCheck what the tool that made them exports. Give one minus a probability, or \
                 minus a time."
                        .into()
                },
            },
            Self::UnscaledInput => About {
                name: "unscaled-input",
                summary: "A model or step that needs scaling is given very different spreads",
                explanation: || {
                    "Neighbours, centroids, support vector machines, penalised models, networks, `pca` and \
                 `kmeans` weigh each feature by its spread. Here one standard deviation is over 100 times \
                 another, so the units decide which features count. Columns of two values are left out of \
                 the comparison.\n\nPut `zscore` or `robust` first."
                        .into()
                },
            },
            Self::OutlierCrush => About {
                name: "outlier-crush",
                summary: "Outliers squeeze most of a scaled column's values together",
                explanation: || {
                    "The lowest or the highest 90% of a column's training values differ, yet span under 5% of \
                 its range. After `zscore`, `minmax` or `maxabs` they are nearly one value, and the model \
                 sees only the outliers. Indicators and tree models are exempt, and so is a wide table in \
                 which under 1% of the columns do this.\n\nPut `log`, `yeojohnson` or `quantile` first, or \
                 use `robust`. `foldwise inspect` shows what each would do.".into()
                },
            },
            Self::NotConverged => About {
                name: "not-converged",
                summary: "A solver stopped short",
                explanation: || {
                    "The model's solver reached its limit of iterations, so its coefficients are approximate. \
                 The usual causes are features on wildly different scales, and classes that separate \
                 perfectly under a penalty near zero. If `free=` columns separate any rows there is no optimum, so \
                 they are given a slight penalty, which holds those rows' log odds near 12. So are the \
                 unpenalised columns of a Cox model, if a level has no events.\n\nAdd a scaler, or raise the penalty. For \
                 `svm`, lower `c`; for `mlp`, allow more `epochs`.".into()
                },
            },
            Self::AlreadyResampled => About {
                name: "already-resampled",
                summary: "Rows of one class look interpolated between others",
                explanation: || {
                    message!(
                        "Many rows of one class lie on a straight line with two others of that class, and those of another \
                         class do not. That is what SMOTE and ADASYN leave behind. A held-out row then has its own \
                         near-copies among the training rows, and the score can be close to perfect on pure noise.\n\n\
                         Go back to the table as it was measured. If you want over-sampling, put `smote` last in {}, where \
                         it sees each fold's training rows alone. {} usually serves better.",
                        Key::Steps,
                        Key::Threshold.set("youden")
                    )
                },
            },
            Self::UngroupedSearch => About {
                name: "ungrouped-search",
                summary: "An estimator's own splits ignore groups, time or oversampling",
                explanation: || {
                    "A scikit-learn estimator such as `GridSearchCV` or `LassoCV` divides its training rows again, and so \
                     does early stopping. If it divides them at random, one subject's rows land on both sides, or it trains \
                     on the future, or after `smote` it tests on rows that are made from its training rows. It then chooses \
                     the settings that memorise best. The reported score is still honest, but it is that of a worse \
                     model.\n\n\
                     With groups, give it `cv=GroupKFold(5)`, and with times, `cv=TimeSeriesSplit(5)`. foldwise hands that \
                     splitter each training set's groups, or its rows in order of time. Put an oversampler in an \
                     imbalanced-learn pipeline inside the search. Early stopping takes no splitter, so turn it off and tune \
                     the number of iterations instead."
                        .into()
                },
            },
            Self::AlreadyEncoded => About {
                name: "already-encoded",
                summary: "A feature looks like its level's mean target",
                explanation: || {
                    message!(
                        "Rows that share a value of the feature have a mean target above the overall mean if that value is \
                         high, and below it if it is low, almost without the exceptions that chance would make. That is \
                         what target encoding or weight of evidence leaves behind when it is fitted on the whole table. \
                         Each row's own outcome is then part of its feature.\n\n\
                         Give the column as it was before, as text, and put `targetencode` in {}. An encoding that was \
                         cross-fitted or left each row out leaks too, and this check cannot see it.",
                        Key::Steps
                    )
                },
            },
            Self::UnseenBatch => About {
                name: "unseen-batch",
                summary: "A step that corrects for batches has no parameters for one",
                explanation: || {
                    message!(
                        "`zscore(by=)`, `robust(by=)` and `combat` learn each batch from two or more of its rows. Rows \
                         of any other batch, or with no batch, get the training rows' overall parameters, so their batch \
                         effect stays in. A step never learns from the rows that are being predicted.\n\n\
                         Measure some reference rows in the new batch, and give them to `adapt`. They need no labels, but \
                         should have the training rows' mix of outcomes. In cross-validation, {} sets such rows \
                         aside. `unseen=error` refuses an unknown batch instead.",
                        Key::ReferenceRows
                    )
                },
            },
            Self::FilledBeforeCorrection => About {
                name: "filled-before-correction",
                summary: "Gaps in a new batch are filled from other batches before it is corrected",
                explanation: || {
                    "`impute` fills a gap with a value from the training batches. On another platform that value may lie \
                 far from the new batch's own. It then distorts the centre and the spread that `adapt` learns, and after \
                 the correction it is an outlier.\n\n\
                 Fit again with `impute` after the step that corrects for batches, which passes gaps by."
                        .into()
                },
            },
            Self::ScoredReference => About {
                name: "scored-reference",
                summary: "A model is scored on the reference rows that it was adapted to",
                explanation: || {
                    message!(
                        "`adapt` learns a batch's centre and spread from its reference rows, so those rows are corrected \
                 better than later rows of the batch will be. Their outcomes were not used. The check compares the file, \
                 its sheet and the conditions with those that `adapt` was given, so it cannot see the same rows in another file, \
                 or under other conditions.\n\nPick the reference rows and the rows to score apart, with {}.",
                        Key::Where
                    )
                },
            },
            Self::UnderstatedImportance => About {
                name: "understated-importance",
                summary: "Batches have too few held-out rows for importance to shuffle",
                explanation: || {
                    "After a step that corrects for batches, a feature is shuffled only among the held-out rows of one \
                 batch. A shuffle leaves one row of each batch with its own value, on average, and a row that is alone in \
                 its batch never moves. The importances are too small by about the share of such rows, and the warning \
                 is raised if the batches add more than a quarter of the rows to that share.\n\n\
                 Use fewer folds, so that each holds out more rows of each batch."
                        .into()
                },
            },
            Self::UncorrectedFeature => About {
                name: "uncorrected-feature",
                summary: "`combat` left a feature as it was, in every batch",
                explanation: || {
                    "`combat` needs a feature's spread within each batch. If the feature is constant in one batch, or \
                 `keep` explains all of it, then it is left as it is in every batch, as in R's sva. Its batch effect \
                 stays in, and the model can learn the batch from it.\n\n\
                 A protein that one lab did not measure is constant there after `impute`, so put `impute` after \
                 `combat`. Remove genes that are silent in a batch with `expressed` first.".into()
                },
            },
            Self::NotEncoded => About {
                name: "not-encoded",
                summary: "`targetencode` had no other rows to encode the training rows from",
                explanation: || {
                    "A training row is encoded from rows of other groups, or of earlier times. If each level lies within \
                 one group, as a ward does within a hospital, those rows never have its level. Every training row \
                 then gets the overall mean, and the model learns nothing from the column. The same happens in an \
                 inner fold that trains on one group or one time, so that fold judges the candidates without the \
                 column.\n\n\
                 Use `onehot`, which needs no other rows. If only the earliest of several inner folds is that small, \
                 it matters little.".into()
                },
            },
            Self::NoSpline => About {
                name: "no-spline",
                summary: "`spline` left a feature as a straight line",
                explanation: || {
                    "A spline needs three different knots. The feature has under 12 training values, or under five \
                 different ones, or nearly all of them are equal. It stays in the table with no curve beside it. A \
                 feature of two values raises no warning, since a line fits it exactly.\n\n\
                 Give the knots with `at=`, read the feature as categorical, or leave it out of the step's `on=`.".into()
                },
            },
            Self::HeldOutShift => About {
                name: "held-out-shift",
                summary: "Held-out or new rows differ from the training rows by more than chance",
                explanation: || {
                    "The rows lie beyond the training range much further, or much more often, than training \
                 rows do when each is left out in turn; or a feature's mean has moved by more than sampling \
                 explains. The model is extrapolating there. Shift is measured after any leading logs and \
                 before any step that learns, so a clipped value still counts. Nothing is refitted.\n\n\
                 For one value far out, look for a wrong unit or a typing error, and if the feature is skewed, \
                 start the steps with a log. A mean that has moved suggests another population or batch. \
                 `zscore(by=…)` and `combat(by=…)` correct for batches, and `adapt` teaches them a new one. In \
                 folds that follow time it is usually a season or a trend, and the score rightly includes it."
                        .into()
                },
            },
            Self::SmallClass => About {
                name: "small-class",
                summary: "There are too few rows for the design",
                explanation: || {
                    "A class has fewer rows (or groups) than there are folds, a training set lacks a class, or \
                 there was too little data for the inner folds that were asked for. Inner folds shrink to \
                 what the data allow; when none is possible, the middle of the penalty path is used.\n\n\
                 Use fewer folds, merge rare classes, or give the penalty yourself.".into()
                },
            },
            Self::PooledAuc => About {
                name: "pooled-auc",
                summary: "Pooling predictions across folds biases the AUC",
                explanation: || {
                    "The folds are too small to give an AUC each, so predictions from different models are \
                 ranked together. Holding out a positive row leaves fewer positives to train on, which \
                 lowers that row's prediction. The pooled AUC is therefore biased downward: a model with \
                 no signal scores below 0.5. The same holds for a pooled `c_index`.\n\nPrefer stratified folds with repeats."
                        .into()
                },
            },
            Self::UnmatchedRows => About {
                name: "unmatched-rows",
                summary: "Samples or sheet rows found no partner in a join",
                explanation: || {
                    message!(
                        "With {}, a sample takes part only if the sheet has a row with its id. The other \
                 samples, and the sheet's other rows, are left out. A sheet often describes more samples \
                 than were measured, which is harmless.\n\nIf a sample should have matched, spell its id \
                 alike in both files. If the wrong column was taken for the ids, give {}.",
                        Key::Samples,
                        Key::Id
                    )
                },
            },
            Self::MissingTarget => About {
                name: "missing-target",
                summary: "Rows with an empty target were left out",
                explanation: || {
                    "A row with no outcome can neither train a model nor score one, so it takes no part.\n\n\
                 Fill in the outcomes, or predict those rows with `foldwise fit` and `foldwise predict`."
                        .into()
                },
            },
            Self::UnseenCategory => About {
                name: "unseen-category",
                summary: "A level was absent from training",
                explanation: || {
                    "A held-out or new row has a level that no training row had. `onehot` gives it zeros in all \
                 of that feature's columns, and `residualize` the training average. A few rare levels do this in any honest validation.\n\n\
                 Check the spelling of the levels, or merge the rare ones.".into()
                },
            },
            Self::FreeDropped => About {
                name: "free-dropped",
                summary: "A step dropped a column that the model was to leave unpenalised",
                explanation: || {
                    "`free=` is a setting of the model, so `select` and the other steps that choose columns know \
                 nothing of it. The fold's model was fitted without that column.\n\n\
                 Limit the step to the other columns, as in `select(k=50, on=[\"gene*\"])`.".into()
                },
            },
            Self::NoInverse => About {
                name: "no-inverse",
                summary: "A prediction had no inverse under the steps on the target",
                explanation: || {
                    "The model predicts the transformed target, and may give a value that no outcome maps to: \
                 one below zero under `sqrt`, or past the level at which a power curve flattens. Such a \
                 prediction becomes the least or the greatest training outcome, whichever is nearer.\n\n\
                 If it happens often, use `log` or `asinh`, which have an inverse everywhere.".into()
                },
            },
            Self::UndefinedScore => About {
                name: "undefined-score",
                summary: "A fold cannot give a score",
                explanation: || {
                    "An AUC needs both classes among the held-out rows, a precision needs a positive \
                 prediction, and r2 and spearman need values that vary. `c_index` needs a comparable pair: an \
                 event, and a row that was followed for longer. Scores at a horizon need follow-up as far as it. A score can also overflow. The mean \
                 and its interval use the folds where the score is defined; it is null if there is none. A \
                 precision that only some folds lack raises no warning, unless it is the main score. Nor does \
                 a score whose headline is pooled, as long as that has a value and an interval.\n\n\
                 Use fewer, larger folds, or read the pooled score."
                        .into()
                },
            },
            Self::ConstantInTraining => About {
                name: "constant-in-training",
                summary: "A feature was dropped because it did not vary in training",
                explanation: || {
                    "The feature's training values span at most 4 units in the last place, or are all missing, \
                 so there is no scale to learn. It is dropped for that fold, whatever the held-out rows \
                 hold.\n\nThis is usually harmless. To keep such features, give the scaler \
                 `constant=zero` or `constant=unit`; to stop, `constant=error`.".into()
                },
            },
            Self::ZeroSpread => About {
                name: "zero-spread",
                summary: "`robust` used its fallback scale",
                explanation: || {
                    "The feature varies, but most of its training values are equal, so its interquartile range \
                 or MAD is zero. `robust` divides by the mean absolute deviation from the median instead.\n\n\
                 For sparse counts and indicators, `log1p` or `maxabs` may suit better.".into()
                },
            },
            Self::HeavyQuery => About {
                name: "heavy-query",
                summary: "An exported query needs much memory",
                explanation: || {
                    "DuckDB works on 2,048 rows at once, and each thread holds those rows for every feature and \
                 every step of the query. The figure is a rough estimate for a table of that many rows or more, \
                 and a hundred rows take about a fifth of it. A query of large trees is also slow to plan.\n\n\
                 Keep fewer features with `select`, fit fewer or smaller trees, or export to ONNX. Otherwise give \
                 DuckDB `SET threads = 1`, and a few hundred rows at a time.".into()
                },
            },
        }
    }
}
