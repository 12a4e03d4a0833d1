"""The only code that knows SQL. One schema serves SQLite and PostgreSQL."""
