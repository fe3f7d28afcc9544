import textwrap
from collections.abc import Callable
from typing import Any

import click

from failtrail.cli import kit
from failtrail.reports.messages import ENGLISH, english
from failtrail.reports.plain import counted, excerpt

_STORED_AS = {"agent": "agent_quality", "test": "eval_setup", "infrastructure": "infrastructure"}


def _whose_fault_option(about: str) -> Callable[[kit.Function], kit.Function]:
    """Takes the words that failtrail prints, and the names that it stores."""
    return click.option(
        "--whose-fault",
        "--bucket",
        "bucket",
        type=click.Choice(list(dict.fromkeys([*_STORED_AS, *_STORED_AS.values()]))),
        metavar=f"[{'|'.join(_STORED_AS)}]",
        callback=lambda _context, _option, word: _STORED_AS.get(word, word),
        help=about,
    )


def _cause(bucket: str | None, subtype: str | None) -> str:
    return f"{ENGLISH.term('bucket', bucket).lower()}'s fault ({ENGLISH.term('subtype', subtype)})"


@click.group("failures")
def command() -> None:
    """See whose fault each failed test is, and confirm or correct it."""


@command.command("list")
@click.option("--agent", metavar="NAME", help="Only this agent.")
@click.option("--agent-version", "version", metavar="VERSION", help="Only this version.")
@click.option("--pattern", "pattern_id", metavar="ID", help="Only this pattern.")
@_whose_fault_option("Only the failures that are its fault.")
@click.option("--unconfirmed", is_flag=True, help="Only those that nobody has decided on.")
@click.option(
    "--limit", type=click.IntRange(min=1), help="At most this many.  [default: 50; all with --json]"
)
def list_command(limit: int | None, **filters: Any) -> None:
    """List failed and errored trials, newest first."""
    from failtrail.flows.triage.failures import list_failures

    limit = limit or (None if kit.wants_json() else 50)
    failures = list_failures(kit.db(), limit=limit, **filters)

    def tell() -> None:
        if not failures:
            return kit.say("No triaged failures match. Newly loaded results are triaged by `failtrail run`.")
        rows = [
            vars(failure)
            | {
                "input": excerpt(failure.input or "", 60),
                "whose fault": ENGLISH.term("bucket", failure.bucket),
                "root cause": ENGLISH.term("subtype", failure.subtype),
            }
            for failure in failures
        ]
        cause = ["whose fault", "root cause", "confidence", "confirmed_by"]
        kit.table(rows, ["trial_id", "eval_set", "input", *cause, "pattern_id"])
        more = " There may be more: raise --limit." if len(failures) == limit else ""
        kit.say(f"`failtrail failures show TRIAL_ID` gives the evidence.{more}")

    kit.emit(failures, tell)


@command.command("show")
@click.argument("trial_id")
def show_command(trial_id: str) -> None:
    """Show one failure with each question asked and its evidence."""
    from failtrail.flows.triage.failures import find_failure
    from failtrail.reports.triage.failures import particulars

    failure = find_failure(kit.db(), trial_id)

    def tell() -> None:
        kit.say(f"{failure.agent}, set {failure.eval_set}, case {failure.case_id}, run {failure.run}")
        for label, text in (
            ("Input", failure.input),
            ("Expected", failure.expected),
            ("Reply", failure.actual),
        ):
            kit.say(f"{label + ':':<10}{textwrap.shorten(text or '(none)', 600, placeholder=' ...')}")
        for label, text in particulars(ENGLISH, failure):
            kit.say(f"{label}: {textwrap.shorten(text, 600, placeholder=' ...')}")
        if failure.difference:
            kit.say(english(failure.difference.note))
        kit.say()
        for step in failure.path:
            answer = "Could not be checked" if step.answer == "unchecked" else step.answer.title()
            kit.say(f"{english(step.asked)} {answer}.")
            for sign in step.evidence:
                kit.say(f"    {english(sign)}")
        suggested = _cause(failure.suggested_bucket, failure.suggested_subtype)
        kit.say(f"\nSuggested: {suggested}, at {failure.confidence} confidence, by {failure.suggested_by}")
        if failure.confirmed_by:
            kit.say(f"Confirmed: {_cause(failure.bucket, failure.subtype)}, by {failure.confirmed_by}")
        fix = failure.remedy
        kit.say(f"For the {fix.owner} ({fix.place}): {english(fix.remediation)} {english(fix.verification)}")
        kit.say(f"Why this fix: {english(fix.reason)}")

    kit.emit(failure, tell)


@command.command("confirm")
@click.argument("ids", metavar="ID...", nargs=-1)
@click.option(
    "--pattern", "patterns", metavar="ID", multiple=True, help="Every failed trial of this pattern."
)
@_whose_fault_option("Correct whose fault it is.")
@click.option(
    "--root-cause",
    "--subtype",
    "subtype",
    metavar="NAME",
    help="Correct the root cause, such as outdated_expected.",
)
@kit.decision_options
def confirm_command(ids: tuple[str, ...], patterns: tuple[str, ...], **decision: Any) -> None:
    """Uphold the suggested root cause, or correct it.

    An ID is a trial's, a case's (its newest failure) or a pattern's. The decision carries to the same
    failure in later runs, and never changes a score or a verdict.
    """
    from collections import Counter

    from failtrail.flows.triage.decisions import decide_failures

    if not ids and not patterns:
        raise click.UsageError("Name a trial, a case or a pattern. `failtrail failures list` shows them.")
    failures = kit.decide(decide_failures, [*ids, *patterns], **decision)

    def tell() -> None:
        for cause, count in Counter(_cause(one.bucket, one.subtype) for one in failures).most_common():
            kit.say(f"{counted(count, 'failure')} confirmed as {cause}.")

    kit.emit({"confirmed": len(failures), "failures": failures}, tell)
