"""The policy: every setting that shapes a decision, with its default."""

import re
from datetime import timedelta
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from flakewarden.model.identity import TestId
from flakewarden.model.patterns import Regex, TimedPattern, words
from flakewarden.model.platforms import PlatformRule, Platforms
from flakewarden_shared.matching import ANY_MODULE, Matching

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_LONGEST = timedelta(days=3650)
_REPORT_WORDS = words("(?:py|unit|go|c|vi)?tests?|[jxn]unit|results?|reports?|surefire|failsafe|trx|ctrf")


def _duration(value: object) -> timedelta:
    if isinstance(value, timedelta):
        return value
    parts = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhd])", str(value).strip())
    if not parts:
        raise ValueError('write a number and s, m, h or d, such as "14d"')
    return timedelta(seconds=float(parts[1]) * _SECONDS[parts[2]])


def repository_name(text: str) -> str:
    if not re.fullmatch(r"[\w-][\w.-]*/(?!\.\.?$)[\w.-]+", text, re.ASCII):
        raise ValueError(f'"{text}" is not a repository. Write owner/name, such as acme/widgets')
    return text


Duration = Annotated[timedelta, BeforeValidator(_duration), Field(le=_LONGEST)]
Count = Annotated[int, Field(ge=1, strict=True)]


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class GitHubPolicy(Table):
    write_interval: float = Field(1.0, ge=0, le=3600)


class StoragePolicy(Table):
    keep: Duration = timedelta(days=90)


class JobsPolicy(Table):
    trunk: tuple[str, ...] = ()  # none: the default branch
    artifacts: tuple[str, ...] = ()  # none: names with a word such as "test"
    logs: bool = True  # read a job with no report from its log
    rerun_disabled: Regex = TimedPattern("rerun[-_ ]disabled")
    shard: Regex = TimedPattern(
        r"(?i)\b(?:shard|split|chunk)[ _=:#-]{0,2}\d+(?:(?:/| of )\d+)?|(?<![\w./])\d+(?:/| of )\d+(?![\w./])"
    )

    def is_trunk(self, branch: str) -> bool:
        return any(fnmatchcase(branch, pattern) for pattern in self.trunk or ("main", "master"))

    def holds_reports(self, artifact: str) -> bool:
        if self.artifacts:
            return any(fnmatchcase(artifact.lower(), pattern.lower()) for pattern in self.artifacts)
        return _REPORT_WORDS.found_in(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", artifact))

    def is_rerun_disabled(self, job: str) -> bool:
        return bool(self.rerun_disabled.pattern) and self.rerun_disabled.in_any_case.found_in(job)


class TestsPolicy(Table):
    """For harnesses that read the list more widely than our plugin does."""

    name_suffix: Regex | None = None
    suite_prefix: bool = False
    main_module: bool = False

    @property
    def matching(self) -> Matching:
        return Matching(self.name_suffix, self.suite_prefix)

    def listed_as(self, test: TestId) -> TestId:
        bare = self.main_module and test.suite and "." not in test.suite
        return TestId(ANY_MODULE + test.suite, test.name, test.scope) if bare else test


class DisablePolicy(Table):
    action: Literal["auto", "skip", "mute"] = "auto"
    retries: Annotated[int, Field(ge=0, le=100, strict=True)] = 4
    min_flakes: Count = 3
    window: Annotated[Duration, Field(gt=timedelta(0))] = timedelta(days=14)
    within_runs: Count = 300
    require_red: bool = False
    group_at: Annotated[int, Field(ge=2, strict=True)] = 5
    max_issues_per_day: Annotated[int, Field(ge=0, strict=True)] = 20
    max_share: float = Field(0.05, ge=0, le=1)
    never: tuple[str, ...] = ()

    def protects(self, test: TestId) -> bool:
        spellings = (str(test), str(test.within("")), test.name, test.suite)
        # Brackets in a pattern are far likelier to be a test's parameters than a set of characters.
        patterns = [pattern.replace("[", "[[]").lower() for pattern in self.never]
        return any(fnmatchcase(text.lower(), pattern) for pattern in patterns for text in spellings)


class RecoverPolicy(Table):
    min_passes: Count = 150
    min_jobs: Count = 3
    probation: bool = True
    min_streak: Count = 30
    max_streak: Count = 10_000
    quiet: Duration = timedelta(days=3)


class RerunsPolicy(Table):
    enabled: bool = False  # it spends CI minutes
    per_day: Annotated[int, Field(ge=0, strict=True)] = 50


class IssuesPolicy(Table):
    labels: tuple[str, ...] = ("flaky-test",)
    group_labels: tuple[str, ...] = ()
    trusted_authors: tuple[str, ...] = ()
    mention_owners: bool = True
    unowned_labels: tuple[str, ...] = ()
    cc: dict[str, tuple[str, ...]] = {}  # by label
    remind_after: Duration = timedelta(days=30)  # zero: never


class PullRequestsPolicy(Table):
    comment: bool = True
    check: bool = False


class PublishPolicy(Table):
    branch: str | None = None


class Policy(Table):
    repositories: tuple[Annotated[str, AfterValidator(repository_name)], ...] = ()
    schedule: str = "*/10 * * * *"
    github: GitHubPolicy = GitHubPolicy()
    storage: StoragePolicy = StoragePolicy()

    # A repository's own file may set these.
    jobs: JobsPolicy = JobsPolicy()
    tests: TestsPolicy = TestsPolicy()
    platform_rules: tuple[PlatformRule, ...] = Field((), alias="platforms")
    disable: DisablePolicy = DisablePolicy()
    recover: RecoverPolicy = RecoverPolicy()
    reruns: RerunsPolicy = RerunsPolicy()
    issues: IssuesPolicy = IssuesPolicy()
    pull_requests: PullRequestsPolicy = PullRequestsPolicy()
    publish: PublishPolicy = PublishPolicy()

    @cached_property
    def platforms(self) -> Platforms:
        return Platforms(self.platform_rules)

    @property
    def reach(self) -> timedelta:
        """How far back runs are read."""
        return max(self.disable.window, timedelta(days=14))

    def with_default_branch(self, branch: str | None) -> "Policy":
        if self.jobs.trunk or not branch:
            return self
        return self.model_copy(update={"jobs": self.jobs.model_copy(update={"trunk": (branch,)})})
