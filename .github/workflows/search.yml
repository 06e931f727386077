# Searches the compilers every night, in shards and with a new seed, and merges what they find.
name: Search

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: search

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      TORCH_INDEX_URL: https://download.pytorch.org/whl/cpu
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
          cache: pip
      - run: pip install nox
      - run: >-
          nox -s search -- --minutes 30 --seed ${{ github.run_number }}
          --shard ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: xcompat-out/scorecard.json

  report:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - run: pip install .
      - run: xcompat report shards/*/scorecard.json --out faults
      - run: cat faults/scorecard.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: faults
          path: faults
