"""How much CPU time the plugin adds to 10,000 empty tests, 1,000 of them listed.

Run it with the Python that has the plugin installed: python plugin/benchmark.py [ROUNDS]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

MODULES = TESTS_PER_MODULE = 100
LISTED_PER_MODULE = 10
VARIANTS = {
    "no plugin": [],
    "no option": ["-ppytest_flakewarden"],
    "1,000 muted": ["-ppytest_flakewarden", "--flakewarden-list=mute.json"],
    "1,000 skipped": ["-ppytest_flakewarden", "--flakewarden-list=skip.json"],
}


def write_project(root: Path) -> None:
    source = "".join(f"def test_{test}(): pass\n" for test in range(TESTS_PER_MODULE))
    for module in range(MODULES):
        (root / f"test_{module}.py").write_text(source)
    for action in ("mute", "skip"):
        tests = [
            {"suite": f"test_{module}", "name": f"test_{test}", "platforms": ["*"], "action": action}
            for module in range(MODULES)
            for test in range(LISTED_PER_MODULE)
        ]
        (root / f"{action}.json").write_text(json.dumps({"version": 1, "tests": tests}))


def cpu_seconds(root: Path, arguments: list[str]) -> float:
    command = [sys.executable, "-m", "pytest", "-q", "--junitxml=junit.xml", *arguments]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    before = os.times()
    subprocess.run(command, cwd=root, env=environment, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main(rounds: int = 9) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_project(root)
        cpu_seconds(root, [])  # compiles the modules
        # In turns, so that a change in the machine's load reaches every variant.
        samples = [
            {name: cpu_seconds(root, flags) for name, flags in VARIANTS.items()} for _ in range(rounds)
        ]
    for name in VARIANTS:
        seconds = statistics.median(sample[name] for sample in samples)
        added = sorted(sample[name] / sample["no plugin"] - 1 for sample in samples)
        spread = f"{added[0]:+.1%} to {added[-1]:+.1%}"
        print(f"{name:14} {seconds:5.2f} s  {statistics.median(added):+6.1%}  ({spread})")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
