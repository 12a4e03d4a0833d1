"""A JUnit suite: its own testcases, and the signs of who wrote them."""

from collections.abc import Collection
from functools import cached_property

from flakewarden.reports.limits import MAX_SCOPE_CHARS
from flakewarden.reports.testcase import JUnitCase
from flakewarden.runners.dialect import Dialect, Signs
from flakewarden.runners.entries import PASS, SKIP, Batch, Findings, Key
from flakewarden.runners.registry import UNKNOWN_DIALECT, dialect_of
from flakewarden_shared.scopes import nested

_MAX_CHILDREN_NOTED = 4
_MAX_PROPERTIES_NOTED = 1000


class Suite:
    def __init__(
        self, tag: str, attributes: dict[str, str], outer: "Suite | None", findings: Findings
    ) -> None:
        own_name = attributes.get("name", "").strip()
        self.name: str = own_name or (outer.name if outer else "")
        self.batch = Batch(findings.budget, UNKNOWN_DIALECT)
        self.folder: str = outer.folder if outer else findings.folder  # as the plugin or `gate` recorded it
        self.batch.started = attributes.get("timestamp") or (outer.batch.started if outer else "")
        self.watched_test = ""  # a failed one whose crash may show in the suite's own output
        self._signs: Signs = Signs(
            self.batch.tests,
            titles=(*(outer._signs.titles if outer else ()), own_name),
            is_root=tag == "testsuite" and outer is None,
            attributes=attributes,
            root_attributes=outer._signs.root_attributes if outer else attributes,
            suite_times=outer._signs.suite_times if outer else set(),
        )
        if outer:
            self._signs.suite_times.add(attributes.get("time", "0"))
        self._findings = findings
        self._recorded = Batch(findings.budget, UNKNOWN_DIALECT)
        self._failed_in_call: set[Key] = set()

    @cached_property
    def early_dialect(self) -> Dialect:
        """For what cannot wait until the suite ends, when all the signs are in."""
        return dialect_of(self._signs)

    def check_ran(self, key: Key, children: Collection[str]) -> None:
        """For an entry that took no time. One that never ran is no pass."""
        if self.early_dialect.never_ran(children, self._signs):
            self._findings.crash = self._findings.crash or f"{key[1]} never ran"
            if self.batch.tests.get(key) is PASS:
                self.batch.tests[key] = SKIP

    def note_child(self, tag: str) -> None:
        if len(self._signs.children) < _MAX_CHILDREN_NOTED:
            self._signs.children.append(tag)

    def note_runner(self, name: str) -> None:
        self._signs.runner = name

    def note_property(self, name: str) -> None:
        if len(self._signs.properties) < _MAX_PROPERTIES_NOTED:
            self._signs.properties.add(name)

    def add(self, key: Key, case: JUnitCase) -> None:
        if (recorded := case.recorded()) is not None:
            self._recorded.add(key, recorded)
        elif case.failed_in_teardown and key in self._failed_in_call:
            self._failed_in_call.remove(key)  # pytest's second entry for one attempt
            self._add_shapes(key, case.result().shapes)
        else:
            self.batch.add(key, case.result())
            if case.failed_in_call:
                self._failed_in_call.add(key)
            if case.is_marked_retry:
                self._signs.marked_retries.append(key)

    def _add_shapes(self, key: Key, shapes: Collection[str]) -> None:
        """To the latest entry of that name."""
        latest = self.batch.repeats.get(key, [self.batch.tests[key]])[-1]
        extended = latest.with_shapes([*latest.shapes, *shapes])
        if key in self.batch.repeats:
            self.batch.repeats[key][-1] = extended
        else:
            self.batch.tests[key] = extended

    def settle(self, *, whole: bool) -> None:
        """Give each name a single result."""
        batch, findings = self.batch, self._findings
        self._signs.whole = whole
        batch.dialect = dialect = dialect_of(self._signs)
        batch.scope = nested(self.folder, dialect.project(self._signs))[:MAX_SCOPE_CHARS]
        dialect.settle(batch, self._signs, findings)
        batch.settle(one_test=findings.rerun_disabled)
        if self._recorded.tests:
            self._recorded.settle(one_test=findings.rerun_disabled)
            batch.tests.update(self._recorded.tests)
