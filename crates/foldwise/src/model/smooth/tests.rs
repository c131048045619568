//! The solver against a plain one.
