"""Redacts whole records: what one text gives away is removed from all the others of its record."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import PurePosixPath

import polars as pl

from failtrail.model.regression import TYPED
from failtrail.model.schema import TEXT, Column
from failtrail.model.settings.operation import PrivacySettings
from failtrail.transforms.ingest.redact import MARK, chinese_names, decoding, fields
from failtrail.transforms.ingest.redact.cells import IS_PROSE, Cells
from failtrail.transforms.ingest.redact.mentions import Found
from failtrail.transforms.ingest.redact.names import NameFinder
from failtrail.transforms.ingest.redact.values import Marker, each, where, where_matching
from failtrail.transforms.ingest.redact.words import LETTER, WORD
from failtrail.transforms.language import people

# Finds (start, end, label) of further personal values in a text.
Finder = Callable[[str], list[tuple[int, int, str]]]
# For one record, each spelling to remove, and its mark.
Known = dict[str, str]

_TEXT = Column("text", TEXT, "Any text.", personal=True)
_CASE_COLUMNS = ["case_id", "input", "expected", "assertion", "item"]
_STRING_OR_MARK = re.compile(rf'"(?:\\.|[^"\\])*"|({MARK})')
_JSON_OPENING = r'^\s*(?:\{\s*"|\[\s*[{"0-9])'
_NOT_A_NAME = frozenset(
    "the and user admin system support customer service team help desk test agent bot guest".split()
)
_PUBLIC = people.WELL_KNOWN | people.PRODUCTS
_LONGEST_ANSWER = 80
# A name is a subject, and stays, when so many users ask about it, in so many wordings.
_MANY_USERS, _SHARE_OF_USERS, _MANY_WORDINGS = 10, 0.01, 5


class Redactor:
    """One serves one batch: it remembers the names of a conversation for the signals that point into it."""

    def __init__(
        self,
        secret: str,
        privacy: PrivacySettings,
        names: NameFinder | None = None,
        finder: Finder | None = None,
    ) -> None:
        self.marker = Marker(secret, privacy)
        self.names = names
        self.finder = finder
        self._by_conversation: dict[str, Known] = {}
        self._spellings = cache(self._spell)

    def close(self) -> None:
        if self.names:
            self.names.close()

    def text(self, text: str) -> str:
        return str(self.texts(pl.Series([text]))[0])

    def texts(self, texts: pl.Series) -> pl.Series:
        return self.frame(texts.to_frame(_TEXT.name), [_TEXT]).to_series().rename(texts.name)

    def remark(self, text: str) -> str:
        return str(self.remarks(pl.Series([text]))[0])

    def remarks(self, texts: pl.Series) -> pl.Series:
        """For a program's wording, which may quote a record: its capitals are products' and formats'."""
        return self.evals(texts.to_frame(_TEXT.name), [_TEXT]).to_series().rename(texts.name)

    def decisions(self, rows: pl.DataFrame) -> pl.DataFrame:
        is_typed = rows["field"].is_in(TYPED)
        return rows.with_columns(
            self.texts(rows["reason"]), where(self.remarks(rows["value"]), is_typed, self.texts)
        )

    def file_names(self, paths: Iterable[str]) -> dict[str, str]:
        """What to show in place of each file's name that holds something personal."""
        parts = pl.Series([PurePosixPath(path).stem for path in paths], dtype=pl.String).unique()
        words = (
            self.marker.replace(parts).str.replace_all(rf"({MARK})|[\W_]", "$1 ").str.replace_all(" +", " ")
        )
        shown = self.texts(words).str.strip_chars()
        return {part: name for part, name in zip(parts, shown, strict=True) if re.search(MARK, name)}

    def evals(self, frame: pl.DataFrame, columns: Sequence[Column]) -> pl.DataFrame:
        """Eval cases are often about people, so a name goes only if it is introduced as someone's own."""
        return self._redacted(frame, columns, introduced_only=True)

    def frame(self, frame: pl.DataFrame, columns: Sequence[Column]) -> pl.DataFrame:
        return self._redacted(frame, columns, introduced_only=False)

    def _redacted(
        self, frame: pl.DataFrame, columns: Sequence[Column], introduced_only: bool
    ) -> pl.DataFrame:
        cells = Cells(frame, columns)
        given = cells.table["text"]
        plain = where_matching(given, [decoding.HINT], each(decoding.decoded))
        table = _with_questions(cells.table.with_columns(text=plain))
        table = table.with_columns(
            text=self.marker.replace(table["text"]),
            is_prose=IS_PROSE,
        )
        known = self._known(frame, table, introduced_only)
        texts = self._without_known(table, known)
        if table["cue"].null_count() < table.height:
            texts = pl.select(pl.lit(texts).str.strip_prefix(table["cue"].fill_null(""))).to_series()
        is_changed = (texts != plain).fill_null(False)
        if not is_changed.any():
            return frame
        is_json = pl.select(pl.when(is_changed).then(given).str.contains(_JSON_OPENING)).to_series()
        return cells.rebuilt(where(texts, is_json, each(_with_quoted_marks)).zip_with(is_changed, given))

    def _known(self, frame: pl.DataFrame, table: pl.DataFrame, introduced_only: bool) -> dict[int, Known]:
        """By row, what its source's fields and its texts say of the people in it."""
        known: dict[int, Known] = defaultdict(dict)
        learnt = [*self._names_in(frame, table.filter("is_prose"), introduced_only), *self._values_in(table)]
        stated = frame.select(pl.col("^names$"), pl.col("^user_id$")).with_row_index("row")
        if "names" in frame.columns:
            for row, name in stated.select("row", "names").explode("names").drop_nulls().rows():
                known[row] |= self._spellings(decoding.decoded(name).strip())
        if "user_id" in frame.columns:
            for row, login in _logins_in(stated, table):
                known[row][login] = self.marker.mark("USER", login, login)
        # The longest first, so that a first name gets the mark of the whole.
        for row, column, spellings in sorted(learnt, key=lambda one: -max(map(len, one[2]), default=0)):
            if introduced_only and column not in _CASE_COLUMNS:
                spellings = _unless_in_case(spellings, frame.row(row, named=True))
            known[row] = spellings | known[row]
        self._share(frame, known)
        return known

    def _share(self, frame: pl.DataFrame, known: dict[int, Known]) -> None:
        key = "conversation_id" if "conversation_id" in frame.columns else "source_id"
        if key not in frame.columns:
            return
        ids = frame[key]
        for row, spellings in known.items():
            if (conversation := ids[row]) is not None:
                self._by_conversation[conversation] = spellings | self._by_conversation.get(conversation, {})
        for row in ids.is_in(list(self._by_conversation)).arg_true():
            known[row] = self._by_conversation[ids[row]]

    def _values_in(self, table: pl.DataFrame) -> Iterator[tuple[int, str, Known]]:
        if not self.marker.spreading:
            return
        marked = table.filter(pl.col("text").str.contains(MARK))
        marks = marked.select("row", "column", pl.col("text").str.extract_all(MARK)).explode("text")
        for row, column, mark in marks.unique(maintain_order=True).rows():
            for value in self.marker.spreading.get(mark, ()):
                if mark.startswith("[NAME_"):
                    yield row, column, self._spellings(value)
                elif len(value) > 3:
                    yield row, column, {value: mark, value.lower(): mark}

    def _names_in(
        self, frame: pl.DataFrame, prose: pl.DataFrame, introduced_only: bool
    ) -> Iterator[tuple[int, str, Known]]:
        found = self._found(prose["text"].drop_nulls().unique(maintain_order=True), introduced_only)
        holding = prose.filter(pl.col("text").is_in(list(found))).select("row", "column", "text").rows()
        subjects = _subjects(frame, [(row, text, one) for row, _, text in holding for one in found[text]])
        agents = {
            name.casefold() for name in frame.get_column("agent", default=pl.Series()).drop_nulls().unique()
        }
        for row, column, text in holding:
            for one in found[text]:
                name = one.value.casefold()
                if one.label != "NAME":
                    if name not in self.marker.allowed:
                        yield row, column, {one.value: self.marker.mark(one.label, name, one.value)}
                elif (
                    name not in agents
                    and name not in people.PRODUCTS
                    and (one.is_introduced or (name not in subjects and name not in _PUBLIC))
                ):
                    yield row, column, self._spellings(one.value)

    def _found(self, texts: pl.Series, introduced_only: bool) -> dict[str, list[Found]]:
        found: dict[str, list[Found]] = defaultdict(list)
        if self.names and not texts.is_empty():
            found |= self.names.find(texts, introduced_only=introduced_only)
            for text in texts.filter(texts.str.contains(chinese_names.HINT)):
                found[text] += chinese_names.chinese_names(text, introduced_only=introduced_only)
        if self.finder:
            for text in texts:
                spans = [(label, text[start:end]) for start, end, label in self.finder(text)]
                found[text] += [
                    Found(label, value) for label, value in spans if not re.search(r"[\[\]_]", value)
                ]
        return {text: some for text, some in found.items() if some}

    def _spell(self, name: str) -> Known:
        """The whole name and each part. An ordinary word counts only with its capital: "Will", not "will"."""
        if name.casefold() in self.marker.allowed:
            return {}
        parts = [
            part
            for part in re.findall(WORD, name)
            if len(part) > 2 and part not in people.PARTICLES and "@" not in name
        ]
        forms = [name, *([name.lower(), name.upper(), name.title()] if len(parts) > 1 else [])]
        for part in parts:
            is_word = not self.names or self.names.words.is_ordinary(part)
            forms += [part.capitalize(), part.upper(), *([] if is_word else [part, part.lower()])]
        if len(parts) == 1 and name.islower() and name in people.ALSO_NAMES:
            forms = [name, name.capitalize()]
        if re.fullmatch("[一-鿿]{3}", name) and not re.search(people.CHINESE_TITLES, name):
            forms.append(name[1:])
        mark = self.marker.mark("NAME", name.casefold(), name)
        kept = _NOT_A_NAME | self.marker.allowed
        return {form: mark for form in forms if len(form) > 1 and form.casefold() not in kept}

    def _without_known(self, table: pl.DataFrame, known: dict[int, Known]) -> pl.Series:
        if not known:
            return table["text"]
        cells = table.with_row_index("at").filter(
            pl.col("row").is_in(list(known)), pl.col("text").is_not_null()
        )
        cleaned = [
            _replaced(
                text,
                known[row] if is_prose else {k: m for k, m in known[row].items() if m.startswith("[USER")},
            )
            for text, row, is_prose in cells.select("text", "row", "is_prose").rows()
        ]
        return table["text"].clone().scatter(cells["at"], pl.Series(cleaned, dtype=pl.String))


