"""For migrations that work out a column's new text in Python."""

from collections.abc import Callable

from sqlalchemy import Connection, MetaData, Table, select, tuple_

_BATCH = 200


def rewrite(
    connection: Connection, table_name: str, source: str, change: Callable[[str], str], *, into: str = ""
) -> None:
    """Put `change` of each text in the column `source` in its place, or in the column `into`."""
    table = Table(table_name, MetaData(), autoload_with=connection, resolve_fks=False)
    key, target = list(table.primary_key), table.c[into or source]
    query = select(table.c[source], target.label("old"), *key).where(table.c[source] != "")
    batch = query = query.order_by(*key).limit(_BATCH)
    while rows := connection.execute(batch).all():
        for text, old, *row_key in rows:
            if (new := change(text)) != old:
                connection.execute(table.update().where(tuple_(*key) == tuple(row_key)).values({target: new}))
        batch = query.where(tuple_(*key) > tuple(rows[-1][2:]))
