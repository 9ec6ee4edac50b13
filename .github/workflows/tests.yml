# This workflow has not run yet. It has only been checked with actionlint.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # some tests read earlier releases
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
      - name: Install OpenCV's libraries, and the tools without which some tests skip
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends \
            libgl1 libglib2.0-0 libsm6 ffmpeg xvfb xauth xdotool openbox wmctrl strace
      - run: python -m pip install ".[test]"
      - name: Run the demo as it is installed
        working-directory: ${{ runner.temp }}
        run: lear demo
      - run: python -m pytest -rs

  lint-and-training:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq libgl1 libglib2.0-0
      - run: python -m pip install ".[test,lint,train]"
      - run: ruff check . && ruff format --check .
      - run: for system in linux darwin win32; do mypy --platform "$system"; done
      - run: python -m pytest tests/training
