from pathlib import Path
from typing import Literal

import click

from failtrail.cli import kit


@click.command("report")
@click.argument("kind", type=click.Choice(["nightly", "triage", "reevaluation"]), default="nightly")
@click.option("--agent", help="The agent.  [default: each]")
@click.option("--agent-version", "version", help="The version to judge.  [default: the newest]")
@click.option(
    "--as-of", "--date", "as_of", metavar="DATE", help="Take in what happened up to the end of DATE."
)
@click.option(
    "--language", type=click.Choice(["en", "zh"]), help="The report's language.  [default: the workspace's]"
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="A folder.  [default: reports/]"
)
def command(
    kind: Literal["nightly", "triage", "reevaluation"],
    agent: str | None,
    version: str | None,
    as_of: str | None,
    language: str | None,
    out: Path | None,
) -> None:
    """Write a report as Word, HTML and Markdown, from what `run` has processed.

    No earlier report is overwritten. If one already says the same, its files are named.
    """
    from dataclasses import replace

    from failtrail.flows.publish.reporting import write_report

    workspace = kit.workspace()
    if language:
        workspace = replace(workspace, settings=workspace.settings.model_copy(update={"language": language}))
    paths = write_report(workspace, kind, agent, kit.as_of(as_of, workspace), out, version, is_routine=False)
    kit.emit({"reports": paths}, lambda: kit.say("\n".join(map(str, paths))))
