"""What the bot, `gate` and the pytest plugin must agree on. It needs only the standard library."""
