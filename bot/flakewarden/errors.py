"""Failures that we expect. Each message names the cause and the cure."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from flakewarden_shared.terminal import fail


class FlakewardenError(Exception):
    """The work could not be done."""

    exit_status = 1


class ConfigError(FlakewardenError):
    """The call, the environment or the policy is wrong, so trying again will not help."""

    exit_status = 2


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Around a whole program: an error that we expect ends it with a message and no traceback."""
    try:
        yield
    except FlakewardenError as error:
        fail(str(error))
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(130)  # as a shell gives
    except OSError as error:
        fail(f"A file cannot be read or written: {error}. Check its permissions, and the free space there.")
        sys.exit(1)
