"""The model, the policy and the rules. Pure: no I/O and no clock."""
