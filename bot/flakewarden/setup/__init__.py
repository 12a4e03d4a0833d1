"""First steps: the files for a repository, and the GitHub App."""
