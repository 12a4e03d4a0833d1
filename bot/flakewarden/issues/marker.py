"""The hidden marker, format 1: an HTML comment with base64 of zlib of JSON.

Encoded, no name can end the comment or look like a mention or a token.
"""

import base64
import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import replace

from pydantic import TypeAdapter

from flakewarden.errors import FlakewardenError
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Marker, Memory

VERSION = 1
PATTERN = re.compile(r"<!-- flakewarden:v(\d{1,6}) ([A-Za-z0-9+/=]*) -->")
_MAX_UNPACKED = 4_000_000

_MARKER, _MEMORY = TypeAdapter(Marker), TypeAdapter(Memory)


class NewerMarkerError(FlakewardenError):
    """Rewriting a marker that we cannot read would lose what it holds."""


def write(marker: Marker) -> str:
    data = _MARKER.dump_python(replace(marker, memories={}), mode="json", exclude_defaults=True)
    data["memories"] = [
        [*test, _MEMORY.dump_python(memory, mode="json", exclude_defaults=True)]
        for test, memory in marker.memories.items()
    ]
    packed = zlib.compress(json.dumps(data, separators=(",", ":")).encode(), level=9)
    return f"<!-- flakewarden:v{VERSION} {base64.b64encode(packed).decode()} -->"


def read(text: str) -> Marker:
    """The last marker in `text`. A missing or damaged one reads as empty, and so is rebuilt."""
    found = PATTERN.findall(text)
    if not found:
        return Marker()
    version, payload = found[-1]
    if int(version) > VERSION:
        raise NewerMarkerError(
            f"Its marker has format {version}, from a newer flakewarden. Upgrade this one."
        )
    try:
        data = json.loads(zlib.decompressobj().decompress(base64.b64decode(payload), _MAX_UNPACKED))
        memories: Mapping[TestId, Memory] = {
            TestId(*map(str, test)): _MEMORY.validate_python(memory) for *test, memory in data["memories"]
        }
        return replace(_MARKER.validate_python(data | {"memories": {}}), memories=memories)
    except (ValueError, TypeError, KeyError, zlib.error):
        return Marker()
