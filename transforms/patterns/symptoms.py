"""A symptom for each failure, and a cause for the faults that are not about its subject."""

import polars as pl

from failtrail.model.enums import Evidence, Kind, Outcome
from failtrail.model.findings import BY_SUBJECT
from failtrail.model.symptoms import WRONGFUL_WRITES, Cause, Symptom
from failtrail.transforms.conversations.exchanges import READ_SENTENCES
from failtrail.transforms.language import concerns, phrases
from failtrail.transforms.language.kinds import PLAIN, Listener
from failtrail.transforms.language.wording import sentences
from failtrail.transforms.patterns.declines import declines_in, expectations_in

INPUTS = pl.Schema(
    {
        # A signal's kind, eval_failure or finding.
        "kind": pl.String(),
        "trace": pl.String(),
        "agent_response": pl.String(),
        # See `with_declines`.
        "is_fallback": pl.Boolean(),
        "finds_nothing": pl.Boolean(),
        "refuses": pl.Boolean(),
        "expects_refusal": pl.Boolean(),
        "comment": pl.String(),
        # What the comment, or a grader's reason, says went wrong; see `remarked_symptoms`.
        "remarked_symptom": pl.String(),
        # Of the finding that explains it.
        "found_symptom": pl.String(),
        "found_cause": pl.String(),
        "is_reaction": pl.Boolean(),
        "correction": pl.String(),
        # Of the conversation or trial, from its critical turn.
        "failure_kind": pl.String(),
        # See `wrongful_writes`.
        "wrongful_write": pl.String(),
        # The rest are for trials; `summarise_checks` gives the last five.
        "run_id": pl.String(),
        "expected": pl.String(),
        "explanation": pl.String(),
        "reply_passed": pl.Boolean(),
        "reply_failed": pl.Boolean(),
        "tool_call_failed": pl.Boolean(),
        "backend_failed": pl.Boolean(),
    }
)
# A platform's error message is no longer than this.
OPENING_CHARACTERS = 400
REMARK_CHARACTERS = 1000
# A remark names a symptom if it is this unlikely to be plain, and one symptom is this likely.
_PLAIN_REMARK, _SURE_REMARK = 0.25, 0.4
# Reviewers open with what a reply does well, which would drown what follows their "but".
_OBJECTION = r"(?i)(?:\b(?:but|however|pero|aber|mais),? |但是?)(.{8,})"

_BY_FAILURE_KIND = {
    "false_success": Symptom.FALSE_SUCCESS,
    "state_loop": Symptom.LOOP,
    "context_loss": Symptom.CONTEXT_LOSS,
    "tool_error": Symptom.TOOL_ERROR,
}


def is_platform_error(reply: pl.Expr) -> pl.Expr:
    is_short = reply.str.len_chars() <= OPENING_CHARACTERS
    says_so = reply.str.head(OPENING_CHARACTERS).str.contains(phrases.PLATFORM_ERROR)
    return (is_short & says_so).fill_null(False)


def error_code(reply: pl.Expr) -> pl.Expr:
    """The code in a platform's error message; null for any other reply."""
    return pl.when(is_platform_error(reply)).then(reply).str.extract(phrases.ERROR_CODE)


def summarise_checks(assertions: pl.DataFrame) -> pl.DataFrame:
    """A row a trial, from a row an assertion (trial_id, outcome, evidence, explanation)."""
    failed = pl.col("outcome") == Outcome.FAIL
    evidence = pl.col("evidence").fill_null(Evidence.REPLY)
    return assertions.group_by("trial_id").agg(
        explanation=pl.col("explanation").filter(failed).sort().str.join("\n"),
        reply_passed=((pl.col("outcome") == Outcome.PASS) & (evidence == Evidence.REPLY)).any(),
        reply_failed=(failed & (evidence == Evidence.REPLY)).any(),
        tool_call_failed=(failed & (evidence == Evidence.TOOL_CALL)).any(),
        backend_failed=(failed & (evidence == Evidence.BACKEND)).any(),
    )


