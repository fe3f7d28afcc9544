"""Making other people's text fit to show."""

from __future__ import annotations

import re

# Controls, the marks that reverse reading order, and what XML cannot hold. Tab and newline stay.
UNPRINTABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f" + "\u202a-\u202e\u2066-\u2069\ufffe\uffff]"
_UNPRINTABLE = re.compile(UNPRINTABLE)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def width_of(text: str) -> int:
    """Columns that a text takes: two for a Chinese character."""
    return len(text) if text.isascii() else sum(2 if letter >= "\u2e80" else 1 for letter in text)


def excerpt(text: str | None, width: int) -> str:
    """The start of a text on one line, cut between words where it has any."""
    line = one_line(text or "")
    if width_of(line[: width + 1]) <= width:
        return line
    cut = line[:width]
    while (excess := width_of(cut) - width) > 0:
        cut = cut[: -((excess + 1) // 2)]
    whole_words = cut.rpartition(" ")[0]
    return (whole_words if len(whole_words) > len(cut) * 0.7 else cut).rstrip(" ,;:") + "…"


def percent(share: float | None, beside: float | None = None) -> str:
    """A share in words, with the decimals that keep it from looking equal to 0, 100% or `beside`."""
    if share is None:
        return "-"
    others = [other for other in (0.0, 1.0, beside) if other is not None and abs(other - share) > 1e-11]
    digits = next((d for d in range(1, 9) if all(f"{share:.{d}%}" != f"{o:.{d}%}" for o in others)), 9)
    return f"{share * 100:.{digits}f}".rstrip("0").rstrip(".") + "%"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
