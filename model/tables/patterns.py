"""Patterns, their members, and what a night needs in order to carry them on."""

from failtrail.model import batch
from failtrail.model.schema import BOOLEAN, BYTES, INTEGER, NUMBER, TEXT, TIME, Column, Table

ITEM_ID = Column("item_id", TEXT, "The signal, trial or finding.")
PATTERN_ID = Column("pattern_id", TEXT, "The pattern; null while the item is in none.")
TEXT_ID = Column("text_id", TEXT, "A hash of the words that say what the item is about; null without any.")
UNIT_ID = Column("unit_id", TEXT, "What size counts: the conversation, else the signal; a trial's case.")
CAUSE = Column("cause", TEXT, "A fault that is not about the subject, such as an error code.")
SYMPTOM = Column("symptom", TEXT, "What went wrong.")
NIGHT = Column("night", INTEGER, "Which of the agent's groupings it belongs to, counted from 1.")

MEMBERS = Table(
    "members",
    "A negative signal, a failed trial or a finding, and its pattern.",
    (
        ITEM_ID,
        Column("content_hash", TEXT, "The version of the item that was grouped."),
        Column("context_hash", TEXT, "The version of its conversation, if that is stored."),
        Column("item_type", TEXT, "signal, trial or finding."),
        batch.AGENT,
        Column("kind", TEXT, "The signal's kind, eval_failure or finding."),
        batch.OCCURRED_AT,
        batch.AGENT_VERSION,
        UNIT_ID,
        batch.USER_ID,
        TEXT_ID,
        SYMPTOM,
        CAUSE,
        PATTERN_ID,
        Column("typicality", NUMBER, "How like the rest of its pattern it is, up to 1."),
        NIGHT,
        Column("is_pinned", BOOLEAN, "True if a person's split, or the case's origin, placed it."),
    ),
    key=("item_id",),
    follows="item_id",
)
PATTERNS = Table(
    "patterns",
    "A pattern id, as issued. Rows are never removed.",
    (
        PATTERN_ID,
        batch.AGENT,
        Column("basis", TEXT, "subject or cause: what its members have in common."),
        CAUSE,
        Column(
            "subject",
            TEXT,
            "What the members are about, in their own words; with a cause, typical evidence.",
            personal=True,
        ),
        SYMPTOM,
        Column("language", TEXT, "The title's language: en or zh."),
        Column("title", TEXT, "The subject, and what went wrong most often.", personal=True),
        Column("titled_size", INTEGER, "How many members it had when its subject was worded."),
        Column("merged_into", TEXT, "The living pattern that took this one over; null while it lives."),
        Column("created_at", TIME, "The moment of the run that found it."),
        Column(
            "failure_rate",
            NUMBER,
            "The share of recent conversations on its subject that failed; null if unknown.",
        ),
        Column("usual_rate", NUMBER, "The same share over all subjects."),
    ),
    key=("pattern_id",),
)
PATTERN_EVENTS = Table(
    "pattern_events",
    "A change to a pattern's membership.",
    (
        PATTERN_ID,
        Column("event", TEXT, "created, moved, merged or split."),
        Column("other_pattern_id", TEXT, "Where the items went."),
        Column("items", INTEGER, "How many members it concerned."),
        Column("actor", TEXT, "Who made the change: a person, or failtrail."),
        Column("reason", TEXT, "Why.", personal=True),
        batch.OCCURRED_AT,
    ),
)
MEMBER_MOVES = Table(
    "member_moves",
    "An item that left a pattern.",
    (
        ITEM_ID,
        Column("from_pattern_id", TEXT, "The pattern that it left."),
        Column("to_pattern_id", TEXT, "The pattern that it joined; null if none."),
        Column("actor", TEXT, "Who made the change: a person, or failtrail."),
        batch.OCCURRED_AT,
    ),
    follows="item_id",
)
EXEMPLARS = Table(
    "exemplars",
    "A member whose words are kept at hand, to be grouped beside those of later nights.",
    (
        ITEM_ID,
        batch.AGENT,
        TEXT_ID,
        Column("text", TEXT, "The words that say what it is about.", personal=True),
        Column("anchor_id", TEXT, "Its pattern; after a person's merge, still the one that it had."),
        NIGHT,
    ),
    key=("item_id",),
    follows="item_id",
    published=False,
)
VECTORS = Table(
    "vectors",
    "A text's embedding, so that it is computed once.",
    (
        Column("model", TEXT, "The model that made it."),
        TEXT_ID,
        Column("vector", BYTES, "Signed bytes, scaled to the largest."),
    ),
    key=("model", "text_id"),
    published=False,
)
