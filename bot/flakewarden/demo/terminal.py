"""How the demo looks."""

import re

from rich.console import Console
from rich.markdown import Markdown
from rich.padding import Padding
from rich.panel import Panel
from rich.text import Text


class Terminal:
    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False)
        self._console.width = min(self._console.width, 110) if self._console.is_terminal else 110

    def chapter(self, title: str, text: str) -> None:
        self._console.print()
        self._console.rule(Text(title, "bold"), align="left", style="dim")
        self._console.print(text, end="\n\n")

    def line(self, text: str) -> None:
        line = Text(text)
        line.highlight_words(["RED"], "bold red")
        line.highlight_words(["green"], "green")
        self._console.print(line)

    def command(self, command: str, output: str) -> None:
        self._console.print(f"\n$ {command}", style="bold cyan")
        self._console.print(output, end="\n\n")

    def issue(self, heading: str, markdown: str) -> None:
        body = Markdown(re.sub(r"<!--.*?-->", "", markdown), hyperlinks=True, code_theme="ansi_dark")
        self._console.print(Panel(Padding(body, (0, 1)), title=Text(heading), title_align="left"))
