"""Tells each pull request whose its failures are, in a comment and a check run."""
