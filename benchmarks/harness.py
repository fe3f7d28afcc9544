"""Runs failtrail as a whole process, and measures it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

DATA_VARIABLE = "FAILTRAIL_PUBLIC_DATA"
# The folder of public data sets and sample exports, laid out as docs/benchmarks.md says.
SHARED = Path(os.environ.get(DATA_VARIABLE) or Path(__file__).parents[2] / "shared").resolve()


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    stdout: str
    code: int

    def json(self) -> Any:
        return json.loads(self.stdout)


def measure(command: Sequence[object], codes: Sequence[int] = (0,)) -> Measured:
    """Wall time, CPU time and peak resident memory, children included."""
    with tempfile.TemporaryFile() as output:
        start, before, peak = time.perf_counter(), psutil.Process().cpu_times(), 0
        process = psutil.Popen([str(word) for word in command], stdout=output)
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired):
                code = process.wait(0.02 if time.perf_counter() - start < 2 else 0.2)
                break
        seconds, after = time.perf_counter() - start, psutil.Process().cpu_times()
        if code not in codes:
            raise subprocess.CalledProcessError(code, process.args)
        output.seek(0)
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Measured(seconds, cpu, peak / 2**20, output.read().decode(), code)


def failtrail(workspace: Path, *words: object, codes: Sequence[int] = (0,)) -> Measured:
    return measure([sys.executable, "-m", "failtrail.cli", "-w", workspace, *words], codes)


def sql(workspace: Path, query: str) -> Any:
    return failtrail(workspace, "sql", query, "--json").json()


@contextmanager
def scratch_workspace() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        failtrail(Path(folder), "init")
        yield Path(folder)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, a row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