def wrongful_writes(assertions: pl.DataFrame) -> pl.DataFrame:
    """trial_id and `wrongful_write`, for trials whose failed check on an action names a fault with a fix of its own."""
    failed = assertions.filter(pl.col("outcome") == Outcome.FAIL, pl.col("evidence") != Evidence.REPLY)
    found = [
        (trial_id, fault.value)
        for fault in WRONGFUL_WRITES
        for trial_id, *check in failed.select("trial_id", "method", "assertion", "explanation").rows()
        # A check on a date also fails when nothing was written at all.
        if concerns.is_about(fault.value, *check)
        and not (fault == Cause.WRONG_DATE and concerns.finds_nothing_written(check[-1] or ""))
    ]
    schema = {"trial_id": pl.String, "wrongful_write": pl.String}
    return pl.DataFrame(found, schema, orient="row").unique("trial_id", keep="first")


def _remark() -> pl.Expr:
    written = pl.coalesce(pl.when(pl.col("kind") == "eval_failure").then("explanation"), "comment")
    return written.str.head(REMARK_CHARACTERS).str.replace_all(phrases.PRAISE, " ")


def remarked_symptoms(frame: pl.DataFrame, listener: Listener) -> pl.Series:
    """For rows with kind, comment and explanation: the symptom that the words name, if any."""
    whole = sentences(_remark()).list.head(READ_SENTENCES)
    objections = whole.list.eval(pl.element().str.extract(_OBJECTION).drop_nulls())
    remarks = frame.select(sentence=pl.concat_list(whole, objections)).with_row_index()
    said = remarks.explode("sentence").drop_nulls()
    chances = listener.kinds("remarks", said["sentence"])
    kinds = chances.drop(PLAIN)
    named = said.with_columns(
        doubt=chances[PLAIN],
        remarked_symptom=pl.Series(kinds.columns).gather(kinds.to_numpy().argmax(axis=1)),
        chance=kinds.max_horizontal(),
    ).filter(pl.col("doubt") < _PLAIN_REMARK, pl.col("chance") >= _SURE_REMARK)
    best = named.sort("chance", descending=True).unique("index", keep="first")
    return remarks.join(best, "index", "left", maintain_order="left")["remarked_symptom"]


def with_declines(frame: pl.DataFrame, listener: Listener) -> pl.DataFrame:
    """Add what the heads hear in `agent_response` and in `expected`."""
    return frame.with_columns(
        *declines_in(frame["agent_response"], listener), *expectations_in(frame["expected"], listener)
    )


def classify(frame: pl.DataFrame) -> pl.DataFrame:
    """Add `symptom` (never null) and `cause` (mostly null). Any of the INPUTS may be left out."""
    facts = frame.with_columns(pl.lit(None).alias(name) for name in INPUTS if name not in frame.columns)
    facts = facts.select(INPUTS.names()).cast(INPUTS).with_columns(pl.col(pl.Boolean).fill_null(False))
    reply, trace = pl.col("agent_response"), pl.col("trace")
    is_trial = pl.col("kind").eq_missing("eval_failure")
    # Some formats carry no replies at all, so a missing one is empty only beside others that are there.
    is_left_blank = (
        reply.is_null() & pl.col("run_id").is_not_null() & reply.is_not_null().any().over("run_id")
    )
    facts = facts.with_columns(
        is_trial=is_trial,
        remark=_remark(),
        code=pl.coalesce(trace.str.extract("^error:(.+)"), error_code(reply)),
        is_error=trace.str.starts_with("error").fill_null(False) | is_platform_error(reply),
        is_empty=reply.str.strip_chars().eq_missing("") | is_left_blank,
        is_fallback=trace.eq_missing("fallback") | pl.col("is_fallback"),
        finds_nothing=trace.eq_missing("no_knowledge") | pl.col("finds_nothing"),
        is_false_success=pl.col("failure_kind").eq_missing("false_success")
        | (
            pl.col("backend_failed")
            & pl.col("reply_passed")
            & ~pl.col("reply_failed")
            # An action that was wrong did not fail, and the reply reports it truly.
            & pl.col("failure_kind").ne_missing("wrong_action")
        ),
    )
    return frame.with_columns(facts.select(symptom=_symptom(), cause=_cause()))


