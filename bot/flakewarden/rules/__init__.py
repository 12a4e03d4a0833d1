"""The decisions: from what ran and what is disabled, to what should change. Pure: no I/O and no clock."""
