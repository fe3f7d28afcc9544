"""A row for each question and a column for each score: Ragas's results, and Azure's `gpt_*` scores."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from failtrail.model.batch import Batch
from failtrail.model.enums import Evidence, Kind, Outcome
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.reading import values
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.messages import chat_messages, last_said
from failtrail.sources.reading.parts import tool_call
from failtrail.sources.reading.records import Record, Row, as_text, structured
from failtrail.sources.reading.results import Results, decided_by_verdicts, is_verdict, question_in
from failtrail.sources.reading.tables import Rows, Table, header_key, text_cells
from failtrail.sources.reading.totals import without_total_rows
from failtrail.sources.reading.vocabulary import meanings_of

# Ragas renamed its columns in version 0.2.
_SAMPLE = {
    "input": ("user_input", "question", "query"),
    "actual": ("response", "answer", "generated_answer"),
    "expected": ("reference", "ground_truth", "ground_truths", "truth", "expected_answer"),
    "calls": ("reference_tool_calls",),
    "contexts": ("retrieved_contexts", "contexts", "context", "reference_contexts"),
}
_SAMPLE_KEYS = {header_key(name) for names in _SAMPLE.values() for name in names}
_METRICS = {
    "ragas": re.compile(
        "faithful(ness|rate)|(answer|response)(relevanc|correctness|similarity|accuracy|groundedness)"
        "|context(precision|recall|relevanc|utilization|entityrecall)|factualcorrectness|noisesensitivity"
        "|semanticsimilarity|toolcall(accuracy|f1)|agentgoalaccuracy|topicadherence|stringpresent"
        "|stringsimilarity|(bleu|rouge|chrf|rubrics|summary)score|^nvaccuracy"
    ),
    "azure-scores": re.compile("^gpt(groundedness|relevance|coherence|fluency|similarity|retrieval)"),
}
# What people add beside the scores, and that grades nothing.
_NO_SCORE = re.compile(
    r"^(unnamed.*|#|n|no|q)?$|(^|[ _])(ids?|idx|index|row|num|number|count|size|k|length|len|tokens?|threshold"
    r"|latency|time|timestamp|date|seconds|secs?|s|ms|duration|cost|temperature|run|trial|repeat|version"
    r"|category|type|topic|difficulty|source|language|model|llm|config|method|strategy|pipeline|variant"
    r"|reason|reasoning|explanation|error|notes?|comments?|remarks?)([ _]|$)",
    re.IGNORECASE,
)
_HOLDS_SCORES = re.compile("(scores|metrics|ragas)$")
_VERDICT = re.compile("(pass|passed|correct|success|verdict)$")
_OVERALL = re.compile("(overall|final|is|test)?(pass|passed|passfail|verdict|result|status)")
_OWN_TO_RAGAS = ("user_input", "retrieved_contexts", "contexts")
_VOTES = ("feedback", "user_feedback", "vote", "rating", "thumbs")
_CHECKING = {"found", "quality", "context"}
_LONGEST_LABEL = 30
_REPEAT = re.compile("run|trial|repeat|attempt|epoch|iteration|time|date")


def _table(format: str, document: Document) -> Table | None:
    if not (table := document.table(_SAMPLE["input"])):
        return None
    header = table.header
    if table.has(_VOTES) and _has_thumbs(next(table.stretches())):
        return None
    if any(_HOLDS_SCORES.search(header_key(name)) for name in header):
        header = _unpacked(next(table.stretches())).header
    if any(_METRICS[format].search(header_key(name)) for name in header):
        return table
    # A run may have only metrics that its author named.
    is_ragas = format == "ragas" and table.has("user_input", "response", "retrieved_contexts")
    return table if is_ragas and _graders(format, next(table.stretches())) else None


def _has_thumbs(rows: Rows) -> bool:
    """A log of people's votes may note a score or two."""
    kinds = values.keywords(rows.column(_VOTES), values.KINDS)
    return bool(kinds.is_in([Kind.THUMBS_UP.value, Kind.THUMBS_DOWN.value]).any())


def _unpacked(rows: Rows) -> Rows:
    """With a column for each score, where one column holds them all as an object."""
    for name, cells in zip(rows.header, rows.cells, strict=True):
        if _HOLDS_SCORES.search(header_key(name)):
            objects = [found if isinstance(found := structured(cell), dict) else {} for cell in cells]
            keys = list({key: None for found in objects for key in found if key not in rows.header})
            added = [text_cells([found.get(key) for found in objects]) for key in keys]
            rows = replace(rows, header=[*rows.header, *map(str, keys)], cells=[*rows.cells, *added])
    return rows


