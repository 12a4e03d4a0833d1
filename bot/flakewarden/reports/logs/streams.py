"""One step's output, handed to the readers of the runners that show in it."""

import re
from collections import defaultdict
from functools import cache

from flakewarden.model.logs import LoggedRun
from flakewarden.runners.log import LogReader
from flakewarden.runners.registry import RUNNERS

_READERS = {runner.name: runner.log for runner in RUNNERS if runner.log}
_MAX_PREFIXES = 1000
_LOOK_BACK_CHARS = 500_000

_PREFIX = "|".join(
    (
        r"[a-z@.][\w@./-]{0,100}+(?: [\w-]{1,40}+)?(?::[\w-]{1,40}+){0,4}:(?= |$)",  # pnpm, turbo, lerna
        r"[a-z][\w.-]{0,100}+ {1,40}+\|",  # docker compose
        r"\[(?![A-Z]{4,7}\]|gw\d)[\w@./: -]{1,100}+\]:?",  # concurrently, yarn
        r"#\d{1,4}(?= \d{1,6}\.\d)",  # docker build, which then gives the time
    )
)
_AFTER_PREFIX = r"(?:(?<=\d) [\d.]{1,12}+)?+ ?+"
_PREFIXED_LINE = re.compile(rf"\n({_PREFIX}){_AFTER_PREFIX}(.*)", re.MULTILINE)


@cache
def _sign_of(*runners: str, before: str = "") -> re.Pattern[str]:
    signs = "|".join(sign for runner in runners for sign in _READERS[runner].signs) or "(?!)"
    return re.compile(rf"\n{before}(?:{signs})", re.MULTILINE)


class _Stream:
    """The lines behind one prefix, or all lines. A runner's reader costs nothing until its sign shows."""

    def __init__(self) -> None:
        self.line_count = 0
        self.recent = ""
        self._readers: list[LogReader] = []
        self._unseen = list(_READERS)

    def add(self, block: str) -> None:
        at = 0
        while sign := _sign_of(*self._unseen).search(block, at):
            at = sign.start()
            self._wake(next(name for name in self._unseen if _sign_of(name).match(block, at)))
        lines = block.split("\n")[1:] if self._readers else []
        for reader in self._readers:
            _feed(reader, lines, self.line_count)
        self.line_count += len(lines) or block.count("\n")
        self.recent = block if len(block) > _LOOK_BACK_CHARS // 2 else self.recent[-_LOOK_BACK_CHARS:] + block

    def _wake(self, runner: str) -> None:
        self._unseen.remove(runner)
        self._readers.append(_READERS[runner](runner))
        earlier = self.recent.split("\n")[1:]
        _feed(self._readers[-1], earlier, self.line_count - len(earlier))

    def close(self) -> list[tuple[range, LoggedRun]]:
        """Its runs in order, without those that a test of another runner printed."""
        found: list[tuple[range, LoggedRun]] = []
        for reader in self._readers:
            reader.close()
            spans = reader.spans if reader.encloses else [span[:0] for span in reader.spans]
            found.extend(zip(spans, reader.runs, strict=True))
        outermost: list[tuple[range, LoggedRun]] = []
        for span, run in sorted(found, key=lambda pair: (pair[0].start, -pair[0].stop)):
            if outermost:
                outer_span, outer = outermost[-1]
                if outer.runner != run.runner and span.stop < outer_span.stop:
                    continue
            outermost.append((span, run))
        return outermost


def _feed(reader: LogReader, lines: list[str], first_number: int) -> None:
    read = reader.read
    for number, line in enumerate(lines, first_number):
        reader.line_number = number
        read(line)


class StepOutput:
    """A prefix is believed once a runner's sign follows it. Its lines are then read apart from all others."""

    def __init__(self) -> None:
        self._whole = _Stream()
        self._prefixed: dict[str, _Stream] = {}
        self._first_lines: dict[str, int] = {}

    @property
    def recent(self) -> str:
        return self._whole.recent

    def add(self, block: str) -> None:
        new = self._new_prefixes(block)
        _share_out(self._whole.recent, new)
        self._prefixed |= new
        _share_out(block, self._prefixed)
        self._whole.add(block)

    def _new_prefixes(self, block: str) -> dict[str, _Stream]:
        new = {}
        for sign in _sign_of(*_READERS, before=f"({_PREFIX}){_AFTER_PREFIX}").finditer(block):
            if sign[1] not in self._first_lines and len(self._first_lines) < _MAX_PREFIXES:
                self._first_lines[sign[1]] = self._whole.line_count + block.count("\n", 0, sign.start())
                new[sign[1]] = _Stream()
        return new

    def close(self) -> list[LoggedRun]:
        unprefixed = self._whole.close()
        runs = [run for _, run in unprefixed]
        for prefix, stream in self._prefixed.items():
            if any(self._first_lines[prefix] in span for span, _ in unprefixed):
                continue  # a test printed it
            for _, run in stream.close():
                run.prefix = prefix
                runs.append(run)
        return runs


def _share_out(block: str, streams: dict[str, _Stream]) -> None:
    if not streams:
        return
    lines = defaultdict(list)
    for prefix, line in _PREFIXED_LINE.findall(block):
        lines[prefix].append(line)
    for prefix in lines.keys() & streams.keys():
        streams[prefix].add("\n" + "\n".join(lines[prefix]))
