"""What every command shares: the workspace, common options and output."""

from __future__ import annotations

import getpass
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from failtrail.reports.messages import as_document
from failtrail.reports.plain import one_line, printable

if TYPE_CHECKING:
    from failtrail.model.workspace import Workspace
    from failtrail.operations.reading import Reader

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])


def workspace_folder() -> Path:
    return Path(click.get_current_context().meta["workspace"])


def workspace() -> Workspace:
    from failtrail.model.workspace import Workspace
    from failtrail.operations.upgrading import upgrade_redaction

    opened = Workspace.open(workspace_folder())
    if notice := upgrade_redaction(opened):
        click.echo(notice, err=True)
    return opened


def db() -> Reader:
    """Open until the command ends, so a command that writes must ask for it afterwards."""
    from failtrail.operations.reading import reading

    return click.get_current_context().with_resource(reading(workspace()))


def decide(action: Callable[..., Result], /, *args: Any, **arguments: Any) -> Result:
    from failtrail.flows.reviews import deciding

    return deciding.decide(workspace(), action, *args, **arguments)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def _note_json(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        context.meta["json"] = True


def json_option(function: Function) -> Function:
    about = "Print one JSON document and nothing else."
    return click.option("--json", is_flag=True, expose_value=False, callback=_note_json, help=about)(function)


def _note_workspace(context: click.Context, _: click.Parameter, folder: str | None) -> None:
    if folder is not None:
        context.meta["workspace"] = folder


def workspace_option(function: Function) -> Function:
    """Lets -w follow the command too. The program's own help describes it."""
    option = click.option("-w", "--workspace", hidden=True, expose_value=False, callback=_note_workspace)
    return option(function)


def decision_options(function: Function) -> Function:
    by = click.option("--by", "actor", default=getpass.getuser, help="Who decides.  [default: your login]")
    return by(click.option("--reason", help="Why.")(function))


def moment(text: str, workspace: Workspace) -> datetime:
    """An ISO date or time, in the workspace's zone unless it names one."""
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        raise click.UsageError(f"{text} is not a time. Write 2027-03-31 or 2027-03-31T14:00.") from None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=workspace.settings.zone)).astimezone(UTC)


def as_of(text: str | None, workspace: Workspace) -> datetime:
    """The end of a date, a stated time, or now."""
    if text is None:
        return datetime.now(UTC)
    stated = moment(text, workspace)
    return workspace.end_of(workspace.day_of(stated)) if len(text) <= len("2027-03-31") else stated


def emit(document: Any, human: Callable[[], object]) -> None:
    """Print the document with --json, else let `human` print."""
    if wants_json():
        print_json(document)
    else:
        human()


def print_json(document: Any) -> None:
    click.get_current_context().meta["printed"] = True
    click.echo(json.dumps(_plain(as_document(document)), indent=2))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


def say(text: object = "", *, err: bool = False) -> None:
    click.echo(printable(str(text)), err=err)


def table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str] | None = None) -> None:
    import sys

    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    listed = list(rows)
    names = list(columns or (listed[0] if listed else ()))
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in names:
        is_number = any(type(row.get(name)) in (int, float, Decimal) for row in listed)
        grid.add_column(Text(printable(name)), justify="right" if is_number else "left", overflow="fold")
    for row in listed:
        grid.add_row(*(Text(_cell(row.get(name))) for name in names))
    Console(width=None if sys.stdout.isatty() else 400, highlight=False).print(grid)


def _cell(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes")
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, list | tuple):
        return ", ".join(_cell(item) for item in value)
    return "" if value is None else one_line(str(value))
