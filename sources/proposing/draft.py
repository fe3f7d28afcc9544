"""A mapping in the making, and the choosing of columns for it."""

import glob
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from failtrail.model.errors import FailtrailError
from failtrail.model.message import Message
from failtrail.model.proposal import NONE, Question
from failtrail.model.settings import Settings
from failtrail.sources.proposing.profiles import Profile, is_of_tests
from failtrail.sources.reading.vocabulary import UNKNOWN


@dataclass(frozen=True)
class Sought:
    """How to know a column."""

    key: str
    # The meanings that its name may combine, the surest first. Commas part them, and "only" allows no others.
    names: str
    # Meanings that rule a column out, unless they are among those that it is known by.
    never: str
    fits: Callable[[Profile], object]
    # If several fit equally well: whether to ask, or take the first.
    asks: bool = True

    # Whether a column of sentences outranks one of labels under a better name.
    prefers_prose: bool = False

    def best(self, columns: Sequence[Profile]) -> list[Profile]:
        found = self._best(columns)
        if self.prefers_prose and found and not found[0].is_prose:
            return [
                one
                for one in self._best([one for one in columns if one not in found])
                if one.is_prose and not one.says(UNKNOWN)
            ] or found
        return found

    def _best(self, columns: Sequence[Profile]) -> list[Profile]:
        for combination in map(str.split, self.names.split(",")):
            if is_exact := combination[0] == "only":
                del combination[0]
            named = [column for column in columns if all(map(column.says, combination))]
            named = [column for column in named if not is_exact or column.says_only(*combination, "text")]
            if found := [
                column for column in named if self._allows(column, combination) and self.fits(column)
            ]:
                extra = [
                    sum(not word & {*combination, "filler", "text"} for word in one.words) for one in found
                ]
                return [column for column, count in zip(found, extra, strict=True) if count == min(extra)]
        return []

    def _allows(self, column: Profile, combination: list[str]) -> bool:
        others = [word for word in column.words if not word.intersection(combination)]
        return not any(word.intersection(self.never.split()) for word in others)


def _wording(column: Profile) -> bool:
    """Text, or under a name that leaves no doubt a number, as an answer in arithmetic is."""
    if column.share("(?i)(true|false)$") == 1:
        return column.says_only("reply", "actual", "bot")
    return column.is_text or (bool(column.numbers) and not column.says(UNKNOWN))


_NO_WORDING = "id time measure context category score metric name email position success role priority"
_JUDGING = "vote rating good like bad comment explanation"
QUESTION = Sought(
    "question",
    "user question, question, user prompt, user text, prompt",
    f"{_NO_WORDING} {_JUDGING} reply expected actual verdict",
    lambda column: column.is_text and "model" not in column.words[-1],
)
REPLY = Sought(
    "reply",
    "actual reply, bot reply, system reply, only actual, actual verdict, bot text, reply, actual",
    f"{_NO_WORDING} {_JUDGING} user expected question prompt verdict",
    _wording,
    prefers_prose=True,
)
EXPECTED = Sought(
    "expected",
    "expected reply, verdict reply, expected verdict, expected",
    f"{_NO_WORDING} {_JUDGING} actual bot question",
    lambda column: (
        (column.is_nested or _wording(column)) and column.share("(?i)(true|false|yes|no|[01ox])$") < 1
    ),
    asks=False,
)
ASKER = Sought(
    "question", "user", f"{_NO_WORDING} {_JUDGING} reply {UNKNOWN}", lambda column: column.is_prose
)
ANSWERER = Sought("reply", "bot", f"{_NO_WORDING} {_JUDGING} {UNKNOWN}", lambda column: column.is_prose)
RESULT = Sought(
    "reply",
    "verdict",
    f"{_NO_WORDING} {_JUDGING} expected state {UNKNOWN}",
    lambda column: column.is_prose and not (column.has_few_values or column.says("check")),
)
TEXT = Sought("text", "text", f"{_NO_WORDING} {_JUDGING} expected", lambda column: column.is_text)
COMMENT = Sought(
    "comment",
    "vote comment, user comment, comment, vote text, vote note, user note, vote explanation, bad explanation, vote",
    "id time measure context category score bot",
    lambda column: (
        (column.is_prose and not column.is_label)
        or ((column.is_text or not column.counts) and column.says("comment", "text", "explanation"))
    ),
    asks=False,
)
EXPLANATION = Sought(
    "explanation", "explanation, comment, note", "id measure", lambda column: column.is_text, asks=False
)
SESSION = Sought(
    "session",
    "session id, session",
    f"time created later measure text position category subject user success {_JUDGING} score name",
    lambda column: not (column.is_prose or column.is_nested or column.is_time),
    asks=False,
)
USER = Sought(
    "user",
    "user id, user email, email, user name, user, phone",
    f"bot time text category measure question prompt reply role {_JUDGING} score {UNKNOWN}",
    lambda column: not (column.is_prose or column.is_nested),
    asks=False,
)
USER_NAME = Sought("name", "user name", f"id bot {UNKNOWN}", lambda column: column.is_text, asks=False)
VERSION = Sought(
    "version",
    "bot version, model name, model id, model, version",
    f"time measure reply score context category check {UNKNOWN}",
    lambda column: not (column.is_prose or column.is_nested) and len(column.counts) <= 100,
    asks=False,
)
CHANNEL = Sought("channel", "channel", f"id {UNKNOWN}", lambda column: column.has_few_values, asks=False)


