"""The long-running process: a schedule and webhooks put tasks in a queue, and workers do them."""
