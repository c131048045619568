//! Tests of the reader through its public API. They share one executable, which keeps the build short.

mod conditions;
mod dialects;
mod exercise;
mod feature_ids;
mod fuzzed;
mod harness;
mod ids;
mod joins;
mod limits;
mod markers;
mod notes;
mod numbers;
mod omics;
mod random_dialects;
mod refusals;
mod routes;
mod spreadsheets;
mod times;
mod typed;
mod writers;
