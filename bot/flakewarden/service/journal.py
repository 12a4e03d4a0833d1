"""Says what each task did: in the log, and in counters for /metrics."""

import logging
from collections.abc import Iterator
from logging import ERROR, INFO, WARNING

from prometheus_client import CollectorRegistry, Counter, Gauge, disable_created_metrics

from flakewarden.model.wording import counted
from flakewarden.quarantine.writer import Fate
from flakewarden.reruns.stage import Considered, RerunFate
from flakewarden.rules.verdicts import Kind
from flakewarden.service.task import Task
from flakewarden.sync import Synced
from flakewarden.views import actions, reruns, summary

log = logging.getLogger(__name__)

_Line = tuple[int, str]


class Journal:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = registry = CollectorRegistry()
        self._tasks = Counter(
            "flakewarden_tasks", "Tasks done by this process.", ["kind", "outcome"], registry=registry
        )
        self._results = Counter(
            "flakewarden_results", "Test results read by this process.", ["repository"], registry=registry
        )
        self._reruns = Counter(
            "flakewarden_reruns",
            "Re-runs asked for by this process.",
            ["repository", "outcome"],
            registry=registry,
        )
        self._webhooks = Counter(
            "flakewarden_webhooks", "Webhooks received by this process.", ["outcome"], registry=registry
        )
        self._rate_limit = Gauge(
            "flakewarden_rate_limit_remaining",
            "Requests left this hour, as GitHub last told this process.",
            ["repository"],
            registry=registry,
        )
        self._said: dict[str, list[_Line]] = {}  # what stood at each repository's last reconcile

    def count_webhook(self, outcome: str) -> None:
        self._webhooks.labels(outcome).inc()

    def note_rate_limit(self, repository: str, remaining: int | None) -> None:
        if remaining is not None:
            self._rate_limit.labels(repository).set(remaining)

    def record(self, task: Task, synced: Synced) -> None:
        self._tasks.labels(task.kind, "failed" if synced.exit_status else "done").inc()
        if synced.pulled:
            self._results.labels(synced.repository).inc(synced.pulled.results)
        for request in _requests(synced):
            self._reruns.labels(synced.repository, request.fate).inc()
        standing = list(_standing(synced))
        if synced.reconciled:
            said, self._said[synced.repository] = self._said.get(synced.repository, []), standing
            standing = [line for line in standing if line not in said]
        for level, text in [*_news(synced), *standing]:
            log.log(level, "%s", text, extra={"repository": synced.repository, "task": task.kind})


def _requests(synced: Synced) -> list[Considered]:
    """The re-runs that GitHub was asked for."""
    considered = synced.reran.asked + synced.reran.left
    return [rerun for rerun in considered if rerun.fate not in (RerunFate.PLANNED, RerunFate.DECLINED)]


def _news(synced: Synced) -> Iterator[_Line]:
    if (pulled := synced.pulled) and pulled.runs:
        yield INFO, f"Read {counted(pulled.runs, 'run')}, with {counted(pulled.results, 'result')}."
    for applied in synced.applied:
        if applied.fate is not Fate.PLANNED and applied.action.kind is not Kind.UPDATE:
            yield INFO, actions.as_text(applied)
    for told in synced.advised.told:
        subject = f"#{told.pull_request}" if told.pull_request else "the merge queue"
        yield INFO, f"Told {subject}: {told.verdict}"
    for request in _requests(synced):
        yield INFO, reruns.as_text(request)
    if synced.published:
        yield INFO, "Published the list."
    for failure in dict.fromkeys(summary.failures(synced)):
        yield ERROR, failure


def _standing(synced: Synced) -> Iterator[_Line]:
    """What may stay true from one reconcile to the next, and is worth saying once."""
    for warning in summary.warnings(synced):
        yield WARNING, warning
    for rerun in synced.reran.asked:
        if rerun.fate is RerunFate.PLANNED:
            yield INFO, reruns.as_text(rerun)
    for applied in synced.applied:
        if applied.fate is Fate.PLANNED:
            yield INFO, actions.as_text(applied)
