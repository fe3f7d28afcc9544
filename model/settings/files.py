"""How files are read: [files] and [mappings.NAME]."""

import codecs
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from failtrail.model.enums import Kind, Outcome
from failtrail.model.settings.base import Section, ZoneName

DateOrder = Literal["day-first", "month-first"]

# The columns of each kind of native file, and those among them that it must have.
NATIVE_COLUMNS = {
    "signals": (
        *("id", "occurred_at", "kind", "user_message", "agent_response", "comment", "correction"),
        *("conversation_id", "message_id", "user_id", "user_name", "agent", "agent_version", "channel"),
        *("updated_at", "is_designed"),
    ),
    "results": (
        *("run", "run_at", "agent", "agent_version", "eval_set", "case_id", "trial", "input", "expected"),
        *("actual", "assertion", "method", "evidence", "critical", "outcome", "score", "explanation"),
        *("threshold", "cost", "tokens", "duration_seconds", "messages", "payload_hash"),
    ),
    "conversations": (
        *("id", "messages", "occurred_at", "outcome", "agent", "agent_version", "user_id", "user_name"),
        *("channel", "updated_at"),
    ),
    "cases": ("agent", "eval_set", "case_id", "input", "expected", "method", "threshold"),
}
REQUIRED_COLUMNS = {
    "signals": ("occurred_at", "kind"),
    "results": ("input", "outcome"),
    "conversations": ("id", "messages"),
    "cases": ("input",),
}
IGNORE = "ignore"
# What a chat log's mapping may say of each message, or of each exchange of question and reply.
TurnField = Literal[
    "role", "text", "question", "reply", "id", "time", "position", "vote", "comment", "escalation"
]
ROLES = ("user", "assistant", "system", "tool")


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError('not a text encoding; write one such as "utf-8" or "shift_jis"') from None


class FileSettings(Section):
    """How files are read, and how large they may be.

    Some limits are fixed: 200 levels of nesting, 2,000 columns, archives 3 deep with 200,000 members, 200,000
    damaged rows and 2,500,000 blank rows. XML entities, `.xls` workbooks and files with a password are not read.
    """

    # The encoding of every text file, such as `"shift_jis"`. Without it, each file's is detected.
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    # How to read a date such as 03/04/2026, when the file itself does not settle it.
    date_order: DateOrder | None = None
    # A rating of this many stars out of five, or fewer, is a thumbs-down. 0 turns this off.
    low_csat: int = Field(default=2, ge=0, le=5)
    # Whether chats from Copilot Studio's test pane are loaded as if they were production.
    keep_test_pane: bool = False
    # The largest file, or the most that an archive may unpack to.
    max_file_mb: int = Field(default=20_000, gt=0)
    # The largest XML, workbook or JSON document that must be held whole. Each MB also allows 30,000 values.
    max_document_mb: int = Field(default=256, gt=0)
    # The largest cell, line or record.
    max_cell_mb: int = Field(default=16, gt=0)
    # How many times its own size an archive may unpack to, once it is past 32 MB.
    max_unzip_ratio: int = Field(default=200, gt=0)


Value = str | bool | int | float


