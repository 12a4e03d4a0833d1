"""`gate` alone, which needs only the packages in config/gate-requirements.txt."""

import sys

from flakewarden.errors import exit_on_error
from flakewarden.gate.cli import gate

with exit_on_error():
    gate(sys.argv[1:], program="python -m flakewarden.gate")
