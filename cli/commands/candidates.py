from pathlib import Path
from typing import Any

import click

from failtrail.cli import kit
from failtrail.model.candidates import ListedCandidate
from failtrail.reports.messages import ENGLISH
from failtrail.reports.plain import excerpt

_FORMATS = ("copilot-studio", "copilot-studio-conversations", "promptfoo", "inspect", "vally", "jsonl")
_SHOWN_CHARACTERS = 70


@click.group("candidates")
def command() -> None:
    """Review and export the regression cases drafted from patterns."""


@command.command("list")
@click.option("--agent", help="Only this agent's.")
@click.option("--pattern", "pattern_id", help="Only this pattern's.")
@click.option(
    "--status", type=click.Choice(["draft", "approved", "rejected"]), help="Only those with this status."
)
def list_(agent: str | None, pattern_id: str | None, status: str | None) -> None:
    """List candidates, the most urgent pattern's first."""
    from failtrail.flows.regression.candidates import list_candidates

    found = list_candidates(kit.db(), agent=agent, pattern_id=pattern_id, status=status)

    def human() -> None:
        if not found and (agent or pattern_id or status):
            return kit.say("No candidate matches.")
        if not found:
            return kit.say("No candidates. `failtrail run` drafts them from patterns in users' feedback.")
        rows = [
            vars(row)
            | {
                "input": excerpt(row.input, _SHOWN_CHARACTERS),
                "expected": row.expected_source or "needed",
            }
            for row in found
        ]
        kit.table(rows, ["candidate_id", "agent", "pattern_id", "status", "behaviour", "expected", "input"])

    kit.emit(found, human)


@command.command()
@click.argument("candidate_id")
def show(candidate_id: str) -> None:
    """Show one candidate in full."""
    from failtrail.flows.regression.candidates import find_candidate

    found = find_candidate(kit.db(), candidate_id)
    kit.emit(found, lambda: _describe(found))


def _describe(case: ListedCandidate) -> None:
    source = (case.expected_source or "").replace("_", " ")
    parts = {
        "Candidate": f"{case.candidate_id}, {case.status}"
        + f" ({case.reviewed_by})" * bool(case.reviewed_by),
        "Pattern": f"{case.pattern_id}  {case.pattern}",
        "Neighbour of": case.neighbour_of,
        "Earlier turns": "\n".join(f"{turn['role']}: {turn['content']}" for turn in case.earlier_turns),
        "Question": case.input,
        "Bad reply": case.bad_reply,
        "Behaviour": case.behaviour,
        "Expected": case.expected and f"{case.expected}\n(source: {source})",
        "Assertions": case.editable["assertions"],
        "Runs as": f"{case.method}, in the set {case.eval_set}, class {case.regression_class}",
        "Context": case.context,
        "Signals": ", ".join(dict.fromkeys(filter(None, (case.signal_id, case.expected_signal_id)))),
        "Look at": "\n".join(ENGLISH.term("caution", code) for code in case.cautions),
    }
    for label, text in parts.items():
        if text:
            kit.say(f"{label:<15}" + text.replace("\n", "\n" + " " * 15))


def _set_status(ids: tuple[str, ...], status: str, actor: str, reason: str | None) -> None:
    from failtrail.flows.regression.decisions import decide_candidates

    decided = kit.decide(decide_candidates, ids, status, actor=actor, reason=reason)

    def human() -> None:
        if not decided:
            kit.say("No drafts are left there. Name a candidate by its own id to change a decision.")
        for one in decided:
            lack = ", but has no expected answer; `candidates edit` can give it one"
            kit.say(f"{one.candidate_id} is {status}{lack * (status == 'approved' and one.needs_expected)}.")

    kit.emit(decided, human)


@command.command()
@click.argument("ids", nargs=-1, required=True)
@kit.decision_options
def approve(ids: tuple[str, ...], actor: str, reason: str | None) -> None:
    """Approve candidates as regression cases. A pattern's id stands for its drafts."""
    _set_status(ids, "approved", actor, reason)


@command.command()
@click.argument("ids", nargs=-1, required=True)
@kit.decision_options
def reject(ids: tuple[str, ...], actor: str, reason: str | None) -> None:
    """Turn candidates down for good. A pattern's id stands for its drafts."""
    _set_status(ids, "rejected", actor, reason)


@command.command()
@click.argument("candidate_id")
@click.option("--input", help="The question.")
@click.option("--expected", help="The expected answer.")
@click.option(
    "--assertion",
    "assertions",
    multiple=True,
    help="A check, in place of all the drafted ones; may be repeated. Begin it with [tool_call] or [backend] "
    "if that is its evidence.",
)
@click.option("--behaviour", help="answer, hand_off or refuse.")
@click.option("--method", help="compare_meaning, exact_match, keyword_match or rubric.")
@click.option("--set", "eval_set", help="The test set.")
@click.option("--class", "regression_class", help="regression, gate-only or exploratory.")
@click.option("--external-id", help="The case's id in a tool that gives cases ids of its own.")
@click.option("--status", help="draft, approved or rejected.")
@kit.decision_options
def edit(candidate_id: str, actor: str, reason: str | None, **changes: Any) -> None:
    """Change a candidate. It keeps its id, and "" clears a field."""
    from failtrail.flows.regression.decisions import decide_candidate

    changes["assertions"] = "\n".join(changes["assertions"]) if changes["assertions"] else None
    if all(value is None for value in changes.values()):
        raise click.UsageError("Name something to change, such as --expected.")
    edited = kit.decide(decide_candidate, candidate_id, actor=actor, reason=reason, **changes)
    kit.emit(edited, lambda: _describe(edited))


@command.command()
@click.option(
    "--format",
    type=click.Choice(_FORMATS),
    help="The tool that will run them. copilot-studio holds only cases of one question.  "
    "[default: Copilot Studio, with a second file for the cases that need earlier turns]",
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="A folder.  [default: candidates/export]"
)
@click.option("--drafts", is_flag=True, help="Add the candidates that nobody has reviewed.")
@click.option("--agent", help="Only this agent's.")
def export(format: str | None, out: Path | None, drafts: bool, agent: str | None) -> None:
    """Write the approved cases for an eval tool."""
    from failtrail.flows.regression.exporting import export_cases

    workspace = kit.workspace()
    done = export_cases(workspace, format, out or workspace.candidates / "export", agent=agent, drafts=drafts)
    for candidate_id, why in done.left_out.items():
        kit.say(f"{candidate_id} was left out. {why}", err=True)

    def human() -> None:
        if not done.files and not done.left_out:
            advice = "`failtrail run` drafts them." if drafts else "Approve some, or add --drafts."
            return kit.say(f"There are no cases to export. {advice}")
        left_out = f" Left out: {len(done.left_out)}." if done.left_out else ""
        kit.say(
            f"Cases written: {done.cases}. Without an expected answer: {len(done.without_expected)}.{left_out}"
        )
        for path in done.files:
            kit.say(path)

    kit.emit(done, human)
