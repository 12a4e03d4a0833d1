"""What the dashboard shows of a repository. It reads only the database, and its verdicts are `decide`'s."""
