"""What a row of the benchmark gives."""

from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: str
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        missed = ": **missed**" if self.target and not self.met else ""
        return f"| {self.name} | {self.value} | {self.target}{missed} |"
