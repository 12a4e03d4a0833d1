"""A JUnit suite: its own testcases, and the signs of who wrote them."""

from collections import Counter

from flakewarden.reports import retries
from flakewarden.reports.entries import Batch, Findings, Key
from flakewarden.reports.testcase import JUnitCase

_GRADLE_CHILDREN = ["properties", "system-out", "system-err"]


class Suite:
    def __init__(
        self, tag: str, attributes: dict[str, str], outer: "Suite | None", findings: Findings
    ) -> None:
        own_name = attributes.get("name", "").strip()
        self.name: str = own_name or (outer.name if outer else "")
        self.batch = Batch(findings.budget)
        self.is_pytest: bool = own_name in ("pytest", "pytest tests") or bool(outer and outer.is_pytest)
        self.is_go = False
        self.has_plugin = False
        self.has_failed_go_test = False
        self._may_be_gradle = tag == "testsuite" and outer is None and "hostname" in attributes
        self._declared_tests = attributes.get("tests", "")
        self._children: list[str] = []  # the first few besides testcases, at any depth
        self._findings = findings
        self._recorded = Batch(findings.budget)
        self._xcode_retries: Counter[Key] = Counter()
        self._failed_in_call: set[Key] = set()

    def note_child(self, tag: str) -> None:
        if len(self._children) <= len(_GRADLE_CHILDREN):
            self._children.append(tag)

    def add(self, key: Key, case: JUnitCase) -> None:
        if (recorded := case.recorded()) is not None:
            self._recorded.add(key, recorded)
        elif case.failed_in_teardown and key in self._failed_in_call:
            self._failed_in_call.remove(key)  # pytest's second entry for one attempt
        else:
            self.batch.add(key, case.result())
            if case.failed_in_call:
                self._failed_in_call.add(key)
            if case.is_xcode_retry:
                self._xcode_retries[key] += 1

    def settle(self, *, whole: bool) -> None:
        """Give each name a single result."""
        batch, findings = self.batch, self._findings
        findings.by_pytest |= self.is_pytest or self.has_plugin
        batch.may_be_rerun = self.is_go or self.is_pytest or self.has_plugin
        # In a cut file, the failure that would explain the bare entries before it may be lost.
        if self.is_pytest and whole and not self.has_plugin:
            retries.settle_pytest(batch, self._declared_tests)
        elif self.is_go:
            retries.settle_go(batch, findings)
        elif self._xcode_retries:
            retries.settle_xcode(batch, self._xcode_retries, findings)
        elif self._may_be_gradle and self._children == _GRADLE_CHILDREN:
            retries.settle_gradle(batch, self.name)
        batch.settle(one_test=findings.rerun_disabled)
        self._recorded.settle(one_test=findings.rerun_disabled)
        batch.tests.update(self._recorded.tests)
