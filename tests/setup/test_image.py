"""What the Docker image is built from."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def test_every_dependency_is_pinned_within_its_range_and_with_no_url():
    text = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    versions = {it.name: str(it.specifier).removeprefix("==") for it in pins}
    assert "://" not in text
    for needed in map(Requirement, PROJECT["project"]["dependencies"]):
        pinned = versions.get(canonicalize_name(needed.name))
        assert pinned, f"{needed} is not pinned. Run .ci/pin."
        assert pinned in needed.specifier


def test_the_build_is_given_all_that_the_wheel_takes():
    given = (ROOT / ".dockerignore").read_text(encoding="utf-8").splitlines()
    wheel = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    assert {f"!{path}" for path in wheel} <= set(given)
