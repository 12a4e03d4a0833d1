"""Small projects for real runners. A test's behaviour is chosen by the variable SCENE."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from tests.needs import need

# `.ci/install-runners` puts them in the default place.
NODE_MODULES = Path(
    os.environ.get("TEST_NODE_MODULES") or Path(__file__).parents[2] / ".runners/node_modules"
)

# In "flake", `total` fails only its first try.
_JAVASCRIPT = """
describe('cart', () => {
  test('sound', () => expect(globalThis.wasSetUp).toBe(true));
  test('total', () => {
    const isFirstTry = !fs.existsSync('tried');
    fs.writeFileSync('tried', '');
    if (process.env.SCENE.includes('bug')) null.price;
    expect(process.env.SCENE.includes('flake') && isFirstTry ? 503 : 200).toBe(200);
  });
  test('upload', () => {
    if (process.env.SCENE.includes('crash')) process.kill(process.pid, 'SIGKILL');
  });
});
"""
_SET_UP = "globalThis.wasSetUp = true;"


@dataclass(frozen=True)
class Project:
    runner: str
    command: list[str]
    files: dict[str, str]
    suite: str
    alone: list[str]  # starts the runner with no script around it
    flaky: str  # the names of its tests
    crashing: str

    def create(self, folder):
        need(shutil.which(self.command[0]), f"{self.command[0]} is not installed")
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (folder / name).write_text(text)
        if "package.json" in self.files:
            need((NODE_MODULES / ".bin" / self.runner).exists(), "run .ci/install-runners")
            (folder / "node_modules").mkdir()  # not a link itself, as runners keep caches there
            for name in (".bin", self.runner, "jest-junit", "@playwright"):
                (folder / "node_modules" / name).symlink_to(NODE_MODULES / name)


def _package(script, **more):
    return json.dumps({"scripts": {"test": f"{script} && echo the next step ran"}, **more})


JEST = Project(
    "jest",
    ["npm", "test"],
    {
        "package.json": _package("jest", jest={"setupFilesAfterEnv": ["./setup.js"], "transform": {}}),
        "setup.js": _SET_UP,
        "cart.test.js": "const fs = require('fs');" + _JAVASCRIPT,
    },
    "cart.test.js",
    ["node_modules/.bin/jest"],
    "cart total",
    "cart upload",
)
VITEST = Project(
    "vitest",
    ["npm", "test"],
    {
        "package.json": _package("vitest run"),
        "vitest.config.mjs": """export default { test: {
            globals: true, setupFiles: ['./setup.js'],
            reporters: ['dot', ['junit', { outputFile: 'own.xml' }]],
        } };""",
        "setup.js": _SET_UP,
        "cart.test.js": "import fs from 'fs';" + _JAVASCRIPT,
    },
    "cart.test.js",
    ["node_modules/.bin/vitest", "run"],
    "cart > total",
    "cart > upload",
)
PLAYWRIGHT = Project(
    "playwright",
    ["npm", "test"],
    {
        "package.json": _package("playwright test"),
        "playwright.config.js": """module.exports = {
            projects: [{ name: 'api' }], reporter: [['junit', { outputFile: 'own.xml' }]],
        };""",
        "cart.test.js": "const fs = require('fs'), { test, expect } = require('@playwright/test');"
        f"const {{ describe }} = test; {_SET_UP}{_JAVASCRIPT}",
    },
    "cart.test.js",
    ["node_modules/.bin/playwright", "test"],
    "cart › total",
    "cart › upload",
)
GO = Project(
    "go",
    ["go", "test", "-count=1", "./..."],
    {
        "go.mod": "module shop.test/cart\n\ngo 1.20\n",
        "cart_test.go": """
            package cart
            import ("os"; "strings"; "testing")
            func in(scene string) bool { return strings.Contains(os.Getenv("SCENE"), scene) }
            func TestCart(t *testing.T) {
                t.Run("total (net)", func(t *testing.T) {
                    _, untried := os.Stat("tried")
                    os.WriteFile("tried", nil, 0o600)
                    if in("bug") { t.Fatal("the price is missing") }
                    if in("flake") && untried != nil { t.Fatal("got 503, want 200") }
                })
                t.Run("sound", func(t *testing.T) {})
            }
            func TestUpload(t *testing.T) { if in("crash") { panic("connection reset") } }
        """,
    },
    "shop.test/cart",
    ["go", "test", "-count=1"],
    "TestCart/total_(net)",
    "TestUpload",
)
