"""`matching.cjs` leaves out the very tests that `flakewarden_shared.matching` says an entry covers."""

import json
import shutil
import subprocess
from itertools import product
from pathlib import Path

from flakewarden.runners import preload
from flakewarden_shared.matching import Matching, ends_alike
from flakewarden_shared.redaction import cut_from_name
from tests.needs import need

SUITES = ["a.test.js", "web/a.test.js", "data.test.js"]
NAMES = ["sum", "sum[1]", "sum[1] twice", "sum[a[0]]", "[api] sum", "[api] sum[1]", "summary"]
SECRET = "opens ?password=hunter2 twice"
NAMES += [SECRET, SECRET.replace("2", "3"), cut_from_name(SECRET)]
SCOPES = ["", ".", "web", "api", "web:api", "web:a:b", "a:b"]
ASKING = """
const { covers } = require(process.argv[1]);
const pairs = JSON.parse(require('fs').readFileSync(0));
const fields = ([suite, name, scope]) => ({ suite, name, scope });
const answers = pairs.map(([entry, test, fromLog]) => covers({ ...fields(entry), fromLog }, fields(test)));
console.log(JSON.stringify(answers));
"""


def covers(entry, test, from_log):
    suite = test[0] if from_log and ends_alike(entry[0], test[0]) else entry[0]
    return Matching().covers((suite, *entry[1:]), test)


def test_both_give_one_answer():
    need(shutil.which("node"), "Node.js is not installed")
    tests = list(product(SUITES, NAMES, SCOPES))
    pairs = list(product(tests, tests, [False, True]))
    command = ["node", "-e", ASKING, str(Path(preload.__file__).with_name("matching.cjs"))]
    answers = json.loads(subprocess.check_output(command, input=json.dumps(pairs), text=True))
    assert [pair for pair, answer in zip(pairs, answers, strict=True) if answer != covers(*pair)] == []
