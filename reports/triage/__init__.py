"""The triage report: why one version's trials failed, and what to do about it."""

from dataclasses import replace
from datetime import date

from failtrail.model.readiness import Readiness
from failtrail.model.settings import Settings
from failtrail.model.triage import SUBTYPES, Action, TriageSummary
from failtrail.reports import document as doc
from failtrail.reports import scores
from failtrail.reports.contents import TriageContents
from failtrail.reports.draft import Draft, Row
from failtrail.reports.triage.failures import (
    add_doubts,
    add_failure_analysis,
    add_infrastructure_check,
    add_pattern_log,
)
from failtrail.reports.triage.owners import BETWEEN_OWNERS, with_owners
from failtrail.reports.triage.rationale import TOP_ACTIONS, add_rationale, evidence_for


def build(contents: TriageContents, settings: Settings, day: date, *, is_archived: bool = True) -> doc.Report:
    draft, readiness = Draft(settings, day), contents.readiness
    owners = {entry["pattern_id"]: entry["owner"] for entry in contents.failure_pattern_log}
    summary = with_owners(contents.summary, owners, draft.say)
    contents = replace(contents, summary=summary)
    scores.add_verdict(draft, readiness)
    _add_overview(draft, contents)
    draft.heading("triage.scores")
    scores.add_scores(draft, readiness)
    draft.heading("triage.readiness")
    draft.paragraph("triage.verdict_stands")
    scores.add_reasons(draft, readiness)
    add_doubts(draft, summary)
    add_infrastructure_check(draft, readiness, summary)
    add_failure_analysis(draft, summary)
    add_rationale(draft, readiness, summary)
    add_pattern_log(draft, contents.failure_pattern_log, summary)
    _add_systemic(draft, summary)
    _add_action_items(draft, summary)
    _add_checklist(draft, readiness, summary)
    _add_human_review(draft, contents)
    _add_retention(draft, is_archived)
    thresholds = draft.say("triage.thresholds", share=settings.triage.systemic_share)
    scores.add_run_inputs(draft, readiness, contents.files, thresholds)
    return draft.finish("triage", readiness.agent, scores.version_name(draft, readiness.agent_version))


def _add_overview(draft: Draft, contents: TriageContents) -> None:
    say, summary = draft.say, contents.summary
    if summary.untriaged:
        draft.add(doc.Paragraph(doc.strong(say("triage.untriaged", count=summary.untriaged), "warn")))
    if summary.failures:
        cases = len({(failure.eval_set, failure.case_id) for failure in summary.failures})
        total = doc.Figure(
            f"{len(summary.failures):,}", say("triage.failures"), say("triage.in_cases", cases=cases)
        )
        buckets = [
            doc.Figure(
                f"{summary.buckets.get(bucket, 0):,}", say.term("bucket", bucket), say(f"triage.{bucket}")
            )
            for bucket in reversed(SUBTYPES)
        ]
        draft.add(doc.Figures([total, *buckets]))
    if summary.fix:
        draft.add(doc.Paragraph(say.message(summary.fix.note)))
    draft.heading("triage.top_actions")
    if summary.actions:
        draft.add(
            doc.Bullets(
                [_action(draft, summary, action) for action in summary.actions[:TOP_ACTIONS]], "number"
            )
        )
    else:
        draft.paragraph("triage.no_actions_yet" if contents.readiness.reasons else "triage.no_actions")


def _subjects(draft: Draft, summary: TriageSummary, action: Action) -> str | None:
    titles = {group.pattern_id: group.title for group in summary.groups}
    named = [
        draft.quoted(title, 90) for pattern_id in action.pattern_ids if (title := titles.get(pattern_id))
    ]
    return draft.say("triage.action_patterns", titles=draft.say.join(named, limit=2)) if named else None


def _action(draft: Draft, summary: TriageSummary, action: Action) -> doc.Text:
    say, remedy = draft.say, action.remedy
    reach = {"trials": action.trials, "cases": action.cases, "sets": say.names(action.eval_sets)}
    return doc.lines(
        doc.strong(say.message(remedy.remediation)),
        evidence_for(draft.say, action),
        _subjects(draft, summary, action),
        doc.muted(say("triage.action", owner=remedy.owner, place=remedy.place, **reach)),
    )


