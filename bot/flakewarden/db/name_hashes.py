"""What tests are looked up by. A name itself may be too long to index. Both hashes are stored."""

from zlib import crc32

from flakewarden_shared.matching import stem_of


def name_hash(name: str) -> int:
    return crc32(name.encode(errors="replace")) >> 1  # to fit a signed column


def stem_hash(name: str) -> int | None:
    """None for a test with no parameters."""
    stem = stem_of(name)
    return None if stem == name else name_hash(stem)
