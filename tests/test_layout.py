import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_two_public_classes_share_a_name():
    sources = [*ROOT.glob("bot/**/*.py"), *ROOT.glob("plugin/**/*.py")]
    names = Counter(
        name for path in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", path.read_text("utf-8"))
    )
    assert names["Policy"] == 1
    assert [name for name, count in names.items() if count > 1] == []
