"""Where the files that ship beside the code are."""

from pathlib import Path


def packaged(folder: str) -> Path:
    """`migrations` or `config`: inside a wheel's package, or at the root of a checkout."""
    package = Path(__file__).parent
    installed = package / f"_{folder}"
    return installed if installed.is_dir() else package.parent.parent / folder
