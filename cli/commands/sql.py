import sys

import click

from failtrail.cli import kit


@click.command("sql")
@click.argument("query")
@click.option(
    "--format",
    "output",
    type=click.Choice(["table", "csv", "json", "parquet"]),
    default="table",
    show_default=True,
    help="How to print the rows.",
)
def command(query: str, output: str) -> None:
    """Query your data with read-only SQL.

    QUERY may be - for standard input. `SHOW TABLES` lists the views.
    """
    from failtrail.operations.reading import asking

    output = "json" if kit.wants_json() else output
    if output == "parquet" and sys.stdout.isatty():
        raise click.UsageError("Parquet is not text. Send it to a file: ... --format parquet > rows.parquet")
    with asking(kit.workspace(), sys.stdin.read() if query == "-" else query) as result:
        if output == "parquet":
            from pyarrow import parquet

            parquet.write_table(result.to_arrow_table(), sys.stdout.buffer)
            return
        names = _distinct(result.columns)
        rows = [dict(zip(names, row, strict=True)) for row in result.fetchall()]
    if output == "json":
        kit.print_json(rows)
    elif output == "csv":
        from failtrail.reports.spreadsheet import csv_bytes

        click.echo(
            csv_bytes(names, [list(row.values()) for row in rows]).decode("utf-8-sig").encode(), nl=False
        )
    else:
        kit.table(rows, names)


def _distinct(names: list[str]) -> list[str]:
    return [
        f"{name}_{names[:at].count(name)}" if name in names[:at] else name for at, name in enumerate(names)
    ]
