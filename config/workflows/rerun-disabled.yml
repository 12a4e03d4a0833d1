# Repeats the disabled tests, so that those that are fixed come back. Their failures do not fail it.
name: Rerun disabled tests

on:
  schedule:
    - cron: "43 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  rerun-disabled:
    strategy:
      fail-fast: false
      matrix:
        os: __RUNNERS__
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Make the next two steps match your test job.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install __PROJECT__
      - run: pip install "git+$SOURCE#subdirectory=plugin"
        env:
          SOURCE: __SOURCE__
      # Run it from the same folder as your test job does, or the tests get other names.
      - run: python -m pytest --flakewarden-rerun-disabled --junitxml=junit.xml
        env:
          FLAKEWARDEN_LIST: __LIST__
          FLAKEWARDEN_LIST_TOKEN: ${{ github.token }}
          FLAKEWARDEN_JOB_ID: ${{ job.check_run_id }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: junit-${{ job.check_run_id }}
          path: junit.xml
