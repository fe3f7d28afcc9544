from pathlib import Path

import click

from failtrail.cli import kit, loading


@click.command("ingest")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@loading.label_options
@click.option("--format", metavar="NAME", help="Read as this format or mapping, instead of recognising it.")
@click.option("--dry-run", is_flag=True, help="Show what would be stored, and store nothing.")
def command(paths: tuple[Path, ...], format: str | None, dry_run: bool, **labels: str | None) -> None:
    """Load files or folders now, with personal data removed."""
    from failtrail.flows.ingest.files import ingest, raise_load_errors

    workspace = kit.workspace()
    loads = ingest(workspace, paths, loading.labels_from(workspace, **labels), format, dry_run)
    reviews = []
    if not dry_run and any(load.source == "review" for load in loads):
        from failtrail.flows.reviews.spreadsheets import apply_reviews

        reviews = apply_reviews(workspace)
    kit.emit(
        loading.totals(loads) | {"dry_run": dry_run, "files": loads, "reviews": reviews},
        lambda: loading.tell(loads, reviews),
    )
    if dry_run:
        kit.say("Dry run: nothing was stored.", err=True)
    raise_load_errors(loads)
