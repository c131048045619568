//! Pipelines: asked for as a [`Spec`], fitted on training rows, then applied as a [`Fitted`].

mod abilities;
mod align;
mod chain;
mod choice;
mod export;
mod fit;
mod fitted;
mod head;
mod inverse;
mod memory;
mod on;
mod output;
mod parameters;
mod predictions;
mod saved;
mod search;
mod slot;
mod spec;
mod stage;
mod target;
mod training_set;

pub use abilities::Abilities;
pub(crate) use chain::{Chain, apply};
pub(crate) use choice::{Choice, InnerResult, chosen};
pub(crate) use fit::Prefix;
pub use fitted::{Applied, Fitted};
pub(crate) use head::{Head, blame_model, require_readable};
pub(crate) use parameters::Usage;
pub use parameters::{Parameter, Parameters};
pub use predictions::Predictions;
pub(crate) use saved::{SavedModel, SavedStep};
pub(crate) use slot::Slot;
pub use spec::Spec;
pub(crate) use stage::Stage;
pub(crate) use target::TargetSteps;
pub(crate) use training_set::{Scoring, TrainingSet};
