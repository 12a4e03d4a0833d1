"""tar and gzip, read in one pass."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, Self

from flakewarden.reports.limits import MIB, ReadingBudget, Unreadable


def is_gzip(head: bytes) -> bool:
    return head.startswith(b"\x1f\x8b\x08")


def is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar" and b"\0" in head[:257]


def gunzipped(chunks: Iterator[bytes], budget: ReadingBudget) -> IO[bytes]:
    """gzip does not say truly how much it holds, so each piece is paid for as it comes."""

    def pieces() -> Iterator[bytes]:
        with _reading("gzip"), gzip.GzipFile(fileobj=_stream(chunks)) as unpacked:
            while piece := unpacked.read1(MIB):
                budget.spend_bytes(len(piece))
                yield piece

    return _stream(pieces())


def tar_members(chunks: Iterator[bytes], budget: ReadingBudget) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Each plain file's name, size and content. Links are not followed."""
    allowance = 3 * MIB

    def spend(count: int) -> None:
        # tarfile holds a header whole, whatever size it declares.
        nonlocal allowance
        allowance -= count
        if allowance < 0:
            raise Unreadable("passes the limit of 3 MiB for a header in a tar")

    with _reading("tar"), tarfile.open(fileobj=_stream(chunks, spend), mode="r|", tarinfo=_Header) as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            archive.pax_headers = {}
            budget.spend_files(1)
            is_plain = member.isreg() and not member.issparse()
            allowance = 3 * MIB + (member.size if member.isreg() else 0)
            if is_plain and (content := archive.extractfile(member)):
                yield member.name.removeprefix("./"), member.size, _stream(_member_chunks(content))
    for _ in chunks:  # gzip's checksum comes last
        pass


def _member_chunks(content: IO[bytes]) -> Iterator[bytes]:
    with _reading("tar"):
        while chunk := content.read(2**16):
            yield chunk


class _Header(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        """tarfile takes a cut or damaged header for the end."""
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(str(error)) from error


def _stream(chunks: Iterator[bytes], spend: Callable[[int], None] = lambda _: None) -> IO[bytes]:
    return io.BufferedReader(_Chunks(chunks, spend))


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes], spend: Callable[[int], None]) -> None:
        self._chunks, self._spend = chunks, spend
        self._held = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        held = self._held or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(held))
        self._spend(count)
        buffer[:count], self._held = held[:count], held[count:]
        return count


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError) as error:
        raise Unreadable(f"is a cut or damaged {kind} ({error})") from error
