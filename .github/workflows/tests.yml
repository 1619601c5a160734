# The tests and the golden hashes on real Linux, Windows and macOS. This workflow has been linted, and never run.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_INCREMENTAL: 0
  CARGO_PROFILE_DEV_DEBUG: false

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --no-self-update
      - name: Build
        run: cargo +stable test --locked --no-run
      # These two are steps of their own, so that a hash that differs is seen at a glance.
      - name: Compare the golden hashes
        run: cargo +stable test --locked --test it -- golden_hash
      - name: Replay Lantern Isle's winning recording
        run: cargo +stable run --locked -- replay assets/lantern-isle/win.replay --headless
      - name: Test
        if: ${{ !cancelled() }}
        run: cargo +stable test --locked --no-fail-fast
