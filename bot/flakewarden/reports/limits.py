"""How much one job's reports may cost us. Each limit is far above real use, and is in docs/reports.md."""

import re
from dataclasses import replace

from flakewarden.model.identity import Key
from flakewarden.model.results import Result

MIB = 2**20

MAX_DOWNLOAD_BYTES = 1024 * MIB
MAX_UNPACKED_BYTES = 4096 * MIB
MAX_LOG_BYTES = 512 * MIB
MAX_FILES = 200_000
MAX_ZIP_INDEX_BYTES = 64 * MIB
MAX_ZIP_DEPTH = 4
MAX_XML_DEPTH = 200
MAX_ITEM_BYTES = 32 * MIB  # what a parser must hold whole: an XML tag, a CTRF test, a line of Go's log
MAX_JSON_PARTS = 200_000  # of such an item: each takes some 30 times its size once it is decoded
MAX_XML_ATTRIBUTES = 200_000  # of one tag, likewise
MAX_ENTRIES = 5_000_000
MAX_NAME_BYTES = 128 * MIB
LONG_NAME_BYTES = 4096
MAX_LONG_NAME_BYTES = 8 * MIB
MAX_TEXT_CHARS = 16 * MIB  # of failures; later ones keep only their start
SHORT_TEXT_CHARS = 200
MAX_SCOPE_CHARS = 1000

# Each part ends at a comma or an opening bracket that is outside any string.
_JSON_PARTS = r"""(?s)(?:(?:"(?:[^"\\]++|\\.)*+"|[^",\[{]++)*+[,\[{]){%d}+"""


class Unreadable(Exception):
    """The rest of a file cannot be read. The message completes a sentence that starts with its name."""


class OverBudget(Unreadable):
    """The job as a whole has passed a limit, so its other files are not read either."""


class ReadingBudget:
    """What one job has used so far."""

    def __init__(self) -> None:
        self._bytes = self._files = self._entries = self._names = self._long_names = self._texts = 0

    def spend_bytes(self, count: int) -> None:
        if self._bytes + count > MAX_UNPACKED_BYTES:
            raise Unreadable(f"passes the limit of {MAX_UNPACKED_BYTES // MIB:,} MiB unpacked for one job")
        self._bytes += count

    def spend_files(self, count: int) -> None:
        self._files += count
        if self._files > MAX_FILES:
            raise OverBudget(f"passes the limit of {MAX_FILES:,} files for one job")

    def spend_name(self, name: str) -> None:
        """For any other text that is held whole."""
        self.spend_entry((name,), entries=0)

    def spend_entry(self, key: Key, entries: int = 1) -> None:
        self._entries += entries
        if entries and self._entries > MAX_ENTRIES:
            raise OverBudget(f"passes the limit of {MAX_ENTRIES:,} test entries for one job")
        name = "".join(key)
        size = len(name) if name.isascii() else 4 * len(name)  # one wide character makes them all wide
        self._names += size
        if self._names > MAX_NAME_BYTES:
            raise OverBudget(f"passes the limit of {MAX_NAME_BYTES // MIB} MiB of names for one job")
        if size > LONG_NAME_BYTES:
            self._long_names += size
            if self._long_names > MAX_LONG_NAME_BYTES:
                limit = MAX_LONG_NAME_BYTES // MIB
                raise OverBudget(f"passes the limit of {limit} MiB of very long names for one job")

    def afford(self, result: Result) -> Result:
        """With as much of its text as the job has room for."""
        self.spend_name(result.file + result.node_id)
        self._texts += len(result.message)
        if self._texts > MAX_TEXT_CHARS:
            return replace(result, message=result.message[:SHORT_TEXT_CHARS])
        return result


def affordable_json(text: str) -> str:
    """As much of `text` as may be decoded at once."""
    too_many = re.match(_JSON_PARTS % MAX_JSON_PARTS, text) if len(text) > MAX_JSON_PARTS else None
    return too_many[0] if too_many else text


def too_many_parts(item: str) -> Unreadable:
    return Unreadable(f"passes the limit of {MAX_JSON_PARTS:,} JSON values inside one {item}")


def check_item_size(size: int, item: str) -> None:
    if size > MAX_ITEM_BYTES:
        raise Unreadable(f"passes the limit of {MAX_ITEM_BYTES // MIB} MiB for one {item}")
