"""How GitHub writes times, ids and links."""

import zlib
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

Json = dict[str, Any]


def timestamp(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


def ids(kind: str, id: int) -> Json:
    return {"id": id, "node_id": f"{kind}_{id}"}


def id_from_name(name: str) -> int:
    """A steady id for a thing that the sandbox knows only by name, such as a user or a workflow."""
    return zlib.crc32(name.encode())


@lru_cache  # a page of runs has the same repository and user in each
def links(url: str, names: str) -> Mapping[str, str]:
    """`NAME_url` fields that the schema requires, though the sandbox may serve nothing there."""
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}
