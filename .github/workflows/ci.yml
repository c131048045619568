name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          components: clippy, rustfmt
      - uses: Swatinem/rust-cache@v2
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # scripts/test installs mdBook with it.
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/test

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - name: Build the binary
        run: |
          cargo install --locked --path crates/foldwise-cli --root dist
          dist/bin/foldwise cv examples/breast_cancer.csv --target diagnosis --out "$RUNNER_TEMP/run"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out wheels
          manylinux: "2_28"
      - name: Try the wheel on the binary's run
        run: |
          pip install wheels/*.whl
          cd "$RUNNER_TEMP"
          foldwise verify run
          python -c "import foldwise; print(foldwise.inspect([[1], [2], [9]]).steps)"
      - uses: r-lib/actions/setup-r@v2
        if: runner.os != 'Windows'
      - name: Try the R package on the binary's run
        if: runner.os != 'Windows'
        run: |
          R CMD INSTALL r/foldwise
          cd "$RUNNER_TEMP"
          Rscript -e 'stopifnot(foldwise::fw_verify("run")[["passed"]])'
      - uses: actions/upload-artifact@v7
        with:
          name: foldwise-${{ matrix.os }}
          path: |
            wheels/*.whl
            dist/bin/*
