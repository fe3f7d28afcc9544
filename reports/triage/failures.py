"""The failures themselves: those of the infrastructure, each group's cases, and the log of patterns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from failtrail.model.message import triage_note
from failtrail.model.readiness import Readiness
from failtrail.model.triage import Failure, FailureGroup, TriageSummary
from failtrail.reports import document as doc
from failtrail.reports.draft import Draft, Row
from failtrail.reports.messages import Words
from failtrail.reports.plain import excerpt, width_of
from failtrail.reports.scores import case_cell
from failtrail.reports.spreadsheet import Sheet
from failtrail.reports.triage.rationale import diagnosis_of

_QUOTE = 300
# Of a failure's checks and faulty turns; the spreadsheet has them all.
_SHOWN = 3


def add_infrastructure_check(draft: Draft, readiness: Readiness, summary: TriageSummary) -> None:
    say = draft.say
    draft.heading("triage.infrastructure_check")
    if broken := [failure for failure in summary.failures if failure.bucket == "infrastructure"]:
        draft.paragraph("triage.infrastructure_found", count=len(broken))
        columns = [draft.column("root_cause", 2), draft.column("set", 3.5), draft.column("remediation", 5)]
        rows: list[Row] = []
        for subtype, count in Counter(failure.subtype for failure in broken).most_common():
            alike = [failure for failure in broken if failure.subtype == subtype]
            sets = say.join(sorted({failure.eval_set for failure in alike}), limit=6)
            rows.append(
                [say.term("subtype", subtype), sets, say.message(alike[0].remedy.remediation), f"{count:,}"]
            )
        draft.table("triage.infrastructure_check", [*columns, draft.column("trials", 1, numeric=True)], rows)
    elif summary.failures:
        draft.paragraph("triage.infrastructure_clear", count=len(summary.failures))
    else:
        draft.paragraph("triage.nothing_to_check")
    ungraded: list[Row] = [
        [case_cell(case.case_id, result.name), case.input or "–", say.term("ungraded", case.why)]
        for result in readiness.sets
        for case in result.ungraded
    ]
    if ungraded:
        draft.subheading("triage.ungraded")
        columns = [
            draft.column("case", 2.4),
            draft.column("input", 6),
            draft.column("triage.why_ungraded", 2.2),
        ]
        draft.table("triage.ungraded", columns, ungraded)


def add_failure_analysis(draft: Draft, summary: TriageSummary) -> None:
    draft.heading("triage.analysis")
    if not summary.failures:
        draft.paragraph("triage.nothing_to_check")
        return
    groups = summary.groups[: draft.settings.reports.failure_groups if summary.is_sampled else None]
    shown, total = sum(len(group.representatives) for group in groups), len(summary.failures)
    is_cut = any(
        max(len(failure.checks), len(failure.turns)) > _SHOWN
        or any(
            width_of(text) > _QUOTE
            for _, text in (*_texts(failure).items(), *particulars(draft.say, failure))
        )
        for failure in summary.failures
    )
    if shown < total:
        draft.paragraph(
            "triage.analysis_sampled",
            shown=shown,
            total=total,
            groups=len(groups),
            all_groups=len(summary.groups),
        )
    else:
        draft.paragraph("triage.analysis_cut" if is_cut else "triage.analysis_all")
    if shown < total or is_cut:
        draft.sheets.insert(0, _failures_sheet(draft, summary))
    splits = Counter(group.pattern_id for group in summary.groups)
    for group in groups:
        _add_group(draft, group, is_split=splits[group.pattern_id] > 1)


def root_cause(draft: Draft, bucket: str | None, subtype: str | None) -> str:
    say = draft.say
    name = say.term("bucket", bucket) or "–"
    return say("list.labelled", label=name, text=say.term("subtype", subtype)) if subtype else name


def _add_group(draft: Draft, group: FailureGroup, is_split: bool) -> None:
    say, remedy = draft.say, group.remedy
    cause = say.term("fault", group.fault) or say.term("subtype", group.subtype)
    title = excerpt(group.title, 140) or say("triage.no_pattern", cause=cause)
    # The title of a pattern with several faults may fit only one of them.
    if group.title and is_split:
        title = say("list.aside", text=cause[:1].upper() + cause[1:], aside=group.pattern_id)
    standing = say("triage.suggested")
    if group.confirmed:
        standing = say("triage.partly_confirmed", confirmed=group.confirmed, trials=group.trials)
    extent = say(
        "triage.extent_text", trials=group.trials, cases=group.cases, sets=say.names(group.eval_sets)
    )
    facts: dict[str, doc.Text] = {
        "triage.extent": extent,
        "column.root_cause": say.rich(
            "list.aside", text=doc.strong(root_cause(draft, group.bucket, group.subtype)), aside=standing
        ),
        "triage.fault": say.term("fault", group.fault),
        "triage.stands_out": doc.lines(*map(say.message, group.standouts)),
        "column.owner": say("triage.owner_text", owner=remedy.owner, place=remedy.place),
        "column.remediation": say.message(remedy.remediation),
        "triage.why_fix": say.message(remedy.reason),
        "column.verification": say.message(remedy.verification, eval_set=group.eval_sets),
    }
    shares = {"case": 1.9, "triage.exchange": 6.2, "diagnosis": 2.5}
    draft.add(
        doc.Heading(title, 2),
        doc.Facts([doc.Fact(say(key), text) for key, text in facts.items() if text]),
        doc.Table(
            [draft.column(key, share) for key, share in shares.items()],
            [_failure_row(draft, failure) for failure in group.representatives],
        ),
    )


def _texts(failure: Failure) -> dict[str, str]:
    return {"input": failure.input or "", "expected": failure.expected or "", "actual": failure.actual or ""}


def _failure_row(draft: Draft, failure: Failure) -> Row:
    say = draft.say
    standing = [say("triage.confidence", level=failure.confidence)]
    if failure.confirmed_by:
        standing = [say("triage.confirmed", name=failure.confirmed_by)]
    elif failure.suggested_by.startswith("model"):
        standing.append(say("triage.by_model"))
    told = [
        (say(f"column.{name}"), text or "–")
        for name, text in _texts(failure).items()
        if text or name != "expected"
    ]
    return [
        case_cell(failure.case_id, failure.eval_set),
        _labelled(draft, [*told, *particulars(say, failure, _SHOWN)]),
        doc.lines(
            diagnosis_of(draft, failure),
            say.message(failure.difference.note) if failure.difference else None,
            doc.muted(say.join(standing)),
        ),
    ]


def particulars(say: Words, failure: Failure, most: int | None = None) -> list[tuple[str, str]]:
    """Labelled quotations: the words or turns that went wrong, and what each failed check said."""
    found = [(say("triage.decisive_words"), None if failure.turns else failure.decisive_words)]
    for place, turn in enumerate(failure.turns[:most]):
        label = say("triage.cascade" if place else "triage.critical_turn", number=turn.number, kind=turn.kind)
        found.append((label, turn.text or "–"))
    for check in failure.checks[:most]:
        names = dict.fromkeys(filter(None, (check.assertion, check.method)))
        found += [
            (say("triage.failed_check"), " · ".join(names)),
            (say("triage.grader_reason"), check.explanation),
        ]
    return [(label, text) for label, text in found if text]


def _labelled(draft: Draft, texts: Sequence[tuple[str, str]]) -> doc.Text:
    return doc.lines(
        *(
            draft.say.rich("list.labelled", label=doc.strong(label), text=excerpt(text, _QUOTE))
            for label, text in texts
        )
    )


def add_doubts(draft: Draft, summary: TriageSummary) -> None:
    if not summary.doubts:
        return
    say = draft.say
    rows: list[Row] = []
    for doubt in summary.doubts:
        texts = {
            "input": doubt.input,
            "expected": doubt.expected,
            "actual": doubt.decisive_words or doubt.actual,
        }
        exchange = _labelled(draft, [(say(f"column.{name}"), text or "–") for name, text in texts.items()])
        why = say.message(doubt.difference.note) if doubt.actual else "–"
        rows.append([case_cell(doubt.case_id, doubt.eval_set), exchange, why])
    shares = {"case": 1.9, "triage.exchange": 6.2, "triage.doubt": 2.5}
    draft.subheading("triage.doubts")
    draft.paragraph("triage.doubts_found", count=len(rows))
    draft.table("triage.doubts", [draft.column(key, share) for key, share in shares.items()], rows)


def _failures_sheet(draft: Draft, summary: TriageSummary) -> Sheet:
    say = draft.say
    titles = {group.pattern_id: group.title for group in summary.groups}
    rows = [
        {
            "column.case": failure.case_id,
            "column.set": failure.eval_set,
            "column.input": failure.input,
            "column.expected": failure.expected,
            "column.actual": failure.actual,
            "column.bucket": say.term("bucket", failure.bucket),
            "column.root_cause": say.term("subtype", failure.subtype),
            "column.confidence": say.term("level", failure.confidence),
            "column.confirmed_by": failure.confirmed_by,
            "column.diagnosis": diagnosis_of(draft, failure),
            "triage.failed_check": "\n".join(
                say("list.labelled", label=label, text=text) for label, text in particulars(say, failure)
            ),
            "column.owner": say.term("owner", failure.remedy.owner),
            "column.remediation": say.message(failure.remedy.remediation),
            "column.verification": say.message(failure.remedy.verification),
            "column.pattern": titles.get(failure.pattern_id),
            "column.pattern_id": failure.pattern_id,
            "column.run": failure.run,
            "column.outcome": failure.outcome,
            "column.trial_id": failure.trial_id,
            "triage.path": _path(draft, failure),
        }
        for failure in summary.failures
    ]
    return Sheet(
        say("triage.failures_sheet"), [say(key) for key in rows[0]], [list(row.values()) for row in rows]
    )


def _path(draft: Draft, failure: Failure) -> str:
    say = draft.say
    return "\n".join(
        say.sentences(
            say.message(triage_note(f"ask_{step.question}")),
            say(f"answer.{step.answer}"),
            *map(say.message, step.evidence),
        )
        for step in failure.path
    )


def add_pattern_log(draft: Draft, log: Sequence[Mapping[str, Any]], summary: TriageSummary) -> None:
    say = draft.say
    # The view has the cause in English only.
    causes = {
        (group.pattern_id, group.subtype): say.message(group.diagnosis) for group in reversed(summary.groups)
    }
    draft.heading("triage.log")
    if not log:
        draft.paragraph("triage.log_empty")
        return
    shares = {
        "pattern": 3.2,
        "triage.log_size": 2.3,
        "root_cause": 3.6,
        "triage.log_owner": 1.9,
        "triage.log_verify": 2.1,
    }
    rows: list[Row] = [
        [
            doc.lines(entry["title"], doc.muted(entry["pattern_id"])),
            doc.lines(
                say("triage.log_cases", count=entry["cases"]),
                entry["conversations"] and say("triage.log_conversations", count=entry["conversations"]),
                doc.muted(
                    say.join(filter(None, [say.term("set_type", entry["set_type"]), entry["set_category"]]))
                ),
            ),
            doc.lines(
                root_cause(draft, entry["bucket"], entry["subtype"]),
                doc.muted(
                    causes.get((entry["pattern_id"], entry["subtype"]), entry["suspected_cause"] or "")
                ),
            ),
            doc.lines(say.term("owner", entry["owner"]), doc.muted(say.term("place", entry["place"]))),
            doc.lines(
                entry["verifying_set"],
                doc.muted(
                    say(
                        "triage.log_regression"
                        if entry["belongs_in_regression"]
                        else "triage.log_no_regression"
                    )
                ),
            ),
        ]
        for entry in log
    ]
    draft.table("triage.log", [draft.column(key, share) for key, share in shares.items()], rows)
    draft.note(say("triage.log_key"))
