"""How `init` fits a repository: find its test jobs, and write the steps that each one needs."""
