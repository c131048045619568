//! What all scalers share: an affine map that cannot overflow.

use std::sync::Arc;

use super::constant::{Constant, varying};
use super::{Inverse, Plan, Scale, Step, Streaming, Traits};
use crate::catalog::Settings;
use crate::kernel::simd::vectorised;
use crate::learned::Learned;
use crate::table::{Columns, Map, Op};
use crate::training::Summaries;
use crate::words::quoted;
use crate::{Error, Result};

/// A step that moves and stretches each column, by `N` parameters in the column's own units.
pub(super) trait Scaler<const N: usize>: Send + Sync + 'static {
    /// The parameters that [`Self::affine`] takes.
    const READS: [&'static str; N];

    fn learn(&self, summaries: &Summaries) -> Result<Learned>;

    fn affine(&self, parameters: [f64; N]) -> Affine;

    fn sorts(&self) -> bool {
        false
    }

    /// Whether `constant=unit` takes the constant off.
    fn centres(&self) -> bool {
        true
    }

    /// Maps that follow the scaling, with one operand for every column.
    fn afterwards(&self) -> Vec<(Op, f64)> {
        Vec::new()
    }
}

/// (x − center) / scale. With no scale, x keeps its units.
pub(super) struct Affine {
    pub center: f64,
    pub scale: Option<f64>,
}

/// Makes a step of a scaler.
pub(super) fn step<const N: usize>(scaler: impl Scaler<N>, settings: &Settings) -> Result<Arc<dyn Step>> {
    Ok(Arc::new(Scaling::new(scaler, settings)))
}

pub(super) struct Scaling<S, const N: usize> {
    pub scaler: S,
    constant: Constant,
}

impl<S: Scaler<N>, const N: usize> Streaming for Scaling<S, N> {
    fn learn_from(&self, summaries: &Summaries) -> Result<Learned> {
        self.constant.settle(self.scaler.learn(summaries)?, summaries)
    }
}

impl<S: Scaler<N>, const N: usize> Step for Scaling<S, N> {
    fn traits(&self) -> Traits {
        let sorts = self.scaler.sorts();
        let scale = if sorts { Scale::SetByBulk } else { Scale::SetByExtremes };
        Traits { sorts, scale, inverse: Inverse::Increasing, ..Traits::LEARNED }
    }

    fn streaming(&self) -> Option<&dyn Streaming> {
        Some(self)
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let width = columns.len();
        let mut parameters = [&[][..]; N];
        for (values, name) in parameters.iter_mut().zip(S::READS) {
            *values = &learned.per_column(name)?[..width];
        }
        let (varying, mut shrunk) = (varying(learned, width), Vec::new());
        let (mut centers, mut scales) = (vec![0.0; width], vec![1.0; width]);
        let is_plain = varying.len() == width && self.fill_plainly(parameters, &mut centers, &mut scales);
        for &column in if is_plain { &[][..] } else { &varying } {
            // Near the top of the range a difference can overflow, though the quotient would not.
            let values = parameters.map(|values| values[column]);
            let shrink = if values.iter().any(|value| value.abs() > HUGE) { SHRINK } else { 1.0 };
            let Affine { center, scale } = self.scaler.affine(values.map(|value| value * shrink));
            (centers[column], scales[column]) = (center, scale.unwrap_or(shrink));
            if !is_usable(center, scales[column]) {
                let name = quoted(columns[column].name());
                return Err(Error::new(format!("column {name} has no usable centre and scale"))
                    .cure("bring its values between 1e-200 and 1e308 in size"));
            }
            shrunk.extend((shrink != 1.0).then_some(column));
        }

        let only = |op: Op, operand: f64, columns: &[usize]| {
            let map = Map::new(op, vec![operand; columns.len()])?;
            Some(map.widen(columns, width))
        };
        let mut maps = vec![
            only(Op::Multiply, SHRINK, &shrunk),
            Map::new(Op::Subtract, centers),
            Map::new(Op::Divide, scales),
        ];
        if self.scaler.centres() || self.constant == Constant::Zero {
            maps.extend(self.constant.maps(learned).into_iter().map(Some));
        }
        let stretched = if self.constant == Constant::Zero { varying } else { (0..width).collect() };
        maps.extend(self.scaler.afterwards().into_iter().map(|(op, operand)| only(op, operand, &stretched)));
        Ok(Plan::mapping(maps))
    }
}

impl<S: Scaler<N>, const N: usize> Scaling<S, N> {
    pub fn new(scaler: S, settings: &Settings) -> Self {
        Self { scaler, constant: Constant::new(settings) }
    }

    /// Gives every column its centre and scale in one vector loop. False if any needs more care.
    fn fill_plainly(&self, parameters: [&[f64]; N], centers: &mut [f64], scales: &mut [f64]) -> bool {
        vectorised(
            #[inline(always)]
            || {
                let (width, mut is_plain) = (centers.len(), true);
                let (parameters, scales) = (parameters.map(|values| &values[..width]), &mut scales[..width]);
                for column in 0..width {
                    let mut values = [0.0; N];
                    for at in 0..N {
                        values[at] = parameters[at][column];
                        is_plain &= values[at].abs() <= HUGE;
                    }
                    let Affine { center, scale } = self.scaler.affine(values);
                    (centers[column], scales[column]) = (center, scale.unwrap_or(1.0));
                    is_plain &= is_usable(center, scales[column]);
                }
                is_plain
            },
        )
    }
}

#[inline(always)]
fn is_usable(center: f64, scale: f64) -> bool {
    center.is_finite() & scale.is_finite() & (scale > 0.0)
}

const HUGE: f64 = 1e300;
/// A power of two, so that shrinking rounds nothing.
const SHRINK: f64 = 0.25;
