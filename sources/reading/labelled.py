"""Plain text whose parts stand behind labels, such as `User:` and `Bot:`, read as a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from failtrail.sources.reading.records import Record

# The columns that such a table has besides its labels.
LOGGED_AT, SECTION = "logged_at", "section"
ANY_LABEL = r"[^\W\d][\w ]{0,19}?"

_STAMP = re.compile(
    r"(?i)\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T,]+\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AP]M\b|Z|[-+]\d\d:\d\d)?"
)
# What a logger writes before a label: marks, a time and a level.
_LEAD = r"(?:[^\w\n]|\d|(?<=\d)[TZ]|\b(?:[AP]M|INFO|DEBUG|WARNING|root)\b){0,60}?"
_RULE = re.compile(r"[-=_*#~─━ ]*")
_HEADING = re.compile(r"(?i)[-=#*\[]+.*(session|conversation|chat|sesi[oó]n|sessão|会话|对话).*[-=#*\]]")


def label_pattern(label: str, flags: re.RegexFlag = re.NOFLAG) -> re.Pattern[str]:
    """`User:` at the start of a line or sentence or after a bar, `[User]` on a new line, or `<user>` anywhere."""
    ending = r"(?:[\]*]* ?(?:[(\[]\d[^)\]\n]{0,30}[)\]])?\** ?[:：](?!//)\**|\] )"
    return re.compile(rf"(?m)(?:^{_LEAD}|(?<=[.?!。？！]) ?| \| )({label}){ending}|<({label})>", flags)


def any_of(labels: Iterable[str]) -> str:
    return "|".join(map(re.escape, labels))


@dataclass
class _Gap:
    """What stands between one part and the next label."""

    time: str | None = None
    has_heading: bool = False


def labelled_records(text: str, labels: Sequence[str]) -> Iterator[Record]:
    """A record goes on for as long as its labels come in their order. A heading begins a new section."""
    found = list(label_pattern(any_of(labels)).finditer(text))
    if not found:
        return
    _, gap = _parted("\n" + text[: found[0].start()])
    record, section, time = None, 1, None
    line, counted, last_rank = 1, 0, len(labels)
    for label, end in zip(found, [*(one.start() for one in found[1:]), len(text)], strict=True):
        name = label[1] or label[2]
        stamp = _STAMP.search(label[0])
        time = stamp[0] if stamp else gap.time or time
        if record is None or gap.has_heading or labels.index(name) <= last_rank:
            yield from [record] if record else []
            line, counted = line + text.count("\n", counted, label.start()), label.start()
            section += gap.has_heading
            record = Record(line, {LOGGED_AT: time, SECTION: section})
        record.value[name], gap = _parted(text[label.end() : end])
        last_rank = labels.index(name)
    yield from [record] if record else []


def _parted(part: str) -> tuple[str, _Gap]:
    """Its words, without the rules, times and headings that lead up to the next label."""
    lines, gap = part.split("\n"), _Gap()
    while len(lines) > 1:
        last = lines[-1].strip()
        stamp = _STAMP.search(last)
        is_heading = bool(_HEADING.fullmatch(last))
        if not (is_heading or _RULE.fullmatch(_STAMP.sub("", last).strip("[]():"))):
            break
        gap = _Gap(gap.time or (stamp[0] if stamp else None), gap.has_heading or is_heading)
        lines.pop()
    return "\n".join(lines).strip(), gap
