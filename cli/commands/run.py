import os

import click

from failtrail.cli import kit, loading
from failtrail.model.errors import FailtrailError
from failtrail.reports.plain import counted


@click.command("run")
@click.option("--as-of", metavar="DATE", help="Take events up to the end of this day.  [default: now]")
def command(as_of: str | None) -> None:
    """Load what is new, find what went wrong, and write reports.

    This is the nightly run. It pulls your sources, loads inbox/, finds patterns, triages failed tests,
    drafts regression cases, writes reports and sends notifications.
    """
    from failtrail.flows.publish.breakdowns import open_for_run

    workspace = open_for_run(kit.workspace_folder(), "nightly")
    if os.environ.get("PREFECT_API_URL"):
        from failtrail.flows.scheduled.definitions import run_night
    else:
        from failtrail.flows.nightly import run_night
    night = run_night(workspace, kit.as_of(as_of, workspace))

    def tell() -> None:
        loading.tell(night.loads, night.reviews)
        for path in night.reports:
            kit.say(f"Report: {path}")
        if not night.failures:
            from failtrail.operations.patterns import list_patterns

            _, total = list_patterns(kit.db(), status="open")
            if total:
                kit.say(f"{counted(total, 'open pattern')}. See `failtrail patterns list`.")
            else:
                kit.say("No pattern is open. `failtrail status` shows what has been loaded.")

    told = {name: getattr(night, name) for name in ("as_of", "loads", "reports", "reviews", "failures")}
    kit.emit(loading.totals(night.loads) | told, tell)
    if night.failures:
        raise FailtrailError(night.account)
