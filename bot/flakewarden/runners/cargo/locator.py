"""A Rust test's target, from a suite such as `shop`, `shop::api` or `shop::bin/server`."""

import re

from flakewarden.runners.locator import Checkout, Locator, Sighting, shell_loop

_SUITE = re.compile(r"(?P<package>\w[\w-]*)(?:::(?:(?P<kind>bin|bench|example)/)?(?P<target>\w[\w-]*))?")
_NAME = re.compile(r"[\w#]+(::[\w#]+)*")
_MODULE_PATH = re.compile(r"[a-z][a-z\d_-]*::")
_PANIC = re.compile(r"panicked at ([^\s:]+\.rs):\d")


class CargoLocator(Locator):
    def recognises(self, seen: Sighting) -> bool:
        is_rust = seen.runner == "cargo" or _PANIC.search(seen.failure) or _is_named_like_rust(seen)
        return bool(is_rust and _SUITE.fullmatch(seen.test.suite) and _NAME.fullmatch(seen.test.name))

    def source_paths(self, seen: Sighting, checkout: Checkout) -> list[str]:
        """A panic says where the package is, but may be in the code under test."""
        package, kind, target = _target(seen)
        panics = [path.replace("\\", "/") for path in _PANIC.findall(seen.failure)[:1]]
        roots = [re.split(r"\b(?:src|tests)/", path)[0] for path in panics]
        own_roots = [root for root in roots if root.endswith(f"{package}/")]
        module = "/".join(part for part in seen.test.name.split("::")[:-1] if part not in ("test", "tests"))
        if kind == "test":
            files = [f"tests/{target}.rs", f"tests/{target}/main.rs"]
        else:
            files = [f"src/{module}.rs", f"src/{module}/mod.rs"] if module else ["src/lib.rs", "src/main.rs"]
        folders = own_roots or dict.fromkeys([f"crates/{package}/", f"{package}/", *roots, ""])
        return [folder + file for folder in folders for file in files] + panics

    def repeat_command(self, seen: Sighting) -> str:
        package, kind, target = _target(seen)
        selection = [f"--{kind}", target] if target else ["--lib"]
        return shell_loop(["cargo", "test", "-p", package, *selection, "--", "--exact", seen.test.name])


def _is_named_like_rust(seen: Sighting) -> bool:
    """Other languages put `::` after a class, which has a capital, or after a file."""
    has_path = _MODULE_PATH.match(seen.test.name) or _MODULE_PATH.match(seen.test.suite)
    return bool(has_path) and not seen.runner and seen.may_be_in("rs")


def _target(seen: Sighting) -> tuple[str, str, str]:
    suite = _SUITE.fullmatch(seen.test.suite)
    assert suite
    return suite["package"], suite["kind"] or ("test" if suite["target"] else "lib"), suite["target"] or ""
