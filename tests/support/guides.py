"""Follows a guide as its reader would, and holds what it shows against what the commands print.

A `console` block holds commands after `$ `, each with its output. A command that fails is followed by
`echo $?`. In output, a line `...` stands for any lines, and ` ...` at a line's end for the rest of it.
Dates, times, generated ids, the order of rows that begin with such an id, and the width of tables may differ.
A block marked `toml failtrail.toml` is added to the settings.
"""

import contextlib
import re
import shlex
import subprocess
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

from click.testing import CliRunner

from failtrail.cli.main import failtrail

DOCS = Path(__file__).parents[2] / "docs"
GUIDES = sorted((DOCS / "guides").glob("*.md"))
GAP = "..."

_BLOCK = re.compile(r"^```(console|toml failtrail\.toml)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_ID = re.compile(r"\b(?:case-[0-9a-f]{10}|[0-9a-f]{16}|[0-9a-f]{8}(?= --))\b")
_PATTERN = re.compile(r"\bP-\d{4}\b")
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_MOMENT = re.compile(
    rf"\d{{4}}-\d\d-\d\d(?:[ T]\d\d:\d\d[:\d+]*)?|\b\d\d? {_MONTH}(?: \d{{4}})?|\b\d{{6}}(?=_\d{{4}})"
)


@dataclass
class Reader:
    home: Path
    # Where the guide is wrong, as the command and what it printed.
    differences: list[str] = field(default_factory=list)
    # The ids that the guide shows, and those that stand for them in this workspace.
    _ids: dict[str, str] = field(default_factory=dict)
    # A reader types patterns' ids, so they must be right. Commands follow a pattern whose id has changed.
    _renumbered: dict[str, str] = field(default_factory=dict)
    _code: int = 0

    def follow(self, guide: str) -> str:
        """Gives the guide with every output up to date."""
        with contextlib.chdir(self.home):
            return _BLOCK.sub(self._block, guide)

    def _block(self, block: re.Match[str]) -> str:
        if block[1] != "console":
            with Path("failtrail.toml").open("a", encoding="utf-8") as settings:
                settings.write(f"\n{block[2]}")
            return block[0]
        steps = [step.splitlines() for step in re.split(r"^\$ ", block[2], flags=re.MULTILINE)[1:]]
        lines = []
        for (command, *shown), following in zip(steps, [*steps[1:], [""]], strict=True):
            command = _PATTERN.sub(lambda found: self._renumbered.get(found[0], found[0]), command)
            printed = self._run(_ID.sub(lambda found: self._ids.get(found[0], found[0]), command))
            assert self._code == 0 or following[0] == "echo $?", "\n".join([f"$ {command}", *printed])
            self._note_renumbering(shown, printed)
            if (renewed := self._renewed(shown, printed)) != shown:
                self.differences.append("\n".join([f"$ {command}", *renewed]))
            lines += [f"$ {command}", *renewed]
        return "\n".join(["```console", *lines, "```"])

    def _run(self, command: str) -> list[str]:
        program, *words = shlex.split(command)
        if command == "echo $?":
            output, self._code = str(self._code), 0
        elif program == "cd":
            contextlib.chdir(words[0]).__enter__()
            output = ""
        elif program == "failtrail":
            result = CliRunner().invoke(failtrail, words, catch_exceptions=False, prog_name=program)
            output, self._code = result.output, result.exit_code
        else:
            done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
            output, self._code = done.stdout + done.stderr, done.returncode
        output = output.replace(str(self.home.resolve()), "~").replace("\ufeff", "")
        return [line.rstrip() for line in output.strip("\n").splitlines()]

    def _note_renumbering(self, shown: list[str], printed: list[str]) -> None:
        named = [line for line in printed if _PATTERN.match(line)]
        for line in filter(_PATTERN.match, shown if named else ()):
            self._renumbered.setdefault(
                line[:6], named[_place([line[6:]], [one[6:] for one in named], 0)][:6]
            )

    def _renewed(self, shown: list[str], printed: list[str]) -> list[str]:
        """The same stretches of the output as were shown. If they all still hold, they stay as they are."""
        stretches: list[list[str]] = [[]]
        for line in shown:
            stretches.append([]) if line == GAP else stretches[-1].append(line)
        kept, renewed, start = [], [], 0
        for number, stretch in enumerate(stretches):
            is_first, is_last = number == 0, number == len(stretches) - 1
            if not is_first:
                start = (
                    max(start, len(printed) - len(stretch)) if is_last else _place(stretch, printed, start)
                )
            end = len(printed) if is_last else start + len(stretch)
            kept += [GAP] * (not is_first)
            renewed += [GAP] * (not is_first)
            for offset, line in enumerate(printed[start:end]):
                own = stretch[offset : offset + 1]
                like = next((one for one in own + stretch if _holds(one, line)), "".join(own))
                self._ids |= dict(zip(_ID.findall(like), _ID.findall(line), strict=False))
                renewed.append(self._as_shown(line, like))
                kept.append(like if _holds(like, line) else renewed[-1])
            start = end
        moved = [line for line, own in zip(kept, shown, strict=False) if line != own]
        return shown if sorted(kept) == sorted(shown) and all(map(_ID.match, moved)) else renewed

    def _as_shown(self, line: str, like: str) -> str:
        shown_as = {own: shown for shown, own in self._ids.items()}
        line = _ID.sub(lambda found: shown_as.get(found[0], found[0]), line)
        if like.endswith(f" {GAP}") and _holds(like, line):
            return like
        is_cut = like.endswith(f" {GAP}") and len(line) > len(like)
        return f"{line[: len(like)].rpartition(' ')[0].rstrip()} {GAP}" if is_cut else line


def _bare(line: str) -> str:
    return " ".join(re.sub("─+", "─", _MOMENT.sub("WHEN", _ID.sub("ID", line))).split())


def _holds(shown: str, printed: str) -> bool:
    if shown.endswith(f" {GAP}"):
        return _bare(printed).startswith(_bare(shown.removesuffix(GAP)))
    return _bare(shown) == _bare(printed)


def _place(stretch: list[str], printed: list[str], earliest: int) -> int:
    """Where in the output this stretch fits best."""

    def fit(start: int) -> float:
        return sum(
            1 if _holds(shown, line) else SequenceMatcher(None, _bare(shown), _bare(line)).ratio() * 0.9
            for shown, line in zip(stretch, printed[start:], strict=False)
        )

    return max(range(earliest, len(printed)), key=fit, default=earliest)
