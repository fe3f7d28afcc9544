"""What triage found. All of it can be rebuilt from the facts and people's decisions."""

from failtrail.model import batch
from failtrail.model.schema import BOOLEAN, INTEGER, TEXT, TEXTS, TIME, Column, Table

ITEM_ID = Column("item_id", TEXT, "The signal, conversation or trial.")
INPUTS_HASH = Column("inputs_hash", TEXT, "A hash of all that the row was worked out from.")

CONVERSATION_FINDINGS = Table(
    "conversation_findings",
    "A conversation, from production or from a trial, that has been read for faults.",
    (
        ITEM_ID,
        INPUTS_HASH,
        Column(
            "critical_turn",
            INTEGER,
            "Position, from 0, of the first bad reply; null if none was found.",
        ),
        Column(
            "failure_kind",
            TEXT,
            "What went wrong at the first bad reply, such as context_loss or state_loop.",
        ),
        Column("finding_code", TEXT, "Which sign showed the failure."),
        Column("finding", TEXT, "The sign, in words."),
        Column(
            "faults",
            (
                Column("position", INTEGER, "The message's position in its conversation, from 0."),
                Column("kind", TEXT, "The kind of failure."),
                Column("code", TEXT, "Which sign showed it."),
                Column("params", TEXT, "The sign's particulars, as JSON."),
                Column("text", TEXT, "The sign, in words."),
            ),
            "Each faulty message in order: the critical turn, then its cascade.",
        ),
    ),
    key=("item_id",),
    follows="item_id",
)
DIAGNOSES = Table(
    "diagnoses",
    "The root cause of a failed or errored trial. It quotes no text of the trial.",
    (
        ITEM_ID,
        INPUTS_HASH,
        batch.AGENT,
        Column("case_key", TEXT, "The same case of an agent, as then written, failing the same checks."),
        Column("failure_key", TEXT, "The same case failing the same checks with the same reply."),
        Column("bucket", TEXT, "Whose fault it is: agent_quality, eval_setup (the test) or infrastructure."),
        Column("subtype", TEXT, "The root cause that a person confirmed, or else the suggested one."),
        Column("confidence", TEXT, "How strong the evidence for the suggestion is: low, medium or high."),
        Column("suggested_bucket", TEXT, "Whose fault triage suggests that it is."),
        Column("suggested_subtype", TEXT, "The root cause that triage suggests."),
        Column("suggested_by", TEXT, "rules, or model:<name> where the judge's answer decided."),
        Column("confirmed_bucket", TEXT, "Whose fault a person said it is; null until someone has."),
        Column("confirmed_subtype", TEXT, "The root cause that a person chose."),
        Column("confirmed_by", TEXT, "Who confirmed or corrected the suggestion; null until someone has."),
        Column("confirmed_at", TIME, "When they did."),
        Column("decided_key", TEXT, "The failure that they looked at; not this one's if it was carried."),
        Column("fault", TEXT, "What went wrong if the agent is at fault; it selects the usual fix."),
        Column("diagnosis_code", TEXT, "The evidence that decided the suggestion."),
        Column("diagnosis", TEXT, "That evidence, in words."),
        Column("owner", TEXT, "Who should act."),
        Column("place", TEXT, "Where the fix belongs."),
        Column("remediation", TEXT, "What to change."),
        Column("verification", TEXT, "What to rerun, and what to expect."),
        Column("path", TEXT, "Each question asked, its answer and the evidence, as JSON."),
        Column("is_open", BOOLEAN, "True if only reading for meaning could show the reply to be acceptable."),
        Column("unchecked", TEXTS, "The questions that could not be checked."),
    ),
    key=("item_id",),
    follows="item_id",
)
PASS_CHECKS = Table(
    "pass_checks",
    "A passing trial whose reply has been held against its expected answer.",
    (
        ITEM_ID,
        INPUTS_HASH,
        Column(
            "doubt_code", TEXT, "Which kind of key fact looks wrong in a passing reply; null if none does."
        ),
        Column(
            "doubt", TEXT, "Why a pass looks wrong; null if it does not. It changes no score.", personal=True
        ),
        Column("wanted", TEXT, "The expected answer's key fact.", personal=True),
        Column("given", TEXT, "What the reply has in its place.", personal=True),
    ),
    key=("item_id",),
    follows="item_id",
)
JUDGE_ANSWERS = Table(
    "judge_answers",
    "A checked reply of the judge, kept so that nothing is asked twice.",
    (
        Column("request_hash", TEXT, "A hash of the model's name and all that it was sent."),
        Column("item_ids", TEXTS, "The items whose text it saw."),
        Column("model", TEXT, "The model that answered."),
        Column("answer", TEXT, "Its reply, as JSON; null if the reply was unusable.", personal=True),
    ),
    key=("request_hash",),
    published=False,
)
