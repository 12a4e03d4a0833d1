"""Failures that we expect. Each message names the cause and the cure."""


class FlakewardenError(Exception):
    """The work could not be done."""

    exit_status = 1


class ConfigError(FlakewardenError):
    """The call, the environment or the policy is wrong, so trying again will not help."""

    exit_status = 2
