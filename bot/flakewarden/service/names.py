"""Which repositories the settings name, now that some may have been renamed."""

from flakewarden.context import Warden
from flakewarden.db.repositories import Repositories


def present_name(warden: Warden, name: str) -> str:
    found = Repositories(warden.database).find(name)
    return found.name if found else name


def is_named(warden: Warden, name: str) -> bool:
    """Whether the settings have `name`, or one that the repository now called so once had."""
    named, wanted = warden.named(), name.lower()
    return wanted in map(str.lower, named) or any(present_name(warden, it).lower() == wanted for it in named)
