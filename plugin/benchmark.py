"""How much work the plugin adds to 10,000 empty tests, 1,000 of them listed.

It counts instructions with valgrind, since on a shared machine times vary by more than the plugin costs.
Run it with the Python that has the plugin installed: python plugin/benchmark.py
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MODULES = TESTS_PER_MODULE = 100
LISTED_PER_MODULE = 10
LISTS = {
    "1,000 muted": "mute.json",
    "1,000 skipped": "skip.json",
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


def run_pytest(root: Path, *arguments: str, under: tuple[str, ...] = ()) -> str:
    command = [*under, sys.executable, "-m", "pytest", "-q", "--junitxml=junit.xml", *arguments]
    environment = os.environ | {
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONHASHSEED": "0",
        "PYTHONPYCACHEPREFIX": str(root / ".bytecode"),
    }
    return subprocess.run(
        command, cwd=root, env=environment, check=True, capture_output=True, text=True
    ).stderr


def instructions(root: Path, *arguments: str) -> int:
    log = run_pytest(root, *arguments, under=("valgrind", "--tool=cachegrind", "--cache-sim=no"))
    [count] = re.findall(r"I\s+refs:\s+([\d,]+)", log)
    return int(count.replace(",", ""))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_project(root)
        run_pytest(root, "-ppytest_flakewarden", "--flakewarden-list=skip.json")  # compiles every module
        baseline = instructions(root)
        print(f"{'no plugin':14} {baseline:15,}", flush=True)
        for name, file in LISTS.items():
            count = instructions(root, "-ppytest_flakewarden", f"--flakewarden-list={file}")
            print(f"{name:14} {count:15,} {count / baseline - 1:+6.1%}", flush=True)


if __name__ == "__main__":
    main()
