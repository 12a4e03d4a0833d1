"""The command line of a trial: the user's own, with other tests and seeds."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pytest

from pytest_flakewarden import FIRST_ENVIRON
from pytest_flakewarden.repro.trials import Experiment

OWN_SEED = "--flakewarden-seed"
RANDOMLY_SEED = "--randomly-seed"

_DROPPED = ("--flakewarden-", "--junitxml", "--junit-xml", RANDOMLY_SEED)
_TAKE_NO_VALUE = ("--flakewarden-rerun-disabled", "--flakewarden-as-given")


class Commands(NamedTuple):
    program: Sequence[str]
    options: Sequence[str]
    paths: Sequence[str]  # what the user asked pytest to collect
    seed_flag: str
    root: Path
    folder: Path  # where they are run
    environ: dict[str, str]

    @classmethod
    def like(cls, config: pytest.Config) -> Commands:
        seed_flag = RANDOMLY_SEED if config.getoption("randomly_reset_seed", False) else OWN_SEED
        folder = config.invocation_params.dir
        environ = config.stash.get(FIRST_ENVIRON, dict(os.environ))
        return cls(_program(), _options(config), config.args, seed_flag, config.rootpath, folder, environ)

    @property
    def portable(self) -> Commands:
        """For another machine, and for readers who should not see a job's options."""
        return self._replace(program=["python", "-m", "pytest"], options=[])

    def for_trial(self, trial: Experiment, target: str) -> list[str]:
        node_ids = [*trial.files, *trial.before, target]
        return self.for_paths(trial, [self.argument(node_id) for node_id in node_ids])

    def for_paths(self, trial: Experiment, paths: Sequence[str]) -> list[str]:
        seed = [] if trial.random_seed is None else [f"{self.seed_flag}={trial.random_seed}"]
        return [*self.program, *self.options, "--flakewarden-as-given", *seed, *paths]

    def to_paste(self, trial: Experiment, target: str) -> str:
        return f"PYTHONHASHSEED={trial.hash_seed} {shlex.join(self.for_trial(trial, target))}"

    def argument(self, node_id: str) -> str:
        """Node ids start from rootdir, and arguments from the working folder."""
        file, separator, name = node_id.partition("::")
        return _relative(self.root / file, self.folder) + separator + name


def node_id_of(argument: str, config: pytest.Config) -> str:
    """A test may be named from the working folder or, as in reports, from rootdir."""
    file, separator, name = argument.partition("::")
    path = config.invocation_params.dir / file
    return _relative(path, config.rootpath) + separator + name if path.exists() else argument


def _relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()


def _program() -> list[str]:
    # The two differ: `python -m pytest` puts the working folder on the path.
    if Path(sys.argv[0]).name in ("pytest", "py.test"):
        return [_shortest(sys.argv[0], "pytest")]
    return [_shortest(sys.executable, "python"), "-m", "pytest"]


def _shortest(path: str, name: str) -> str:
    path = str(Path(path).absolute())
    return name if shutil.which(name) == path else path


def _options(config: pytest.Config) -> list[str]:
    kept: list[str] = []
    words = map(str, config.invocation_params.args)
    for word in words:
        if not word.startswith(_DROPPED):
            kept.append(word)
        elif "=" not in word and word not in _TAKE_NO_VALUE:
            next(words, None)
    for path in config.option.file_or_dir:
        # In `tests --cov tests` the path is the one that follows no flag.
        places = [place for place, word in enumerate(kept) if word == path]
        if places:
            del kept[min(places, key=lambda place: place > 0 and kept[place - 1].startswith("-"))]
    return [word for word in kept if word != "--"]
