"""The reports that a command wrote."""

import glob
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from flakewarden.reports import Source

Stamps = dict[Path, tuple[int, ...]]


def snapshot(pattern: str) -> Stamps:
    """Two of these show what was written between them, with no clock to trust."""
    stats = {path: path.stat() for path in _files(pattern)}
    return {path: (stat.st_ino, stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()}


def written_since(before: Stamps, pattern: str) -> list[Source]:
    return [
        Source(path, str(path), named=path == Path(pattern))
        for path, stamp in snapshot(pattern).items()
        if before.get(path) != stamp
    ]


@contextmanager
def preserved(paths: Iterable[Path]) -> Iterator[None]:
    """Puts these files back afterwards: a retry would leave a report of one test in place of the run's."""
    with TemporaryDirectory() as folder:
        copies = {path: shutil.copy2(path, Path(folder, str(number))) for number, path in enumerate(paths)}
        try:
            yield
        finally:
            for path, copy in copies.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(copy, path)


def _files(pattern: str) -> Iterator[Path]:
    # A path that exists is taken as it is, brackets and all. Path.glob refuses absolute patterns.
    matches = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
    for match in map(Path, matches):
        yield from filter(Path.is_file, match.rglob("*") if match.is_dir() else [match])
