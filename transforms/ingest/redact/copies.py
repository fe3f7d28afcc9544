"""Takes values that were removed from records out of the titles, cases and reports that quoted them."""

import html
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Mapping

import polars as pl

from failtrail.transforms.ingest.redact import MARK
from failtrail.transforms.ingest.redact.values import each, where
from failtrail.transforms.ingest.redact.words import LETTER, WORD
from failtrail.transforms.language import people

Clean = Callable[[pl.Series], pl.Series]

# A Chinese character counts as a word. A mark is taken whole, so that nothing matches inside it.
_WORDS = re.compile(rf"{MARK}|[{LETTER}0-9]+|[^\W_]")
_SHORTEST_NUMBER = 5
_MARKUP = re.compile(r"(<(?:style|script)\b.*?</(?:style|script)>|<[^>]*>)", re.DOTALL)


class Quotations:
    """A quotation may differ from its record in case, spacing and punctuation, and may hold only a part."""

    def __init__(self, removed: Mapping[str, str], is_ordinary: Callable[[str], bool]) -> None:
        self._by_first_word: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        self._only_with_capital: dict[str, str] = {}
        for value, mark in removed.items():
            label = mark[1:].partition("_")[0] if re.fullmatch(MARK, mark) else None
            is_wordy = label == "NAME" or (label == "ADDRESS" and not re.search("[0-9]", value))
            for phrase in (value, *(re.findall(WORD, value) if is_wordy else ())):
                words = tuple(_WORDS.findall(phrase.casefold()))
                if len(words) > 1 or (words and self._is_telling(words[0], is_ordinary)):
                    self._by_first_word[words[0]].setdefault(words, mark)
                elif label == "NAME" and phrase.lower() in people.ALSO_NAMES:
                    self._only_with_capital[phrase.capitalize()] = mark

    @staticmethod
    def _is_telling(word: str, is_ordinary: Callable[[str], bool]) -> bool:
        return len(word) >= _SHORTEST_NUMBER if word.isdigit() else len(word) > 2 and not is_ordinary(word)

    def removed_from(self, texts: pl.Series) -> pl.Series:
        return (
            where(texts, texts.is_not_null(), each(self._without))
            if self._by_first_word or self._only_with_capital
            else texts
        )

    def _without(self, text: str) -> str:
        found = list(_WORDS.finditer(text))
        words = tuple(word[0].casefold() for word in found)
        pieces, reached = [], 0
        for at, word in enumerate(found):
            phrases = self._by_first_word.get(words[at], {})
            phrase = max((one for one in phrases if words[at : at + len(one)] == one), key=len, default=None)
            mark = phrases[phrase] if phrase else self._only_with_capital.get(word[0])
            if mark and word.start() >= reached:
                pieces += [text[reached : word.start()], mark]
                reached = found[at + len(phrase or "1") - 1].end()
        return "".join([*pieces, text[reached:]])


def cleaned_file(content: bytes, suffix: str, clean: Clean) -> bytes:
    """The same bytes if there is nothing to remove. Only words change, never a document's structure."""
    if suffix in (".docx", ".xlsx"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        worded = (
            name for name in parts if re.search(r"(?:document|sharedStrings|header\d*|footer\d*)\.xml$", name)
        )
        cleaned = parts | {name: cleaned_file(parts[name], ".xml", clean) for name in worded}
        if cleaned == parts:
            return content
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, part in cleaned.items():
                archive.writestr(name, part)
        return packed.getvalue()
    text = content.decode(errors="replace")
    if suffix in (".html", ".xml"):
        pieces = _MARKUP.split(text)
        words = pl.Series([html.unescape(piece) for piece in pieces[::2]])
        pieces[::2] = [
            piece if after == before else html.escape(after, quote=False)
            for piece, before, after in zip(pieces[::2], words, clean(words), strict=True)
        ]
        cleaned_text = "".join(pieces)
    else:
        cleaned_text = "\n".join(clean(pl.Series(text.split("\n"))))
    return content if cleaned_text == text else cleaned_text.encode()
