"""What the sandbox remembers, and what people and CI can do to it. Nothing here knows HTTP."""
