#!/bin/sh
# Prints the libraries that Rust's code needs, and the flags that leave out whatever R never calls.
if [ "$(uname)" = Darwin ]; then
  echo "-Wl,-dead_strip -framework CoreFoundation -framework IOKit -liconv"
else
  echo "-Wl,--gc-sections,--exclude-libs,ALL,--strip-debug -lpthread -ldl -lm"
fi
