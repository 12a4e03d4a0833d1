"""The whole loop on one machine: real pytest runs, the real sync, and a sandbox for GitHub."""
