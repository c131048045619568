#!/bin/sh
# Builds the Rust library and copies it to $1. R runs this in src.
set -eu

if [ -n "${FOLDWISE_R_LIBRARY:-}" ]; then
  cp "$FOLDWISE_R_LIBRARY" "$1"
  exit
fi

# RStudio does not always inherit the shell's PATH.
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
if ! command -v cargo >/dev/null; then
  echo "foldwise is built with Rust 1.95 or later, and cargo was not found. Install it from https://rustup.rs." >&2
  exit 1
fi
if [ ! -d rust/crates ]; then
  echo "The Rust sources are missing. Install from a whole checkout, or from a package made by R CMD build." >&2
  exit 1
fi

# In a checkout, rust/crates is a link to the workspace, whose build is then shared. R CMD build copies it.
workspace=$(cd -P rust/crates && cd .. && pwd)
target=${CARGO_TARGET_DIR:-$workspace/target}
# R's make would otherwise limit cargo to its own number of jobs.
unset MAKEFLAGS MFLAGS
cargo build --locked --release --manifest-path "$workspace/Cargo.toml" --target-dir "$target" \
  --package foldwise-r --features r
cp "$target/release/libfoldwise_r.a" "$1"
