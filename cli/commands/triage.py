from pathlib import Path

import click

from failtrail.cli import kit, loading
from failtrail.reports.messages import ENGLISH, english
from failtrail.reports.plain import counted, excerpt

SHOWN_ACTIONS = 5


@click.command("triage")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="DIR",
    default=".",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the report goes.  [default: here]",
)
@click.option(
    "--settings",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A failtrail.toml with targets, ground truth or a judge.",
)
@click.option("--agent", metavar="NAME", help="The agent.")
@click.option("--agent-version", metavar="VERSION", help="The agent's version.")
@click.option("--set", "eval_set", metavar="NAME", help="The test set.")
@click.option("--language", type=click.Choice(["en", "zh"]), help="The report's language.  [default: en]")
def command(
    paths: tuple[Path, ...], out: Path, settings: Path | None, language: str | None, **labels: str | None
) -> None:
    """Give a verdict and a report on eval exports, with no workspace.

    Nothing is kept but the report. It exits with 0 whatever the verdict; `gate` is the command for CI.
    """
    from failtrail.model.batch import Labels
    from failtrail.operations.standalone import triage_files
    from failtrail.reports.triage.rationale import evidence_for

    done = triage_files(
        paths,
        out,
        Labels(agent=labels["agent"], agent_version=labels["agent_version"], eval_set=labels["eval_set"]),
        settings,
        language,
    )
    agents = [
        {"agent": readiness.agent, "agent_version": readiness.agent_version, "verdict": readiness.verdict}
        | {"reasons": [english(reason) for reason in readiness.reasons], "failures": len(summary.failures)}
        | {
            name: getattr(summary, name)
            for name in ("buckets", "subtypes", "systemic", "fix", "actions", "doubts")
        }
        for readiness, summary in done.agents
    ]

    def tell() -> None:
        loading.tell(done.loads, reviews=())
        for readiness, summary in done.agents:
            kit.say(
                f"\n{' '.join(filter(None, (readiness.agent, readiness.agent_version)))}: {readiness.verdict}"
            )
            for text in [english(said) for said in readiness.reasons] + [
                ENGLISH(
                    "triage.systemic_found",
                    **vars(call) | {"value": ENGLISH.term(call.dimension, call.value)},
                )
                for call in summary.systemic
            ]:
                kit.say(f"  {text}")
            if summary.fix:
                kit.say(f"  {english(summary.fix.note)}")
            if summary.failures:
                counts = ", ".join(
                    f"{ENGLISH.term('bucket', bucket).lower()} {count:,}"
                    for bucket, count in summary.buckets.items()
                )
                kit.say(f"  Whose fault, as suggested: {counts}.")
            for number, action in enumerate(summary.actions[:SHOWN_ACTIONS], start=1):
                fix = action.remedy
                kit.say(
                    f"  {number}. {english(fix.remediation)} ({counted(action.cases, 'case')}; {fix.owner})"
                )
                kit.say(f"     {evidence_for(ENGLISH, action)}")
            if summary.doubts:
                kit.say(f"  Passes that look wrong, and still count as passes: {len(summary.doubts):,}")
            for doubt in summary.doubts[:SHOWN_ACTIONS]:
                kit.say(f"     {excerpt(doubt.input or doubt.case_id, 60)}  {english(doubt.difference.note)}")
        kit.say()
        for path in done.reports:
            kit.say(f"Report: {path}")

    for warning in done.warnings:
        kit.say(warning, err=True)
    verdict = done.agents[0][0].verdict
    document = {"verdict": verdict, "reports": done.reports, "agents": agents, "warnings": done.warnings}
    kit.emit(loading.totals(done.loads) | document, tell)
