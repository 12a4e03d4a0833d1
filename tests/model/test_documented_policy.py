import re
from pathlib import Path

from flakewarden.model.policy import Policy
from flakewarden.model.policy_file import parse_policy

PAGE = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text(encoding="utf-8")
TOML = re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1]


def keys(tables):
    return {(table, key) for table, values in tables.items() if isinstance(values, dict) for key in values}


def test_the_docs_show_every_key():
    documented = parse_policy(TOML.encode(), "docs").model_dump(exclude_unset=True)
    assert keys(documented) == keys(Policy().model_dump())


def test_the_docs_show_the_true_defaults():
    blocks = (block for block in TOML.split("\n\n") if not block.startswith("[[platforms]]"))
    defaults = "\n".join(line for block in blocks for line in block.splitlines() if "# example" not in line)
    assert parse_policy(defaults.encode(), "docs").model_dump() == Policy().model_dump()
