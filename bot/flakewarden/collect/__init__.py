"""Brings results into the database.

From a `provider`: `discover` lists the runs, `backlog` orders the unread ones, and `read_loop` hands each to
`read_run`. `skim` spares it the green runs that hold no report, and `sample` those that cannot be afforded.
`read_artifacts` asks `attribution` whose job a report is. `read_logs` reads the jobs that have none, and the
green ones that `awaited` and `fix_logs` pick.

`ingest` takes uploads. `branch` says where they were built, and `uploads` what GitHub has to add.

Both ways leave out what `copies` finds. `prune` drops the old.
"""
