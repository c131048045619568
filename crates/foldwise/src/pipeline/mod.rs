//! Pipelines: asked for as a [`Spec`], fitted on training rows, then applied as a [`Fitted`].

mod fit;
mod fitted;
mod inverse;
mod on;
mod parameters;
mod predictions;
mod saved;
mod spec;
mod stage;

pub(crate) use fit::{Choice, Prefix};
pub use fitted::{Applied, Fitted};
pub use parameters::{Parameter, Parameters};
pub use predictions::Predictions;
pub use spec::Spec;
