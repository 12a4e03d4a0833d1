"""What `make` would run, as far as a Makefile's text shows."""

import re
from collections.abc import Iterator
from pathlib import Path

from flakewarden.setup.fit.documents import read_text

_RULE = re.compile(r"(?m)^([\w./ -]+):(?!=)(.*)((?:\n(?:\t.*|(?:ifn?eq|ifn?def|else|endif).*))*)")
_VARIABLE = re.compile(r"\$[({](\w+)[)}]")
_PLAIN_CALL = re.compile(r"make( \w[\w./-]*)+")
# With any of these, a recipe may do something else outside make.
_NOT_PLAIN = re.compile(r"(?m)^(-?include|export|if|define|SHELL|\.ONESHELL|\t@?-|[\w./ -]+:[^=\n#]+=)")


def recipes(folder: Path, arguments: list[str]) -> list[str]:
    """With the Makefile's variables filled in."""
    makefile = read_text(folder / "Makefile")
    variables = dict(re.findall(r"(?m)^(\w+)[ \t]*[:?]*=[ \t]*(.*)", makefile))
    return _recipes(_VARIABLE.sub(lambda use: variables.get(use[1], use[0]), makefile), arguments)


def plain_script(command: str, folder: Path) -> str:
    """A script that does all that `make TARGET` does. Empty if only make can tell what that is."""
    makefile = read_text(folder / "Makefile").replace("$(MAKE)", "make")
    if not _PLAIN_CALL.fullmatch(command.strip()) or _NOT_PLAIN.search(makefile):
        return ""
    script = "".join(_recipes(makefile, command.split()[1:]))
    return "" if "$" in script else script


def _recipes(makefile: str, targets: list[str]) -> list[str]:
    """Each after those that it depends on."""
    rules = [(names.split(), needs, recipe) for names, needs, recipe in _RULE.findall(makefile)]
    default = [names[0] for names, *_ in rules if names and not names[0].startswith(".")][:1]
    made = set()

    def make(target: str) -> Iterator[str]:
        made.add(target)
        for names, needs, recipe in rules:
            if target in names:
                yield from make_all(needs.partition("#")[0].split())
                yield re.sub(r"(?m)^\t[@+-]*", "", recipe)

    def make_all(wanted: list[str]) -> Iterator[str]:
        return (recipe for target in wanted if target not in made for recipe in make(target))

    return list(make_all(targets or default))