def _add_systemic(draft: Draft, summary: TriageSummary) -> None:
    say = draft.say
    draft.heading("triage.systemic")
    found: list[doc.Text] = [
        say.rich(
            "triage.systemic_found",
            count=call.count,
            total=call.total,
            dimension=call.dimension,
            value=doc.strong(say.term(call.dimension, call.value)),
        )
        for call in summary.systemic
    ]
    if found:
        draft.add(doc.Bullets(found), doc.Paragraph(say("triage.systemic_advice")))
    else:
        draft.paragraph("triage.systemic_none", share=draft.settings.triage.systemic_share)


def _add_action_items(draft: Draft, summary: TriageSummary) -> None:
    say = draft.say
    draft.heading("triage.actions")
    if not summary.actions:
        draft.paragraph("triage.nothing_to_check")
        return
    columns = [
        draft.column("triage.action_column", 4),
        draft.column("owner", 2.6),
        draft.column("triage.priority", 2),
        draft.column("verification", 3.2),
        draft.column("trials", 0.9, numeric=True),
    ]
    rows: list[Row] = [
        [
            doc.lines(
                (doc.strong(f"{number}."), " ", say.message(action.remedy.remediation)),
                doc.muted(say.join(action.pattern_ids, limit=4)),
            ),
            doc.lines(
                *say.term("owner", action.remedy.owner).split(BETWEEN_OWNERS),
                doc.muted(say.term("place", action.remedy.place)),
            ),
            say.message(action.priority),
            say.message(action.remedy.verification, eval_set=action.eval_sets),
            f"{action.trials:,}",
        ]
        for number, action in enumerate(summary.actions, 1)
    ]
    draft.table("triage.actions", columns, rows)


def _add_checklist(draft: Draft, readiness: Readiness, summary: TriageSummary) -> None:
    say, steps = draft.say, []
    if broken := sorted({one.eval_set for one in summary.failures if one.bucket == "infrastructure"}):
        steps.append(say("triage.check_rerun", sets=say.names(broken)))
    if count := summary.buckets.get("eval_setup"):
        steps.append(say("triage.check_eval", count=count))
    if summary.doubts:
        steps.append(say("triage.check_doubts", count=len(summary.doubts)))
    steps += [say(f"triage.check_{step}") for step in ("export", "owner", "fix", "compare")]
    unmet = [result.name for result in readiness.sets if result.holds_release or result.critical_failed]
    steps.append(
        say("triage.check_gates", sets=say.names(unmet)) if unmet else say("triage.check_gates_hold")
    )
    if count := summary.subtypes.get("platform_limitation"):
        steps.append(say("triage.check_platform", count=count))
    else:
        steps.append(say("triage.check_platform_later", fixes=draft.settings.triage.platform_after_fixes))
    steps.append(say("triage.check_guard"))
    draft.heading("triage.checklist")
    draft.add(doc.Bullets(steps, "check"))


def _add_human_review(draft: Draft, contents: TriageContents) -> None:
    say, readiness, summary = draft.say, contents.readiness, contents.summary
    counts = {
        "eval": summary.buckets.get("eval_setup", 0),
        "systemic": len(summary.systemic),
        "feasible": len(summary.actions),
        "regress": sum(result.trials_passed for result in readiness.sets),
        "platform": summary.subtypes.get("platform_limitation", 0),
        "targets": sum(result.provisional for result in readiness.sets),
    }
    points = [
        say(f"triage.review_{point}", count=count, total=len(readiness.sets), tier=readiness.risk_tier)
        for point, count in counts.items()
    ]
    draft.heading("triage.review")
    draft.paragraph("triage.review_intro")
    draft.add(doc.Bullets(points, "check"), doc.Facts([doc.Fact(say("triage.review_signature"), "")]))


def _add_retention(draft: Draft, is_archived: bool) -> None:
    say, days = draft.say, draft.settings.privacy.retention_days
    kept = say("triage.retention_archive" if is_archived else "triage.retention_nothing")
    own_rule = say("triage.retention_days", days=days) if days and is_archived else None
    draft.heading("triage.retention")
    draft.add(doc.Paragraph(say.sentences(say("triage.retention_text"), kept, own_rule)))
