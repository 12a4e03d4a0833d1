"""Lists and commands for the gate to judge."""

import json
import sys

WRITE_AND_EXIT = "import sys; open(sys.argv[1], 'w').write(sys.argv[2]); sys.exit(int(sys.argv[3]))"


def list_of(*entries):
    """Each entry is a name, or the fields in which it differs from a test that issue 12 mutes everywhere."""
    usual = {"suite": "s", "platforms": ["*"], "action": "mute", "issue": 12, "url": "https://git.test/12"}
    tests = [usual | ({"name": entry} if isinstance(entry, str) else entry) for entry in entries]
    return json.dumps({"version": 1, "repository": "acme/widgets", "tests": tests, "jobs": []})


def runner(report, status=1, path="junit.xml"):
    """A command that writes a report and exits."""
    return [sys.executable, "-S", "-c", WRITE_AND_EXIT, path, report, str(status)]
