name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        job: [lint, bpy-4.2, bpy-5.2, blender, host, windows]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The tests read files with the released commit.
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.13
            3.11
      - if: matrix.job == 'windows'
        uses: mamba-org/setup-micromamba@v2
      # The corpus of real files is not part of the repository.
      - run: sudo env "PATH=$PATH" bash .ci/run ${{ matrix.job }} -m "not corpus"

  fresh-clone:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The tests read files with the released commit.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python scripts/demo.py
      # As on a user's machine, a test that lacks its compiler or graphics API is skipped.
      - run: python scripts/test.py
        env:
          CI: "false"
