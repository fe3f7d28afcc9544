import os
from pathlib import Path
from textwrap import indent

import click

from failtrail.cli import kit
from failtrail.model.errors import FailtrailError
from failtrail.model.patterns import Pattern
from failtrail.reports.plain import counted


@click.command("demo")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path | None) -> None:
    """Try failtrail on a month of made-up data.

    It makes a workspace in DIR, or else in failtrail-demo, runs two nights and says what they found.
    """
    from itertools import count

    from failtrail.operations.demo import run_demo
    from failtrail.operations.patterns import list_patterns
    from failtrail.operations.reading import reading

    if folder is None and kit.workspace_folder() != Path():
        folder = kit.workspace_folder()
    free_names = (Path("failtrail-demo" + (f"-{number}" if number > 1 else "")) for number in count(1))
    folder = folder or next(name for name in free_names if not name.exists())
    kit.say(
        "Making a month of exports for a bicycle shop's support agent, and running two nights...", err=True
    )
    workspace, night = run_demo(folder)
    if night.failures:
        raise FailtrailError(night.account)
    with reading(workspace) as db:
        patterns, _ = list_patterns(db)

    def tell() -> None:
        kit.say(f"\nfailtrail found {counted(len(patterns), 'pattern')} of failure. Among them:")
        for pattern in patterns:
            if story := _story(pattern):
                kit.say(f"\n  {pattern.pattern_id}  {pattern.title}")
                kit.say(indent(story, " " * 10))
        kit.say("\nOpen these (each is also there as .docx and .md):")
        for path in night.reports:
            if path.suffix == ".html":
                kit.say(f"  {path}")
        kit.say("Then try:")
        # Under `uv run`, failtrail is not on the user's own PATH.
        program = "uv run --no-dev failtrail" if "UV_RUN_RECURSION_DEPTH" in os.environ else "failtrail"
        for words in ("patterns list", "gate", "compare 2.3 2.4", "candidates list", "review"):
            kit.say(f'  {program} -w "{folder}" {words}')

    kit.emit({"workspace": workspace.root, "reports": night.reports}, tell)


def _story(pattern: Pattern) -> str | None:
    if pattern.status == "escalating":
        return (
            f"Spiking: {pattern.this_week} complaints this week, against {pattern.last_week} the week before."
        )
    if pattern.status == "regressed":
        return f"Back again, after it was fixed in {pattern.fixed_in}."
    if pattern.conversations or not pattern.detected:
        return None
    found = f"Nobody reported this. failtrail found it by reading {pattern.detected} chats."
    if pattern.status == "resolved":
        return f"{found}\nIt is fixed in {pattern.fixed_in}: the tests drafted from those chats now pass."
    return f"{found} It is new this week." if pattern.status == "new" else None
