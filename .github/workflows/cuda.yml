# Scores PyTorch, JAX and CuPy on a runner of your own that has an NVIDIA GPU and the label "gpu".
# It starts only by hand, so that no pull request runs code on that machine.
name: CUDA

on:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: cuda

jobs:
  cuda:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: pip install nox
      - run: nox -s conformance-cuda
      - if: ${{ !cancelled() && hashFiles('xcompat-out/scorecard.md') != '' }}
        run: cat xcompat-out/scorecard.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: scorecard-cuda
          path: xcompat-out
