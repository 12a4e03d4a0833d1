# Runs flakewarden with no server. Its policy is .github/flakewarden.toml.
name: flakewarden

on:
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:
  workflow_run:
    # Those that run tests. Never this one or a wildcard: each sync would start the next.
    workflows: __WORKFLOWS__
    types: [completed]
  issues:
    types: [opened, edited, closed, reopened, labeled, unlabeled, deleted, transferred]

permissions: {}

env:
  GH_REPO: ${{ github.repository }}

jobs:
  # Strangers can cause these events, so GitHub lets their runs save no cache. They only ask for a sync.
  wake:
    if: >-
      github.event_name == 'workflow_run'
      || startsWith(github.event.issue.title, 'DISABLED')
      || startsWith(github.event.issue.title, 'UNSTABLE')
      || startsWith(github.event.changes.title.from, 'DISABLED')
      || startsWith(github.event.changes.title.from, 'UNSTABLE')
    runs-on: ubuntu-latest
    timeout-minutes: 5
    concurrency: flakewarden-wake
    permissions:
      actions: write
    steps:
      - run: gh workflow run flakewarden.yml --ref "$GITHUB_REF"
        env:
          GH_TOKEN: ${{ github.token }}

  # None of your code is checked out, and nothing from a report or an issue is run.
  sync:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: flakewarden-sync # one runs, one waits, and a burst merges into the one that waits
    permissions:
      actions: write # to read runs and re-run them, and to delete old copies of the database
      checks: write
      contents: write # to publish the list
      issues: write
      pull-requests: write
    env:
      FLAKEWARDEN_DATABASE_URL: sqlite:///database/flakewarden.db
      CACHE_KEY: flakewarden-database-${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # This job can write, so it installs only the versions that flakewarden's own commit names.
      - name: Install flakewarden
        run: |
          [[ ${SOURCE:?Set the repository variable FLAKEWARDEN_SOURCE} =~ ^([a-z]+://[^/]*/[^@]+)@?(.*)$ ]]
          git clone --quiet "${BASH_REMATCH[1]}" "$RUNNER_TEMP/flakewarden"
          cd "$RUNNER_TEMP/flakewarden"
          git checkout --quiet "${BASH_REMATCH[2]:-HEAD}"
          pip install --quiet --requirement .ci/build-requirements.txt
          pip install --quiet --no-build-isolation --constraint requirements.txt .
        env:
          SOURCE: __SOURCE__
      - uses: actions/cache/restore@v5
        with:
          path: database
          key: ${{ env.CACHE_KEY }}
          restore-keys: flakewarden-database-
      - name: Sync
        id: sync
        timeout-minutes: 20 # before the job's own, which would leave no time to save
        run: |
          mkdir -p database
          flakewarden sync
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - name: Drop old results
        if: github.event_name == 'schedule'
        run: flakewarden db prune
      - uses: actions/cache/save@v5
        if: always() && steps.sync.outcome != 'skipped' # a failed sync has read runs too
        with:
          path: database
          key: ${{ env.CACHE_KEY }}
      - name: Delete all but three copies of the database, which would crowd out other caches
        continue-on-error: true
        run: |
          gh cache list --key flakewarden-database- --ref "$GITHUB_REF" --sort created_at --json id --jq '.[3:][].id' |
            xargs -r -n 1 gh cache delete
        env:
          GH_TOKEN: ${{ github.token }}
