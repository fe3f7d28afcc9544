"""Holds passing replies against their expected answers, once each, and lists those that look wrong."""

from collections.abc import Sequence
from dataclasses import replace

from failtrail.flows.progress import track
from failtrail.model.message import named_cases, remark
from failtrail.model.readiness import Readiness
from failtrail.model.tables.triage import PASS_CHECKS
from failtrail.model.triage import Difference, DoubtedPass
from failtrail.reports.messages import english
from failtrail.warehouse import Reader, Writer

# Raise this when the rules change, and every pass is checked again.
RULES = "2"
BATCH = 10_000
# A gate must stay quick, so it checks only so many of the newest passes and leaves the rest to the night.
AT_THE_GATE = 1000


def check_passes(db: Writer, most: int | None = None) -> None:
    unchecked = db.frame("triage/unchecked_passes", rules=RULES, most=most)
    if unchecked.is_empty():
        return
    # A gate with nothing new to check does not load the rules.
    from failtrail.flows.conversations.listening import listener_by_words
    from failtrail.transforms.triage.passes import doubts_of

    listener = listener_by_words()
    for wanted in track(list(unchecked.iter_slices(BATCH)), "Checking passes"):
        passes = db.frame("triage/passes", wanted=wanted)
        names = passes.select("item_id", "inputs_hash").to_dicts()
        db.upsert(
            PASS_CHECKS,
            [name | _columns(doubt) for name, doubt in zip(names, doubts_of(passes, listener), strict=True)],
        )


def _columns(doubt: Difference | None) -> dict[str, str | None]:
    if doubt is None:
        return dict.fromkeys(("doubt_code", "doubt", "wanted", "given"))
    return {
        "doubt_code": doubt.code,
        "doubt": english(doubt.note),
        "wanted": doubt.wanted,
        "given": doubt.given,
    }


def doubted_passes(db: Reader, run_ids: Sequence[str]) -> list[DoubtedPass]:
    rows = db.rows("triage/doubted_passes", run_ids=list(run_ids)) if run_ids else []
    return [
        DoubtedPass(difference=Difference(row.pop("doubt_code"), row.pop("wanted"), row.pop("given")), **row)
        for row in rows
    ]


def with_doubted_passes(db: Reader, readiness: Readiness) -> Readiness:
    """The same verdict, with a note on its passes that look wrong, and on those not yet checked."""
    run_ids = [run.run_id for run in readiness.runs]
    cases = {doubt.case_id: doubt.input for doubt in doubted_passes(db, run_ids)}
    notes = [remark("doubted_passes", **named_cases(cases))] if cases else []
    if unchecked := db.value("triage/count_unchecked", run_ids=run_ids):
        notes.append(remark("unchecked_passes", count=unchecked))
    return replace(readiness, notes=notes + readiness.notes)
