"""Reads the issues, decides, writes the changes, and publishes the list."""
