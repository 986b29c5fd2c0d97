name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.12"]
        include:
          - { os: ubuntu-latest, python: "3.11" }
          # pip gives users the newest libraries, and not Slicer's.
          - { os: ubuntu-latest, python: "3.13", options: CONSTRAINTS=/dev/null }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install the libraries that the test host loads
        if: runner.os == 'Linux'
        run: sudo apt-get update && xargs sudo apt-get install -y < .ci/debian-packages.txt
      - name: Install make
        if: runner.os == 'Windows'
        run: choco install make --no-progress
      # The real data may not be redistributed, so its tests skip here.
      - run: make test PYTHON=python ${{ matrix.options }}