def _with_questions(table: pl.DataFrame) -> pl.DataFrame:
    """A short message that answers "What is your date of birth?" is read with those words, its `cue`, before it."""
    text, is_message = pl.col("text"), pl.col("column") == "content"
    follows = is_message & is_message.shift(1) & (pl.col("row") == pl.col("row").shift(1))
    is_answer = follows & (text.str.len_bytes() <= _LONGEST_ANSWER) & ~text.str.contains(r"^[\[{]|\?")
    asked = table.select(pl.when(is_answer).then(text.shift(1))).to_series()
    if asked.null_count() == len(asked):
        return table.with_columns(cue=pl.lit(None, pl.String))
    cues = (
        pl.when(pl.lit(asked).str.contains(question)).then(pl.lit(cue))
        for question, cue in fields.QUESTIONS.items()
    )
    is_question = pl.lit(asked).str.contains(r"[?？]|(?i-u:please|enter|provide)|请")
    cued = table.with_columns(cue=pl.when(is_question).then(pl.coalesce(cues)))
    return cued.with_columns(text=pl.col("cue").fill_null("") + text)


def _logins_in(stated: pl.DataFrame, table: pl.DataFrame) -> list[tuple[int, str]]:
    """The rows whose texts hold their user's id. One that could be an ordinary word or number is left alone."""
    login = pl.col("login")
    logins = table.select("row", "text", login=stated["user_id"].str.strip_chars().gather(table["row"]))
    holding = logins.filter(pl.col("text").str.contains(login, literal=True))
    telling = holding.filter(
        login.str.contains("[0-9_.]"), login.str.contains("[A-Za-z]"), login.str.len_chars() > 5
    )
    return telling.select("row", "login").rows()


