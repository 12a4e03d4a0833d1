# Repeats the disabled tests, so that those that are fixed come back. Their failures do not fail it.
name: Rerun disabled tests

on:
  schedule:
    - cron: "43 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Copies of your test jobs. When their set-up changes, delete this file and run `flakewarden init` again.
__JOBS__
