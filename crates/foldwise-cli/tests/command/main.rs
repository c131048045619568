//! Tests through the real binary. They share one executable, which keeps the build short.

mod bad_input;
mod checks;
mod chunks;
mod designs;
mod formats;
mod guarantee;
mod hard_columns;
mod harness;
mod inspect;
mod leaks;
mod manual;
mod models;
mod outputs;
mod prepare;
mod probe;
mod reading;
mod real_data;
mod real_formats;
mod release_1;
mod saved_models;
mod screens;
mod steps;
mod tuning;
mod verify;
mod worked_examples;
