//! Telling Python how far the work has come.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::work::Caller;

/// Fits can end far more often than a bar is worth drawing.
const INTERVAL: Duration = Duration::from_millis(100);

/// Has `function` called now and then with the number of fits done, and the number in all.
pub fn reporter(function: Py<PyAny>, caller: Caller) -> impl Fn(usize, usize) + Send + Sync + 'static {
    let function = Arc::new(function);
    let last_call = Mutex::new(Instant::now());
    move |done, total| {
        if let Ok(mut last_call) = last_call.try_lock()
            && last_call.elapsed() > INTERVAL
        {
            *last_call = Instant::now();
            let function = function.clone();
            caller.start(move |py| function.call1(py, (done, total)).map(drop));
        }
    }
}
