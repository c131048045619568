//! The steps that can be advised for one column, and how they are written.

use std::fmt;

/// What to do with one column.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Plan {
    #[default]
    Drop,
    Dates,
    Text(Encoding),
    Numbers(Option<Reshape>, Option<Scaler>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    EveryLevel,
    CommonestLevels,
    MeanTarget,
}

/// What changes a column's shape. A line of steps has them in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reshape {
    BoxCox { is_robust: bool },
    Log,
    Log1pOrNone,
    YeoJohnson { is_robust: bool },
    YeoJohnsonOrQuantile,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Scaler {
    ZScore,
    ZScoreOrRobust,
}

/// Text with more levels than this is not worth a column for each.
pub(super) const MANY_LEVELS: usize = 30;

impl Plan {
    pub fn encoding(self) -> Option<Encoding> {
        if let Self::Text(encoding) = self { Some(encoding) } else { None }
    }

    pub fn reshape(self) -> Option<Reshape> {
        if let Self::Numbers(reshape, _) = self { reshape } else { None }
    }

    /// Whether the column still has far outliers when it is scaled.
    pub fn keeps_outliers(self) -> bool {
        matches!(self, Self::Numbers(_, Some(Scaler::ZScoreOrRobust)))
            || self.reshape().is_some_and(Reshape::is_robust)
    }
}

impl Reshape {
    pub fn is_robust(self) -> bool {
        matches!(self, Self::BoxCox { is_robust: true } | Self::YeoJohnson { is_robust: true })
    }

    /// Whether its output needs no scaler.
    pub fn standardises(self) -> bool {
        matches!(self, Self::BoxCox { .. } | Self::YeoJohnson { .. })
    }

    /// In the grammar, with any setting `on` that limits it to some columns.
    pub fn written(self, on: Option<&str>) -> String {
        let settings = Vec::from_iter(self.is_robust().then_some("robust=true").into_iter().chain(on));
        let settings = if settings.is_empty() { String::new() } else { format!("({})", settings.join(", ")) };
        match self {
            Self::BoxCox { .. } => format!("boxcox{settings}"),
            Self::Log => format!("log{settings}"),
            Self::Log1pOrNone => format!("log1p{settings}|none"),
            Self::YeoJohnson { .. } => format!("yeojohnson{settings}"),
            Self::YeoJohnsonOrQuantile => format!("yeojohnson{settings}|quantile{settings}"),
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EveryLevel => f.write_str("onehot"),
            Self::CommonestLevels => write!(f, "onehot(max_levels={MANY_LEVELS})"),
            Self::MeanTarget => f.write_str("targetencode"),
        }
    }
}

impl fmt::Display for Scaler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ZScore => "zscore",
            Self::ZScoreOrRobust => "zscore|robust",
        })
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drop => f.write_str("drop"),
            Self::Dates => f.write_str("dates"),
            Self::Text(encoding) => encoding.fmt(f),
            Self::Numbers(None, None) => f.write_str("none"),
            Self::Numbers(None, Some(scaler)) => scaler.fmt(f),
            Self::Numbers(Some(reshape), None) => f.write_str(&reshape.written(None)),
            Self::Numbers(Some(reshape), Some(scaler)) => write!(f, "{}, {scaler}", reshape.written(None)),
        }
    }
}
