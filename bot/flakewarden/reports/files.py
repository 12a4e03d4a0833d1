"""The files in folders and archives. Nothing is ever unpacked to a path that an archive chose."""

import errno
import os
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

from flakewarden.reports import limits, packed
from flakewarden.reports.limits import MIB, OverBudget, ReadingBudget, Unreadable

_HEAD_BYTES = 64 * 1024
_ZIP_END = b"PK\x05\x06"
_ZIP_STARTS = (b"PK\x03\x04", _ZIP_END)
# This machine is short of something. That says nothing of the report, which can be read later.
_SHORTAGES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


@dataclass(frozen=True)
class Source:
    path: Path
    name: str  # what warnings call it
    named: bool = True  # someone meant this very file, so it earns a warning if it is no report


@dataclass(frozen=True)
class File:
    name: str
    size: int
    head: bytes  # enough to tell the format
    rest: IO[bytes]
    named: bool  # as in Source

    def chunks(self) -> Iterator[bytes]:
        yield self.head
        with _reading():
            while chunk := self.rest.read(MIB):
                yield chunk


class Walker:
    """Hands each file to `visit`, and each reason why one could not be read to `refuse`."""

    def __init__(
        self, budget: ReadingBudget, visit: Callable[[File], None], refuse: Callable[[str, Unreadable], None]
    ) -> None:
        self._budget = budget
        self._visit = visit
        self._refuse = refuse
        self._stopped = False

    def walk(self, source: Source) -> None:
        if self._stopped:
            return
        with self._guard(source.name):
            if source.path.is_dir():
                self._folder(source.path, source.name.rstrip("/"))
            else:
                self._path(source.path, source.name, named=source.named)

    @contextmanager
    def _guard(self, name: str) -> Iterator[None]:
        try:
            yield
        except Unreadable as error:
            self._refuse(name, error)
            self._stopped |= isinstance(error, OverBudget)
        except OSError as error:
            if error.errno in _SHORTAGES or isinstance(error, _NoScratchError):
                raise
            self._refuse(name, Unreadable(f"cannot be read: {error.strerror or error}"))

    def _folder(self, folder: Path, name: str) -> None:
        children = sorted(folder.iterdir())
        self._budget.spend_files(len(children))
        for child in children:
            if self._stopped:
                return
            with self._guard(f"{name}/{child.name}"):
                if child.is_file():
                    self._path(child, f"{name}/{child.name}", named=False)
                elif child.is_dir() and not child.is_symlink():  # a link may lead back up
                    self._folder(child, f"{name}/{child.name}")

    def _path(self, path: Path, name: str, *, named: bool) -> None:
        with path.open("rb") as stream:
            file = File(name, os.fstat(stream.fileno()).st_size, stream.read(_HEAD_BYTES), stream, named)
            if _is_zip(file):
                self._zip(stream, name, depth=1)
            else:
                self._open(file, depth=0)

    def _open(self, file: File, depth: int) -> None:
        """`depth` counts the archives around the file."""
        if _is_zip(file):
            unpack = self._inner_zip
        elif packed.is_gzip(file.head) and _may_be_opened(file, ".gz", ".tgz"):
            unpack = self._gzip
        elif packed.is_tar(file.head) and _may_be_opened(file, ".tar", ".tgz"):
            unpack = self._tar
        else:
            self._visit(file)
            return
        if depth >= limits.MAX_ZIP_DEPTH:
            raise Unreadable(
                f"passes the limit of {limits.MAX_ZIP_DEPTH} zips, tars and gzips inside one another"
            )
        unpack(file, depth + 1)

    def _gzip(self, file: File, depth: int) -> None:
        stream = packed.gunzipped(file.chunks(), self._budget)
        name = file.name.removesuffix(".gz")
        self._open(File(name, 0, stream.read(_HEAD_BYTES), stream, file.named), depth)

    def _tar(self, file: File, depth: int) -> None:
        for path, size, stream in packed.tar_members(file.chunks(), self._budget):
            name, head = f"{file.name}/{path}", stream.read(_HEAD_BYTES)
            with self._guard(name):
                self._open(File(name, size, head, stream, named=False), depth)
            if self._stopped:
                return

    def _zip(self, stream: IO[bytes], name: str, depth: int) -> None:
        _check_index_size(stream)
        with _reading():
            archive = zipfile.ZipFile(stream)
        with archive:
            self._budget.spend_files(len(archive.infolist()))
            for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
                if self._stopped:
                    return
                if entry.filename and not entry.is_dir():
                    with self._guard(f"{name}/{entry.filename}"):
                        self._entry(archive, entry, f"{name}/{entry.filename}", depth)

    def _entry(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str, depth: int) -> None:
        # zipfile keeps deflate to the size that an entry declares, but unpacks the other methods unbounded.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("is packed with a method other than deflate")
        if entry.flag_bits & 1:
            raise Unreadable("is encrypted")
        with _reading():
            stream = archive.open(entry)
            head = stream.read(_HEAD_BYTES)
        with stream:
            self._open(File(name, entry.file_size, head, stream, named=False), depth)

    def _inner_zip(self, file: File, depth: int) -> None:
        self._budget.spend_bytes(file.size)
        # A zip is read by seeking, and each seek back in a packed stream would unpack it again.
        with _scratch_file() as copy:
            copy.writelines(file.chunks())
            self._zip(copy, file.name, depth)


class _NoScratchError(OSError):
    """Python passes over a temporary folder that is full, and then says that it found none."""


def _scratch_file() -> IO[bytes]:
    try:
        return tempfile.TemporaryFile()
    except OSError as error:
        raise _NoScratchError(*error.args) from error


def _is_zip(file: File) -> bool:
    return file.head.startswith(_ZIP_STARTS) and _may_be_opened(file, ".zip")


def _may_be_opened(file: File, *suffixes: str) -> bool:
    """Jars, wheels, crates and documents are archives too, but hold no report of this job."""
    return file.named or PurePath(file.name).suffix.lower() in ("", *suffixes)


def _check_index_size(stream: IO[bytes]) -> None:
    """zipfile builds an object for every entry before we could count them."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(max(0, size - 2**16 - 22))  # the end record, and the longest comment after it
    _, found, record = stream.read().rpartition(_ZIP_END)
    if found and len(record) >= 12:
        (index_size,) = struct.unpack_from("<I", record, 8)
        if min(index_size, size) > limits.MAX_ZIP_INDEX_BYTES:
            raise Unreadable(f"passes the limit of {limits.MAX_ZIP_INDEX_BYTES // MIB} MiB for a zip's index")


@contextmanager
def _reading() -> Iterator[None]:
    """zipfile has no single error for bad input."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError) as error:
        raise Unreadable(f"is a cut or damaged zip ({error})") from error
