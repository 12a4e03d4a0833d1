"""How far a disabled test has come back. A skip is never a pass, and silence is never recovery.

`places` says where the test has to pass, `record` what it did there, `progress` counts that, and `needs` says
whether it is enough.
"""

from flakewarden.rules.recovery.needs import Need, Recovery

__all__ = ["Need", "Recovery"]
