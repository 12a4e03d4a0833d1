"""The records that every part shares, and the policy. Pure."""