def _subjects(frame: pl.DataFrame, mentions: Iterable[tuple[int, str, Found]]) -> set[str]:
    """Names that many users bring up, and that nobody introduces as a person whom they deal with."""
    ids = [name for name in ("user_id", "conversation_id", "source_id") if name in frame.columns]
    by_name: dict[str, list[tuple[int, str, Found]]] = defaultdict(list)
    for mention in mentions:
        by_name[mention[2].value.casefold()].append(mention)
    frequent = {name: seen for name, seen in by_name.items() if len(seen) >= _MANY_USERS}
    if not (ids and frequent):
        return set()
    users = frame.select(pl.coalesce(*ids, pl.int_range(pl.len()).cast(pl.String))).to_series()
    needed = max(_MANY_USERS, _SHARE_OF_USERS * users.n_unique())
    return {
        name
        for name, seen in frequent.items()
        if not any(found.is_introduced or re.search(MARK, text) for _, text, found in seen)
        and users.gather([row for row, _, _ in seen]).n_unique() >= needed
        and len({re.sub("[0-9]+", "", text) for _, text, _ in seen}) >= _MANY_WORDINGS
    }


def _unless_in_case(spellings: Known, result: dict[str, object]) -> Known:
    """A reply must not change how its case is stored, or the case would seem to be edited between runs."""
    case = " ".join(str(result.get(name) or "") for name in (*_CASE_COLUMNS, "alternatives"))
    return {form: mark for form, mark in spellings.items() if form not in case}