def _graders(format: str, rows: Rows) -> list[str]:
    """The known metrics, any other numbers and verdicts, and labels after the first metric."""
    keys = list(map(header_key, rows.header))
    graders: list[str] = []
    for name, key, cells in zip(rows.header, keys, rows.cells, strict=True):
        given = cells.drop_nulls()
        numbers = values.numbers(given).count()
        if _METRICS[format].search(key):
            is_about_it = key.endswith("threshold") or (not numbers and _NO_SCORE.search(name))
            # Later versions write `gpt_fluency` again as `fluency`.
            is_grader = not is_about_it and not (key.startswith("gpt") and key[3:] in keys)
        elif key in _SAMPLE_KEYS or _NO_SCORE.search(name) or given.is_empty():
            is_grader = False
        else:
            is_short = (given.str.len_chars() <= _LONGEST_LABEL) & ~given.str.contains(r"^[\[{]")
            has_verdicts = bool(_VERDICT.search(key)) or any(map(is_verdict, given.unique()))
            meanings = meanings_of(name)
            is_check = values.booleans(given).count() == len(given) and meanings & _CHECKING
            is_label = is_short.all() and bool(graders or has_verdicts or is_check)
            # That the agent refused, or was meant to, is no verdict.
            is_label &= has_verdicts or not meanings & {"state", "expected"} or "found" in meanings
            is_grader = is_label or 2 * numbers >= len(given)
        graders += [name] if is_grader else []
    return graders


def _arm(rows: Rows, graders: list[str]) -> str | None:
    """The column that says which model or configuration answered, in a file that asks each the same questions."""
    asked = rows.column(_SAMPLE["input"])
    for name, cells in zip(rows.header, rows.cells, strict=True):
        key = header_key(name)
        if name in graders or key in _SAMPLE_KEYS or _REPEAT.search(key) or cells.has_nulls():
            continue
        pairs = pl.DataFrame({"asked": asked, "arm": cells}).n_unique()
        if 1 < cells.n_unique() <= len(cells) / 2 and pairs >= 1.5 * asked.n_unique():
            return name
    return None


def _alternatives(format: str, name: str, cells: dict[str, pl.Series]) -> list[str]:
    """The graders that only ever stand where this one is blank, and so are for cases of another sort.

    Two of the tool's own metrics are for the same cases, and may each have broken.
    """
    return [
        other
        for other in cells
        if cells[name].count()
        and not (cells[name].is_not_null() & cells[other].is_not_null()).any()
        and not all(_METRICS[format].search(header_key(one)) for one in (name, other))
    ]


def _read(format: str, document: Document, settings: Settings) -> Iterator[Batch]:
    table = _table(format, document)
    assert table
    rows, totals = without_total_rows(_unpacked(table.whole()), _SAMPLE["input"], _SAMPLE["actual"])
    graders = _graders(format, rows)
    arm = _arm(rows, graders)
    results = Results(format, settings)
    results.leave_out(rows, totals)
    cells = {name: rows.cells[rows.header.index(name)] for name in graders}
    scores = {name: values.numbers(column).to_list() for name, column in cells.items()}

    alternatives = {name: _alternatives(format, name, cells) for name in graders}
    is_decided = any(_OVERALL.fullmatch(header_key(name)) for name in graders)
    # Ragas and Azure put every row to every grader, so that a blank is a breakdown. A script may pass rows over.
    is_home_made = format == "ragas" and not table.has(_OWN_TO_RAGAS)
    deciding = [cells[name] for name in graders if name not in settings.gate.measurements]
    has_replies = rows.column(_SAMPLE["actual"]).count() > 0

    def trial(row: Row) -> Row:
        checks = []
        for name in graders:
            if any(cells[other][row["place"]] for other in alternatives[name]):
                continue
            cell, score = cells[name][row["place"]], scores[name][row["place"]]
            # Azure's sample evaluator writes -1 where the judge failed.
            score = None if format == "azure-scores" and score == -1 else score
            is_label = results.has_labels(name) or (score is None and cell not in (None, "-1", "-1.0"))
            check = results.labelled(name, cell) if is_label else results.scored(name, score)
            checks.append(check | {"evidence": Evidence.TOOL_CALL if "tool_call" in name else Evidence.REPLY})
        has_crashed = has_replies and not row["actual"]
        if is_home_made and not has_crashed and all(column[row["place"]] is None for column in deciding):
            checks = [
                c | {"outcome": Outcome.NO_EVIDENCE} if c["outcome"] == Outcome.ERROR else c for c in checks
            ]
        return _sample(row) | {"checks": decided_by_verdicts(checks) if is_decided else checks}

    samples = rows.select(**_SAMPLE, agent_version=arm or ()).with_row_index("place")
    results.read((Record(row["line"], row) for row in samples.iter_rows(named=True)), trial)
    batch = results.batch()
    batch.notes += [f"Each value of the column {arm} was taken for a version."] if arm else []
    yield batch


def _sample(row: Row) -> Row:
    asked, expected = structured(row["input"]), structured(row["expected"])
    if isinstance(asked, str) and re.match(r"\[\{\W?content", asked):
        raise ValueError("the conversation is damaged")
    is_chat = isinstance(asked, list) and all(isinstance(it, dict) and "content" in it for it in asked)
    chat = [{"role": message.get("type"), **message} for message in asked] if is_chat else []
    messages = chat_messages(chat)
    return {
        "input": question_in(messages) if messages else row["input"],
        "actual": row["actual"] or last_said(messages, "assistant"),
        "expected": " | ".join(map(str, expected)) if isinstance(expected, list) else as_text(expected),
        "messages": messages or None,
        "expected_tool_calls": [tool_call(call) for call in structured(row["calls"]) or ()] or None,
        "agent_version": row["agent_version"],
    }


# After the native columns, which may stand beside a score of any name.
FORMATS = [Format(name, partial(_table, name), partial(_read, name), rank=70) for name in _METRICS]
