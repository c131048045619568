//! The extension module `foldwise._native`. `python/foldwise` gives it a face, and `_native.pyi` its types.

mod abilities;
mod columns;
mod estimator;
mod frame;
mod model;
mod outside;
mod partitions;
mod prepared;
mod probe;
mod progress;
mod report;
mod rows;
mod run;
mod saved;
mod spelling;
mod study;
mod tables;
mod work;

use std::ffi::OsString;

use pyo3::prelude::*;

/// It keeps the pages that one fold frees for the next, where the system's would fault them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the command with these arguments, the program's name first, and returns its exit status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| foldwise_cli::run(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", foldwise::VERSION)?;
    module.add("DEFAULT_MODEL", foldwise::Spec::DEFAULT_MODEL)?;
    module.add("DEFAULT_STEPS", foldwise::Spec::DEFAULT_STEPS)?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(columns::moments, module)?)?;
    module.add_function(wrap_pyfunction!(columns::quantiles, module)?)?;
    module.add_function(wrap_pyfunction!(frame::level_name, module)?)?;
    module.add_function(wrap_pyfunction!(partitions::summarise, module)?)?;
    module.add_function(wrap_pyfunction!(partitions::merge, module)?)?;
    module.add_function(wrap_pyfunction!(report::save_page, module)?)?;
    module.add_function(wrap_pyfunction!(saved::compare, module)?)?;
    module.add_function(wrap_pyfunction!(abilities::abilities, module)?)?;
    module.add_function(wrap_pyfunction!(abilities::step_count, module)?)?;
    module.add_function(wrap_pyfunction!(work::thread_count, module)?)?;
    module.add_class::<abilities::Abilities>()?;
    module.add_class::<frame::Frame>()?;
    module.add_class::<study::Study>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<run::Run>()?;
    module.add_class::<saved::SavedRun>()?;
    module.add_class::<prepared::Prepared>()
}