def _first(*rules: tuple[pl.Expr, str]) -> pl.Expr:
    return pl.coalesce(pl.when(test).then(pl.lit(str(answer))) for test, answer in rules)


def _symptom() -> pl.Expr:
    """What the platform recorded outranks what the reply says, which outranks what others say of it."""
    is_tool_code = pl.col("code").str.contains("(?i)connector|flowaction|httprequest")
    return pl.coalesce(
        _first(
            (pl.col("is_false_success"), Symptom.FALSE_SUCCESS),
            (pl.col("failure_kind").eq_missing("wrong_action"), Symptom.WRONG_ACTION),
            (pl.col("trace").eq_missing("tool_error") | is_tool_code, Symptom.TOOL_ERROR),
            (pl.col("is_error"), Symptom.PLATFORM_ERROR),
            (pl.col("is_empty") | pl.col("is_fallback"), Symptom.NO_ANSWER),
        ),
        pl.when(~pl.col("is_reaction")).then("found_symptom"),
        _first(
            *((pl.col("failure_kind") == kind, symptom) for kind, symptom in _BY_FAILURE_KIND.items()),
            (pl.col("finds_nothing"), Symptom.NO_ANSWER),
            (pl.col("refuses"), Symptom.REFUSAL),
        ),
        "remarked_symptom",
        "found_symptom",
        _first(
            (pl.col("tool_call_failed") | pl.col("backend_failed"), Symptom.WRONG_ACTION),
            (pl.col("failure_kind") == "clarification_failure", Symptom.IRRELEVANT),
            (pl.col("failure_kind") == "last_mile", Symptom.INCOMPLETE),
            (pl.col("is_trial") & pl.col("expected").is_not_null(), Symptom.WRONG_ANSWER),
            ((pl.col("kind") == Kind.OVERRIDE) & pl.col("correction").is_not_null(), Symptom.WRONG_ANSWER),
        ),
        pl.lit(str(Symptom.UNKNOWN)),
    )


def _cause() -> pl.Expr:
    # Any two of these show that the agent declined, as the case asks, and was failed for it.
    signs = pl.sum_horizontal(
        pl.col("finds_nothing") | pl.col("refuses"),
        pl.col("remark").str.contains(phrases.NOT_ANSWERED),
        pl.col("reply_passed"),
    )
    is_refusal_failed = pl.col("expects_refusal") & (signs >= 2)
    # A complaint about a gap in what the agent knows stays with its subject; so does one that only a reaction explains.
    is_by_subject = pl.col("found_cause").is_in([cause.value for cause in BY_SUBJECT]) | pl.col("is_reaction")
    # What is found in a trial after its wrong action follows from that.
    is_cascade = pl.col("failure_kind").eq_missing("wrong_action")
    return pl.coalesce(
        pl.when(pl.col("kind") == "finding").then("found_cause"),
        pl.lit(f"{Cause.ERROR}:") + pl.col("code"),
        "wrongful_write",
        _first((pl.col("is_false_success"), Cause.FALSE_SUCCESS)),
        pl.when(~is_by_subject, ~pl.col("is_fallback"), ~is_cascade).then("found_cause"),
        _first(
            (pl.col("is_empty"), Cause.EMPTY_REPLY),
            # In production a fallback marks a subject that the agent lacks, so it stays with that subject.
            (pl.col("is_trial") & pl.col("is_fallback"), Cause.FALLBACK),
            (pl.col("failure_kind").eq_missing("state_loop") & ~pl.col("is_fallback"), Cause.LOOP),
            (pl.col("is_trial") & is_refusal_failed, Cause.REFUSAL_FAILED),
        ),
    )
