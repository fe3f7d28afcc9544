from datetime import UTC, datetime

import click

from failtrail.cli import kit, loading


@click.command("pull")
@click.argument("names", metavar="[SOURCE]...", nargs=-1)
@click.option("--since", metavar="DATE", help="Read again from this day. Nothing is stored twice.")
def command(names: tuple[str, ...], since: str | None) -> None:
    """Fetch what is new from the services in your settings, and link tickets to agents."""
    from failtrail.flows.ingest.pulls import chosen_sources, pull_source, raise_failures
    from failtrail.flows.ingest.tickets import link_tickets

    workspace = kit.workspace()
    day = workspace.day_of(kit.moment(since, workspace)) if since else None
    pulled = [
        pull_source(workspace, datetime.now(UTC), name, day) for name in chosen_sources(workspace, names)
    ]
    relinked = link_tickets(workspace)
    loads = [load for outcome in pulled for load in outcome.loads]

    def tell() -> None:
        if loads:
            loading.tell(loads)
        for outcome in pulled:
            if not outcome.loads and not outcome.error:
                kit.say(f"{outcome.name}: nothing new.")
        if relinked:
            kit.say(f"{relinked:,} stored tickets were linked anew by [tickets].")
        elif not pulled:
            kit.say("There is no source to pull. Add one under [sources] in failtrail.toml.")

    kit.emit(loading.totals(loads) | {"sources": pulled, "relinked": relinked}, tell)
    raise_failures(*pulled)
