//! Tests of the reader through its public API. They share one executable, which keeps the build short.

mod dialects;
mod exercise;
mod fuzzed;
mod harness;
mod joins;
mod limits;
mod notes;
mod numbers;
mod omics;
mod random_dialects;
mod times;
