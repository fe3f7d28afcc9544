from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from failtrail.cli import kit
from failtrail.model.errors import FailtrailError
from failtrail.reports.advice import next_steps
from failtrail.reports.messages import as_document, english
from failtrail.reports.plain import excerpt, percent

if TYPE_CHECKING:
    from failtrail.model.comparison import Comparison

_LISTS = ("regressed", "fixed", "still_failing", "flaky", "ungraded", "added", "removed", "edited")
_SHOWN = 10


@click.command("compare")
@click.argument("base", required=False)
@click.argument("new", required=False)
@click.option("--agent", help="Look among this agent's runs only.")
@click.option(
    "--spec",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The test set or eval.yaml, whose defects may be the cause.",
)
def command(base: str | None, new: str | None, agent: str | None, spec: Path | None) -> None:
    """Say whether one version or run does better than another.

    With no names, the newest version is compared with the live one. Name one paired-preference run
    to compare its two sides.
    """
    from failtrail.flows.gate.compare import compare, compare_with_baseline
    from failtrail.flows.gate.waiving import the_agent
    from failtrail.operations.lint import spec_findings

    findings = spec_findings(spec) if spec else []
    db = kit.db()
    if base is not None:
        comparison = compare(db, base, new, agent=agent, findings=findings)
    elif found := compare_with_baseline(db, the_agent(db, agent), findings=findings):
        comparison = found
    else:
        raise FailtrailError("The newest results have nothing earlier to compare with. Name two runs.")
    kit.emit(as_document(comparison) | {"next_steps": next_steps(comparison)}, lambda: _tell(comparison))


def _tell(result: Comparison) -> None:

    kit.say(f"{result.verdict.replace('_', ' ').upper()}: {result.new.label} against {result.base.label}")
    kit.say(f"Cases: {result.wins} won, {result.ties} tied, {result.losses} lost; p = {result.p_value:.3g}")
    if result.run_record:
        kit.say("Repeats, which do not vote: {} won, {} tied, {} lost".format(*result.run_record))
    said = [found.evidence for found in result.causes]
    for found in result.causes:
        kit.say(
            f"  - {'Cause' if found is result.causes[0] else 'Also'}: {found.cause}. {english(found.evidence)}"
        )
    for note in result.notes:
        if note not in said:
            kit.say(f"  - {english(note)}")
    for step in next_steps(result):
        kit.say(f"What to do: {english(step)}")

    sides = [
        {
            "side": side.label,
            "rate": percent(side.rate),
            "cases graded": side.cases,
            "trials": side.trials,
            "ungraded": side.trials_ungraded,
            "pass^1, pass^2...": [f"{share:.3f}" for share in side.pass_k],
        }
        for side in (() if result.is_paired else (result.base, result.new))
    ]
    sets = [
        {
            "set": s.name,
            "base": percent(s.base_rate),
            "new": percent(s.new_rate),
            "won": s.wins,
            "tied": s.ties,
            "lost": s.losses,
        }
        for s in result.sets
    ]
    costs = [
        {
            "a trial's": c.measure,
            "base": f"{c.base:.5g}",
            "new": f"{c.new:.5g}",
            "change": f"{c.ratio - 1:+.0%}" if c.ratio else "-",
        }
        for c in result.costs
    ]
    arms = [
        {"activated": name, "stimuli": f"{sum(states)} of {len(states)}"}
        for name, arm in (("alone", "isolated"), ("in its plugin", "plugin"))
        if (
            states := [
                s for found in result.activation if found.expected and (s := getattr(found, arm)) is not None
            ]
        )
    ]
    for rows in (sides, sets, costs, arms):
        if rows:
            kit.say()
            kit.table(rows)
    _tell_cases(result)


def _tell_cases(result: Comparison) -> None:

    for name in _LISTS:
        if cases := getattr(result, name):
            kit.say(f"\n{name.replace('_', ' ').capitalize()} ({len(cases)})")
            for case in cases[:_SHOWN]:
                question = "" if case.input == case.case_id else excerpt(case.input, 80)
                place = f"{case.eval_set}: " if len(result.sets) > 1 else ""
                kit.say(f"  {place}{excerpt(case.case_id, 60)}  {question}".rstrip())
            if len(cases) > _SHOWN:
                kit.say(f"  and {len(cases) - _SHOWN} more; --json lists all")
