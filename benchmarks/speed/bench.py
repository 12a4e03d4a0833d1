"""What the rows share."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.speed.databases import Engine, SQLite
from benchmarks.speed.history import History
from benchmarks.speed.product import Site
from benchmarks.speed.scale import Scale
from benchmarks.speed.suite import junit
from flakewarden.db.copy import copy_database
from flakewarden.db.database import Database
from flakewarden.sandbox import SandboxArtifact


@dataclass
class Bench:
    scale: Scale
    folder: Path

    def __post_init__(self) -> None:
        self.history = History(self.scale)
        self._large: dict[Engine, Site] = {}

    @cached_property
    def report(self) -> Path:
        path = self.folder / "report.xml"
        path.write_text(junit(self.scale.tests))
        return path

    @cached_property
    def artifact(self) -> SandboxArtifact:
        zipped = SandboxArtifact("", {"junit.xml": self.report.read_bytes()}).pack()
        return SandboxArtifact("junit-{job_id}", zipped)

    def large(self, engine: Engine) -> Site:
        """The large database. It is built once, and copied to each engine."""
        if engine not in self._large:
            self._large[engine] = self.copy(engine)
        return self._large[engine]

    def copy(self, engine: Engine) -> Site:
        url = engine.create()
        with closing(Database(self._original.database_url)) as source, closing(Database(url)) as target:
            copy_database(source, target)
        return Site(url)

    @cached_property
    def _original(self) -> Site:
        site = Site(SQLite(self.folder).create())
        self.history.build(site)
        return site
