"""Brings results into the database.

From a `provider`: `discover` lists the runs, `backlog` orders the unread ones, and `read_loop` hands each to
`read_run`, which asks `attribution` whose job an artifact is. `ingest` takes uploads. `prune` drops the old.
"""
