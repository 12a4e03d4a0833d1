"""The process's database, which is not created or opened until something needs it."""

from functools import cache, cached_property

from flakewarden.db.database import Database
from flakewarden.db.migrate import upgrade
from flakewarden.db.repositories import Repositories
from flakewarden.db.store import Store


class LazyStorage:
    def __init__(self, url: str) -> None:
        self._url = url
        self.store = cache(lambda repository_id: Store(self.database, repository_id))

    @cached_property
    def database(self) -> Database:
        database = Database(self._url)
        upgrade(database)
        return database

    @property
    def repositories(self) -> Repositories:
        return Repositories(self.database)

    def close(self) -> None:
        if "database" in self.__dict__:
            self.database.close()
