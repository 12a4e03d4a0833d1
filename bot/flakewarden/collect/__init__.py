"""Brings results into the database.

From a `provider`: `discover` lists the runs, `backlog` orders the unread ones, and `read_loop` hands each to
`read_run`, which asks `attribution` whose job an artifact is. `skim` spares green runs that hold no report.
`read_logs` reads jobs that have none, and `awaited` the green ones that a decision waits on.
`ingest` takes uploads, and `branch` says where they were built.
Both ways leave out what `copies` finds. `prune` drops the old.
"""
