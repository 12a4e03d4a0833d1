"""A first look at a repository. It only reads.

`access` finds the repository, a token and a database, `reading` fills that, and `result` says what it shows.
"""
