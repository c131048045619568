//! Steps: what happens to the features before the model sees them.
//!
//! A step says what it learns from the training rows, and what follows from that for any row.
//! Folds, threads, `on=`, saving and the parameter table belong to the engine.

// What several steps share.
mod balance;
mod batch;
mod blockwise;
mod constant;
mod contract;
mod counts;
mod covariates;
mod derived;
mod keep;
mod levels;
mod projection;
mod reduction;
mod rewrite;
mod scaler;

mod asinh;
mod bin;
mod clip;
mod clr;
mod combat;
mod cpm;
mod dates;
mod dropmissing;
mod expressed;
mod impute;
mod kmeans;
mod log;
mod maxabs;
mod minmax;
mod normalize;
mod onehot;
mod ordinal;
mod pareto;
mod pca;
mod pls;
mod power;
mod quantile;
mod quantilenorm;
mod refgenes;
mod residualize;
mod robust;
mod rowrank;
mod rowzscore;
mod select;
mod sizefactors;
mod smote;
mod spline;
mod sqrt;
mod targetencode;
mod tmm;
mod topvar;
mod transformer;
mod undersample;
mod weigh;
mod winsorize;
mod zscore;

pub(crate) use batch::{LEAST_BATCH, REFERENCE_ROWS};
pub(crate) use contract::{
    About, Batched, CrossFit, Derive, Inverse, Made, Missing, Plan, Refusal, Resample, Resampled, Scale,
    Step, Streaming, Takes, Traits, Writer,
};
pub(crate) use derived::may_be_derived;
pub(crate) use onehot::REFERENCE as REFERENCE_LEVEL;
pub(crate) use power::outliers_decide_the_power;
pub(crate) use transformer::{OutsideStep, TRANSFORMER};

use crate::catalog::{Kind, Registry, Setting};

pub(crate) static STEPS: Registry<dyn Step> = Registry {
    noun: "step",
    entries: &[
        zscore::ZSCORE,
        minmax::MINMAX,
        robust::ROBUST,
        maxabs::MAXABS,
        pareto::PARETO,
        weigh::WEIGH,
        log::LOG,
        log::LOG2,
        log::LOG10,
        log::LOG1P,
        sqrt::SQRT,
        asinh::ASINH,
        power::BOXCOX,
        power::YEOJOHNSON,
        quantile::QUANTILE,
        bin::BIN,
        spline::SPLINE,
        winsorize::WINSORIZE,
        clip::CLIP,
        impute::IMPUTE,
        onehot::ONEHOT,
        ordinal::ORDINAL,
        targetencode::TARGETENCODE,
        dates::DATES,
        dropmissing::DROPMISSING,
        expressed::EXPRESSED,
        topvar::TOPVAR,
        cpm::CPM,
        clr::CLR,
        normalize::NORMALIZE,
        rowzscore::ROWZSCORE,
        rowrank::ROWRANK,
        sizefactors::SIZEFACTORS,
        tmm::TMM,
        quantilenorm::QUANTILENORM,
        refgenes::REFGENES,
        combat::COMBAT,
        residualize::RESIDUALIZE,
        select::SELECT,
        pca::PCA,
        pls::PLS,
        kmeans::KMEANS,
        smote::SMOTE,
        undersample::UNDERSAMPLE,
    ],
    unlisted: &[TRANSFORMER],
    common: &[Setting::optional(
        "on",
        Kind::Columns,
        "limits the step to these columns, as in on=[age, \"x_*\"], on=[@mirna] or on=[!@indicators]",
    )],
};

#[cfg(test)]
mod tests;
