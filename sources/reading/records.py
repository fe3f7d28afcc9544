"""JSON: whole, a line at a time, or an item of a long list at a time."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson
from pydantic_core import from_json

from failtrail.model.errors import UnreadableFile
from failtrail.model.settings.files import FileSettings
from failtrail.sources.reading.limits import MB, check_damage, past_limit, too_deep
from failtrail.sources.reading.literals import literal

Row = dict[str, Any]

# What reading a record raises when one of its fields is not of the documented type.
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)
# Exports that cut text to a length leave half an emoji behind.
_ESCAPES = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_SEPARATORS = re.compile(r"[\s,:]*")


class Record(NamedTuple):
    """A JSON object and its line or place. A damaged one has an empty `value` and a REFUSED row."""

    line: int
    value: dict[str, Any]
    refusal: dict[str, Any] | None = None


def parse_json(text: str | bytes) -> Any:
    """Raises ValueError, whose message gives the place and quotes nothing. NaN is allowed."""
    try:
        return from_json(text, cache_strings="keys")
    except ValueError as error:
        if "escape" not in str(error) and "surrogate" not in str(error):
            raise
    mended = _ESCAPES.sub(lambda m: m[1] or rb"\ufffd", text.encode() if isinstance(text, str) else text)
    return from_json(mended, cache_strings="keys")


def in_succession(text: str) -> list[Any] | None:
    """Objects that a program appended one after another, perhaps with commas; None if the text is not that."""
    decoder, at, found = json.JSONDecoder(), 0, []
    while (gap := _SEPARATORS.match(text, at)) and gap.end() < len(text):
        try:
            _, at = decoder.raw_decode(text, gap.end())
            found.append(parse_json(text[gap.end() : at]))
        except (ValueError, RecursionError):
            return None
    return found if all(isinstance(one, dict) for one in found) else None


def embedded(value: Any, strings_too: bool = False) -> Any:
    """The list or object that a string holds as JSON; any other value as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"{') if strings_too else ("{", "[")):
        try:
            return parse_json(value)
        except ValueError:
            pass
    return value


def structured(cell: Any) -> Any:
    """As `embedded`, but the cell may also show its list or object as Python does, which is how pandas saves one."""
    value = embedded(cell)
    if not isinstance(value, str) or not value.startswith(("{'", "['", '["', "[{", '{"', "[(", "[[")):
        return value
    return value if (found := literal(value)) is None else found


def as_text(value: Any) -> str | None:
    """A JSON value for a text column: strings as they are, the rest as JSON."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return None if value != value else repr(value)
    try:
        return orjson.dumps(value).decode()
    except TypeError:  # an integer past 64 bits
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def dig(value: Any, *path: str | int) -> Any:
    """The value at a path of keys and positions; None where the path ends early."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and -len(value) <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def invalid_json(error: ValueError) -> UnreadableFile:
    if "recursion limit" in str(error):
        return too_deep()
    if str(error).startswith("EOF"):
        return UnreadableFile(f"Its JSON is cut short ({error}). If it is still being copied, load it later.")
    return UnreadableFile(f"It is not valid JSON: {error}. Correct it there, or export it again.")


def record(line: int, value: Any) -> Record:
    if isinstance(value, dict):
        return Record(line, value)
    return Record(line, {}, {"line": line, "reason": "not a JSON object", "content": as_text(value)})


def _parse_line(text: bytes) -> Any:
    """A script may have printed its record in place of writing JSON."""
    printed = literal(text.decode(errors="replace")) if text.startswith(b"{'") else None
    return parse_json(as_text(printed) or text)


def line_records(blocks: Iterator[bytes], files: FileSettings) -> Iterator[Record]:
    line = damaged = 0
    longest = files.max_cell_mb * MB
    for block in blocks:
        for text in block.split(b"\n")[:-1]:
            line += 1
            if len(text) > longest:
                raise past_limit(f"Line {line} is {len(text) // MB} MB long", "max_cell_mb", files)
            if not text or text.isspace():
                continue
            try:
                found = record(line, _parse_line(text))
            except ValueError as error:
                reason = f"not valid JSON: {str(error).replace('line 1 ', '')}"
                found = Record(
                    line, {}, {"line": line, "reason": reason, "content": text.decode(errors="replace")}
                )
            if found.refusal:
                check_damage(damaged := damaged + 1)
            yield found


class LongList:
    """Walks JSON that is too large to hold, parsing one item of one of its lists at a time."""

    def __init__(self, chunks: Iterator[bytes], files: FileSettings) -> None:
        self._chunks = codecs.iterdecode(chunks, "utf-8")
        self._files = files
        self._text = ""
        self._at = 0
        self._decoder = json.JSONDecoder()

    def records(self, path: tuple[str, ...]) -> Iterator[Record]:
        for key in path:
            self._step_in()
            while self._value() != key:
                self._value()
        self._step_in()
        place = 0
        while self._peek() != "]":
            place += 1
            yield record(place, self._value())

    def _step_in(self) -> None:
        self._peek()
        self._at += 1

    def _peek(self) -> str:
        while (gap := _SEPARATORS.match(self._text, self._at)) and gap.end() == len(self._text):
            self._at = gap.end()
            self._read_on()
        self._at = gap.end() if gap else self._at
        return self._text[self._at]

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                start, (_, self._at) = self._at, self._decoder.raw_decode(self._text, self._at)
                return parse_json(self._text[start : self._at])
            except json.JSONDecodeError:
                self._read_on()
            except (RecursionError, ValueError):
                raise too_deep() from None

    def _read_on(self) -> None:
        if len(self._text) - self._at > self._files.max_cell_mb * MB:
            raise past_limit(
                "One of its records is broken or has no end in sight", "max_cell_mb", self._files
            )
        more = next(self._chunks, None)
        if more is None:
            raise UnreadableFile(
                "Its JSON is broken or cut short. If it is still being copied, load it later."
            )
        self._text, self._at = self._text[self._at :] + more, 0
