"""The text of issues, read and written. Pure."""
