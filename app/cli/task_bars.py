"""Keeps a bar of tasks for each awaited application below the messages, on a terminal only."""

import sys
from typing import TYPE_CHECKING

from stoker.app.cli.printing import printable, say

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


class TaskBars:
    """Rich is slow to load, so it is imported for the first bar."""

    def __init__(self) -> None:
        self._bars: Progress | None = None
        self._ids: dict[str, TaskID] = {}

    def tell(self, line: str) -> None:
        if self._bars:
            self._bars.console.out(printable(line), highlight=False)
        else:
            say(line, err=True)

    def show(self, name: str, done: int, total: int, words: str) -> None:
        if not sys.stderr.isatty():
            return
        bars = self._bars = self._bars or _started()
        if name not in self._ids:
            self._ids[name] = bars.add_task(name, words="")
        bars.update(self._ids[name], completed=done, total=max(total, 1), words=words, refresh=True)

    def hide(self, name: str) -> None:
        if self._bars and name in self._ids:
            self._bars.remove_task(self._ids.pop(name))
            self._bars.refresh()
        if self._bars and not self._ids:
            self._bars.stop()
            self._bars = None


def _started() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    # A full bar is not a finished run, since more Spark jobs may follow. So it keeps its colour.
    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(20, complete_style="blue", finished_style="blue"),
        TextColumn("{task.fields[words]}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bars.start()
    return bars