class Mapping(Section):
    """How to read a table in a layout of your own. `failtrail map FILE` writes these for you.

    A mapping applies to every file that has all the columns it names, and outranks the built-in formats. Its
    name also works with `--format`.
    """

    # What the table holds.
    into: Literal["signals", "results", "conversations", "cases"] = "signals"
    # A pattern for the file's name, such as `"survey*.csv"`, for when columns do not tell two tables apart.
    files: str | None = None
    # Whether a file that a built-in format recognises is left to that format.
    after_built_in: bool = False
    # If given, the mapping passes over a file with a column of votes or grades that is neither read nor listed.
    unread: list[str] | None = None
    # Set it to false for delimited text with no row of names. Its columns are `column_1`, `column_2` and so
    # on. A workbook needs a row of names.
    has_header: bool = True
    # For delimited text with uneven rows, the most cells that a row may have. A comma with a space after it
    # is taken for part of a sentence, and other extra cells are named by their place.
    most_cells: int | None = Field(default=None, gt=0, le=2000)
    # The path to the records in nested JSON, such as `"report.items.*"`, or a list of such paths. In a path,
    # `*` is every item of a list or value of an object, `#` is every row of a table that pandas saved by its
    # columns, `"."` is the file or line itself, and `\.` is a dot in a key. Each record gains the columns
    # `record_key`, for the keys that it stood under, and `parent_NAME`, for each plain value around it. A
    # record that is a list is read as `messages`, and a plain value as `record_value`.
    records: str | list[str] | None = None
    # For plain text, the labels that its parts stand behind, in their order, such as `["User", "Bot"]`. Each
    # is a column, and a new row begins when they start over. The time before a label goes into `logged_at`,
    # and a heading such as `=== New chat ===` begins a new `section`.
    labels: list[Annotated[str, Field(min_length=1)]] = []
    # For each of failtrail's columns, the file's column. A list joins several, and `[]` reads none. A name
    # such as `vote.stars` or `turns.0.text` reaches into JSON in a cell. A column that already has
    # failtrail's name need not be listed.
    columns: dict[str, str | list[str]] = {}
    # For each of failtrail's columns, its value in every row, or in the blanks if it is also in `columns`.
    constants: dict[str, Value] = {}
    # For each of failtrail's columns, what the file's values mean, in any case. A value also matches one item
    # of a cell such as `urgent, hr-bot`. The key `"*"` stands for every other value, but never for a blank
    # vote or verdict. The value `""` makes a cell blank, and `"ignore"` leaves its row out.
    values: dict[str, dict[str, Value]] = {}
    # For each of failtrail's columns, a regular expression whose one group is the part of the cell to keep.
    extract: dict[str, str] = {}
    # Only rows with this value, or one of these, in the file's column are kept.
    filter: dict[str, Value | list[Value]] = {}
    # Rows with this value, or one of these, in the file's column are left out.
    exclude: dict[str, Value | list[Value]] = {}
    # Columns of lists whose items, side by side, are a signal each.
    each: list[str] = []
    # In a chat log, the column for each part of a message (`role` and `text`) or of an exchange (`question`
    # and `reply`). The optional parts are `id`, `time`, `position`, `vote`, `comment` and `escalation`, which
    # is a flag. Messages are ordered by time, and then by position. A vote that is not on a reply is about
    # the reply before it. Where a list does not say who speaks, `first` and `second` speak in turn, under
    # `speaker` for bare texts and `in_turn` for objects.
    turns: dict[TurnField, str | list[str]] = {}
    # The column that a conversation's rows share, if its value must not be stored as the id.
    group_by: str | None = None
    # Columns that are each an assertion, graded by `gate.thresholds`.
    scores: list[str] = []
    # Columns that are each an assertion, and say pass or fail. `"checks.*.passed"` gives one for each item of
    # a list, under the item's `name`.
    verdicts: list[str] = []
    # Columns that are each an assertion in which true is the failure, such as `hallucinated`.
    faults: list[str] = []
    # A `strftime` pattern, for times that are not in a usual spelling.
    date_format: str | None = None
    # As `files.date_order`, for this table only.
    date_order: DateOrder | None = None
    # The zone of times that name none, if it is not the workspace's.
    timezone: ZoneName | None = None

    @property
    def targets(self) -> tuple[str, ...]:
        """The native columns, and for a conversation the vote on the whole of it and the reply that ends it."""
        extra = ("kind", "comment", "reply") if self.into == "conversations" else ()
        return (*NATIVE_COLUMNS[self.into], *extra)

    @property
    def checks(self) -> list[str]:
        return [*self.scores, *self.verdicts, *self.faults]

    @model_validator(mode="after")
    def _fits_its_kind(self) -> "Mapping":
        kinds = {"each": "signals", "scores": "results", "verdicts": "results", "faults": "results"}
        for name, into in (kinds | dict.fromkeys(("turns", "group_by"), "conversations")).items():
            if getattr(self, name) and self.into != into:
                raise ValueError(f'`{name}` needs into = "{into}"')
        if self.turns and not ({"role", "text"} <= self.turns.keys() or "question" in self.turns):
            raise ValueError("`turns` needs role and text, or question")
        return self

    @model_validator(mode="after")
    def _names_native_columns(self) -> "Mapping":
        known = self.targets
        for name in (*self.columns, *self.constants, *self.values.keys() - {"role", "vote"}, *self.extract):
            if name not in known:
                raise ValueError(f'"{name}" is not a column of {self.into}; they are {", ".join(known)}')
        if not (any(self.columns.values()) or self.turns):
            raise ValueError("`columns` must name at least one of the file's columns")
        allowed = {"kind": tuple(Kind), "vote": tuple(Kind), "role": ROLES}
        for name, choices in (
            allowed | ({"outcome": tuple(Outcome)} if self.into == "results" else {})
        ).items():
            given = [*self.values.get(name, {}).values(), self.constants.get(name, IGNORE)]
            if wrong := [value for value in given if value not in (*choices, IGNORE, "")]:
                raise ValueError(f'"{wrong[0]}" is not a valid {name}; use {", ".join(choices)} or {IGNORE}')
        for name, pattern in self.extract.items():
            try:
                if re.compile(pattern).groups != 1:
                    raise ValueError(f"extract.{name} needs exactly one (group), around the part to keep")
            except re.error as error:
                raise ValueError(f"extract.{name} is not a regular expression: {error}") from None
        return self