@dataclass
class Draft:
    settings: Settings
    answers: Mapping[str, str]
    mapping: dict[str, Any] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    used: set[Profile] = field(default_factory=set)
    # The paths of lists in the file that are not read.
    unread_lists: list[str] = field(default_factory=list)
    file_name: str = ""
    # What the names of the file and of its list of records are about.
    setting: frozenset[str] = frozenset()
    # Records of the file may be stored already, under the ids in its native column.
    is_native: bool = False

    @property
    def file_pattern(self) -> str:
        """The file's name, with any digits, as tomorrow's may have."""
        return re.sub(r"\d+", "*", glob.escape(PurePosixPath(self.file_name).name))

    def hints(self, *meanings: str) -> bool:
        """Whether the file's name says so. That settles only what its columns leave open."""
        return bool(self.setting.intersection(meanings))

    @property
    def is_of_tests(self) -> bool:
        return is_of_tests(self.setting)

    def trial(self) -> "Draft":
        """One to try choices on."""
        return Draft(self.settings, self.answers, setting=self.setting)

    def free(self, columns: Sequence[Profile]) -> list[Profile]:
        return [column for column in columns if column not in self.used]

    def ask(
        self, key: str, code: str, choices: Sequence[str], *, is_needed: bool = True, **params: Any
    ) -> str | None:
        """The answer, if it was given; else the question is noted."""
        if (answer := self.answers.get(key)) is None:
            if all(question.key != key for question in self.questions):
                self.questions.append(
                    Question(key, Message("map_question", code, params), list(choices), is_needed)
                )
        elif choices and answer not in choices:
            raise FailtrailError(f'"{answer}" is no answer to {key}. The choices are: {", ".join(choices)}.')
        return answer

    def pick(
        self,
        key: str,
        columns: Sequence[Profile],
        offered: Sequence[Profile],
        *,
        is_needed: bool = True,
        may_lack: bool = True,
    ) -> Profile | None:
        """Ask which of the offered columns it is. An answer may name any column."""
        names = [column.name for column in (columns if key in self.answers else offered)]
        if not names:
            return None
        answer = self.ask(
            key, "column", [*names, NONE] if may_lack else names, is_needed=is_needed, field=key
        )
        return self.take(next((column for column in columns if column.name == answer), None))

    def find(self, sought: Sought, columns: Sequence[Profile]) -> Profile | None:
        found = sought.best(self.free(columns))
        # Columns that say the same leave nothing to ask.
        differ = any(column.cells != found[0].cells for column in found[1:])
        if sought.key in self.answers or (differ and sought.asks):
            return self.pick(sought.key, columns, found)
        return self.take(found[0] if found else None)

    def take(self, column: Profile | None) -> Profile | None:
        self.used.update([column] if column else [])
        return column

    def is_open(self, key: str) -> bool:
        return any(question.key == key for question in self.questions)

    def put(self, section: str, **columns: Profile | Sequence[Profile | None] | None) -> None:
        for target, given in columns.items():
            names = [one.name for one in (given if isinstance(given, Sequence) else [given]) if one]
            if names:
                self.mapping.setdefault(section, {})[target] = names[0] if len(names) == 1 else names

    def put_for_its_name(self, **constants: str) -> None:
        """Only its name tells such a file from a log with the same columns."""
        self.mapping |= {"constants": constants, "files": self.file_pattern}

    def translate(self, target: str, words: dict[str, str]) -> None:
        self.mapping.setdefault("values", {})[target] = words
