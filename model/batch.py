"""What a reader gives: raw, typed frames, before redaction and identity."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from failtrail.model.schema import BOOLEAN, DATE, INTEGER, NUMBER, TEXT, TEXTS, TIME, Column, Shape

if TYPE_CHECKING:
    import polars as pl

LINE = Column("line", INTEGER, "Line of the file where the record starts, or its place in a list, from 1.")
AGENT = Column("agent", TEXT, "The agent, by its own name rather than an alias.")
AGENT_VERSION = Column("agent_version", TEXT, "The agent's version; null if it is not known.")
EVAL_SET = Column("eval_set", TEXT, "The test set.")
SOURCE_ID = Column("source_id", TEXT, "The record's id in its source; null if it had none.")
OCCURRED_AT = Column("occurred_at", TIME, "When it happened.")
UPDATED_AT = Column("updated_at", TIME, "When the source last edited the record; the latest edit wins.")
USER_ID = Column("user_id", TEXT, "A pseudonym for the person, the same throughout this workspace.")
CHANNEL = Column("channel", TEXT, "Where the conversation took place.")
DETAILS = Column("details", TEXT, "Further facts from the source, as a JSON object.", personal=True)
CASE_ID = Column("case_id", TEXT, "The case's own id, else one made from its input.")
INPUT = Column("input", TEXT, "What the case asks.", personal=True)
EXPECTED = Column("expected", TEXT, "The expected answer; alternatives are joined by ' | '.", personal=True)

# These are used while loading, and are not stored.
PROBLEM = Column("problem", TEXT, "Why the reader could not make sense of the row; it is quarantined.")
NAMES = Column("names", TEXTS, "People's names from the source's own fields, to remove from the text.")
ALIASES = Column("aliases", TEXTS, "Other identifiers of the user, such as an e-mail address, for erasure.")
ID_TIME = Column("id_time", TIME, "occurred_at as read in the zone that ids are made in, if that is another.")

TOOL_CALL_COLUMNS = (
    Column("id", TEXT, "The call's id."),
    Column("name", TEXT, "The tool."),
    Column("arguments", TEXT, "The arguments, as JSON.", personal=True),
)
MESSAGE_COLUMNS = (
    Column("role", TEXT, "system, user, assistant or tool."),
    Column("content", TEXT, "The message's text.", personal=True),
    Column("message_id", TEXT, "The message's id in its source."),
    Column("reply_to", TEXT, "The id of the message or tool call that it answers."),
    Column("sent_at", TIME, "When it was sent."),
    Column("tool_name", TEXT, "On a tool's result, the tool."),
    Column("tool_calls", TOOL_CALL_COLUMNS, "The tools that the agent called in this message."),
    Column("trace", TEXT, "What the platform noted: fallback, no_knowledge, tool_error or error:<code>."),
)
MESSAGES = Column("messages", MESSAGE_COLUMNS, "The conversation, in order.")

SIGNAL_COLUMNS = (
    SOURCE_ID,
    AGENT,
    AGENT_VERSION,
    Column("kind", TEXT, "thumbs_down, escalation, override, ticket, comment or thumbs_up."),
    OCCURRED_AT,
    UPDATED_AT,
    Column("conversation_id", TEXT, "The conversation's id in its source."),
    Column("message_id", TEXT, "The id of the reply that is rated."),
    USER_ID,
    CHANNEL,
    Column("user_message", TEXT, "What the user asked.", personal=True),
    Column("agent_response", TEXT, "What the agent replied.", personal=True),
    Column("comment", TEXT, "The user's comment, or a ticket's subject and description.", personal=True),
    Column("correction", TEXT, "A person's better answer, or a ticket's resolution.", personal=True),
    Column("trace", TEXT, "What the platform noted: fallback, no_knowledge, tool_error or error:<code>."),
    Column("is_designed", BOOLEAN, "True for a hand-off that the agent's maker built in."),
    Column("is_unlinked", BOOLEAN, "True for a ticket that no rule ties to an agent."),
    Column("is_withdrawn", BOOLEAN, "True once the source says that the record was deleted."),
    DETAILS,
)
CONVERSATION_COLUMNS = (
    SOURCE_ID,
    Column("segment", TEXT, "Orders the parts of a conversation that its source stores as several rows."),
    AGENT,
    AGENT_VERSION,
    OCCURRED_AT,
    UPDATED_AT,
    USER_ID,
    CHANNEL,
    Column("outcome", TEXT, "How the conversation ended, as its source says, in lower case."),
    MESSAGES,
)
RESULT_COLUMNS = (
    CASE_ID,
    Column("trial", INTEGER, "Which execution of the case in its run."),
    INPUT,
    EXPECTED,
    Column("alternatives", TEXTS, "Each acceptable answer, where the source lists several.", personal=True),
    Column("actual", TEXT, "What the agent replied.", personal=True),
    MESSAGES,
    Column("expected_tool_calls", TOOL_CALL_COLUMNS, "The tool calls that the case expects."),
    Column("cost", NUMBER, "What the trial cost, in the source's unit (money or credits)."),
    Column("tokens", INTEGER, "Tokens that the trial used."),
    Column("duration_seconds", NUMBER, "How long the trial took."),
    Column("preference", TEXT, "In a paired-preference run: win, tie or loss against the baseline."),
    DETAILS,
    Column("assertion", TEXT, "The check, by name or wording.", personal=True),
    Column("method", TEXT, "How the check is graded."),
    Column("evidence", TEXT, "What the check looks at: reply, tool_call or backend."),
    Column("critical", BOOLEAN, "True if one failure of this check blocks a release."),
    Column("threshold", NUMBER, "The score that passes."),
    Column("outcome", TEXT, "pass, fail, error, skipped or no_evidence."),
    Column("score", NUMBER, "The grader's score, on its own scale."),
    Column("explanation", TEXT, "The grader's reason, or the error.", personal=True),
)
RUN_LABEL_COLUMNS = (
    Column("run_key", TEXT, "The run's own id in its source; null if it has none."),
    Column("run", TEXT, "The run's name."),
    Column("run_at", TIME, "When the run took place."),
    AGENT,
    AGENT_VERSION,
    EVAL_SET,
)
RUN_FACT_COLUMNS = (
    Column("status", TEXT, "finished, unfinished or crashed."),
    Column("declared_cases", INTEGER, "How many cases the file says that the run has."),
    Column("payload_hash", TEXT, "A hash of what was tested, if the source gives one."),
    DETAILS,
)
CASE_COLUMNS = (
    AGENT,
    EVAL_SET,
    CASE_ID,
    INPUT,
    EXPECTED,
    Column("method", TEXT, "How the check is graded."),
    Column("threshold", NUMBER, "The score that passes."),
)
TRAFFIC_COLUMNS = (
    AGENT,
    Column("day", DATE, "The day, in the workspace's time zone."),
    Column("conversations", INTEGER, "How many distinct conversations."),
)
REVIEW_COLUMNS = (
    Column("subject", TEXT, "What kind of thing was decided on, such as pattern or candidate."),
    Column("subject_id", TEXT, "Its id."),
    Column("field", TEXT, "What about it was decided."),
    Column("value", TEXT, "The new value.", personal=True),
    Column("was", TEXT, "The value when the spreadsheet went out.", personal=True),
    Column("actor", TEXT, "Who decided."),
    Column("reason", TEXT, "Why.", personal=True),
)

_DOOR = (LINE, PROBLEM, NAMES)
SIGNALS = Shape("signals", "A row a signal.", (*_DOOR, ALIASES, ID_TIME, *SIGNAL_COLUMNS))
CONVERSATIONS = Shape(
    "conversations", "A row a conversation, or a part of one.", (*_DOOR, *CONVERSATION_COLUMNS)
)
RESULTS = Shape(
    "results",
    "A row an assertion. Messages, cost and details need only be on one row of their trial.",
    (*_DOOR, *RUN_LABEL_COLUMNS, *RESULT_COLUMNS),
)
RUNS = Shape(
    "runs",
    "A row a run, for formats that state facts about it; matched to results by its labels.",
    (*RUN_LABEL_COLUMNS, *RUN_FACT_COLUMNS),
)
CASES = Shape("cases", "A row a case of a test set.", (*_DOOR, *CASE_COLUMNS))
TRAFFIC = Shape(
    "traffic", "A row an agent's day, for sources that give only totals.", (*_DOOR, *TRAFFIC_COLUMNS)
)
REVIEWS = Shape("reviews", "A row a changed cell of a review spreadsheet.", (*_DOOR, *REVIEW_COLUMNS))
RESPONSES = Shape(
    "responses",
    "A row a model's response, for votes that name it and not its conversation.",
    (
        Column("response_id", TEXT, "The id that the model's provider gave the response."),
        Column("conversation_id", TEXT, "The trace in which it was given."),
    ),
)
REFUSED = Shape(
    "refused",
    "A row a record too damaged to put in columns.",
    (LINE, Column("reason", TEXT, "Why."), Column("content", TEXT, "The record.", personal=True)),
)
IGNORED = Shape("ignored", "A row a record left out on purpose.", (LINE, Column("reason", TEXT, "Why.")))


@dataclass
class Batch:
    """Frames of the shapes above; they are conformed on loading, so columns may be left out.

    Every record of the input gives at least one row with its `line`, and the load's counts are
    of those records. Labels that the content does not state stay null. A large file of signals or
    conversations comes as several batches; a run's results come in one.
    """

    # Ids are unique within a source. Native files and mappings are `native`.
    source: str
    signals: pl.DataFrame | None = None
    conversations: pl.DataFrame | None = None
    results: pl.DataFrame | None = None
    runs: pl.DataFrame | None = None
    cases: pl.DataFrame | None = None
    traffic: pl.DataFrame | None = None
    reviews: pl.DataFrame | None = None
    responses: pl.DataFrame | None = None
    refused: pl.DataFrame | None = None
    ignored: pl.DataFrame | None = None
    # True if the input has no column of times, so that its signals take the file's time.
    is_undated: bool = False
    # True if the input seems to hold votes or escalations that its format does not read.
    has_unread_signals: bool = False
    # The path within an archive, for a batch that one of its files gave.
    member: str | None = None
    # The input's own column or field names, so that a lost one can be noticed.
    columns: list[str] = field(default_factory=list)
    # Statements for the user, such as that the file holds no feedback.
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Labels:
    """What a load is about, where its content may not say."""

    agent: str | None = None
    agent_version: str | None = None
    eval_set: str | None = None
    run: str | None = None
    at: datetime | None = None
