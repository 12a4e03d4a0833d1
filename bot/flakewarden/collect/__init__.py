"""Brings results into the database.

From a `provider`: `discover` lists the runs, `backlog` orders the unread ones, and `read_loop` hands each to
`read_run`, which asks `attribution` whose job an artifact is. `ingest` takes uploads, and `branch` says where
they were built. Both ways leave out what `copies` finds. `prune` drops the old.
"""
