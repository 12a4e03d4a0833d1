"""What a row of the benchmark gives."""

from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: str
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        return f"| {self.name} | {self.value} | {self.target}{'' if self.met or not self.target else ': **missed**'} |"
