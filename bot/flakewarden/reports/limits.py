"""How much one job's reports may cost us. Each limit is far above real use, and is in docs/reports.md."""

MIB = 2**20

MAX_DOWNLOAD_BYTES = 1024 * MIB
MAX_UNPACKED_BYTES = 4096 * MIB
MAX_LOG_BYTES = 512 * MIB
MAX_FILES = 200_000
MAX_ZIP_INDEX_BYTES = 64 * MIB
MAX_ZIP_DEPTH = 4
MAX_XML_DEPTH = 200
MAX_ITEM_BYTES = 32 * MIB  # what a parser must hold whole: an XML tag, a CTRF test, a line of Go's log
MAX_ENTRIES = 5_000_000


class Unreadable(Exception):
    """The rest of a file cannot be read. The message completes a sentence that starts with its name."""


class OverBudget(Unreadable):
    """The job as a whole has passed a limit, so its other files are not read either."""


class Budget:
    """What one job has used so far."""

    def __init__(self) -> None:
        self._bytes = self._files = self._entries = 0

    def spend_bytes(self, count: int) -> None:
        if self._bytes + count > MAX_UNPACKED_BYTES:
            raise Unreadable(f"passes the limit of {MAX_UNPACKED_BYTES // MIB:,} MiB unpacked for one job")
        self._bytes += count

    def spend_files(self, count: int) -> None:
        self._files += count
        if self._files > MAX_FILES:
            raise OverBudget(f"passes the limit of {MAX_FILES:,} files for one job")

    def spend_entry(self) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise OverBudget(f"passes the limit of {MAX_ENTRIES:,} test entries for one job")


def check_item_size(size: int, item: str) -> None:
    if size > MAX_ITEM_BYTES:
        raise Unreadable(f"passes the limit of {MAX_ITEM_BYTES // MIB} MiB for one {item}")
