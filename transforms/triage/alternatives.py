"""The acceptable answers that one `expected` cell lists."""

from collections.abc import Sequence


def alternatives_in(expected: str, listed: Sequence[str] | None = None) -> list[str]:
    """Those that the source `listed`, or else those that bars part.

    A slash may be a path, and the bars of several lines a table.
    """
    if stated := [answer for answer in listed or () if answer and answer.strip()]:
        return stated
    parts = [expected] if "\n" in expected.strip() else expected.split(" | ")
    return list(dict.fromkeys(part.strip() for part in parts if part.strip())) or [expected]