def _replaced(text: str, known: Known) -> str:
    for form in sorted((form for form in known if form in text), key=len, reverse=True):
        pieces, reached = [], 0
        marks = [found.span() for found in re.finditer(MARK, text)]
        at = text.find(form)
        while at >= 0:
            end = at + len(form)
            if _stands_apart(text, at, end) and not any(start < end and at < stop for start, stop in marks):
                pieces += [text[reached:at], known[form]]
                reached = end
            at = text.find(form, end)
        text = "".join([*pieces, text[reached:]])
    return text


_GLUED = re.compile(rf"[{LETTER}0-9]{{2}}")


def _stands_apart(text: str, start: int, end: int) -> bool:
    is_glued_before = (
        start and _GLUED.match(text, start - 1) and text[max(start - 2, 0) : start] not in ("\\n", "\\t")
    )
    return not is_glued_before and not _GLUED.match(text, end - 1)


def _with_quoted_marks(document: str) -> str:
    """A mark that took the place of a JSON number needs quotes, in JSON within a JSON string too."""

    def quoted(found: re.Match[str]) -> str:
        if found[1]:
            return f'"{found[1]}"'
        if re.match(r'"(?:\{\\"|\[\{\\")', found[0]):
            with suppress(ValueError):
                return json.dumps(_with_quoted_marks(json.loads(found[0])), ensure_ascii=False)
        return found[0]

    return _STRING_OR_MARK.sub(quoted, document)
