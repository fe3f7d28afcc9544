"""Makes the pages in docs/reference/ from the commands' help, the settings' comments and the views' comments."""

import inspect
import re
import typing
from collections.abc import Iterator
from functools import cache
from itertools import groupby

import click
import tomlkit

from failtrail.cli.main import failtrail
from failtrail.model.settings import Settings
from failtrail.model.settings.base import Section
from tests.support.driver import Driver
from tests.support.guides import DOCS

RENEW = "uv run python -m tests.docs.renew"
_COLUMNS = """
SELECT view_name, views.comment AS about, column_name, data_type, columns.comment
FROM duckdb_views() AS views
JOIN duckdb_columns() AS columns ON table_oid = view_oid
WHERE views.schema_name = 'main' AND NOT views.internal
ORDER BY view_name, column_index
"""
_TYPES = {
    "VARCHAR": "text",
    "TIMESTAMP WITH TIME ZONE": "time",
    "DATE": "date",
    "BOOLEAN": "boolean",
    "DOUBLE": "number",
    "FLOAT": "number",
    **dict.fromkeys(("INTEGER", "BIGINT", "HUGEINT"), "integer"),
}


def pages(ws: Driver) -> dict:
    made = {"commands": _commands(), "settings": _settings(), "views": _views(ws)}
    notice = f"<!-- Made from the code by `{RENEW} reference`. -->"
    return {
        DOCS / "reference" / f"{name}.md": "\n\n".join([notice, *filter(None, parts)]) + "\n"
        for name, parts in made.items()
    }


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""


def _commands() -> Iterator[str]:
    root = click.Context(failtrail, info_name="failtrail")
    commands = {name: failtrail.get_command(root, name) for name in failtrail.list_commands(root)}
    yield "# Commands"
    yield (
        "`failtrail COMMAND --help` prints the same as this page. A command exits with 1 if it fails and with 2 "
        "if it is used wrongly. `-w` and `--json` can stand before or after any command."
    )
    yield _options(root)
    yield _table(
        ["Command", "What it does"],
        [[f"[`{name}`](#{name})", command.get_short_help_str(200)] for name, command in commands.items()],
    )
    for name, command in commands.items():
        yield from _command(click.Context(command, root, name), "##")


def _command(context: click.Context, level: str) -> Iterator[str]:
    command = context.command
    yield f"{level} {context.command_path.removeprefix('failtrail ')}"
    if not isinstance(command, click.Group):
        yield f"`{context.command_path} {' '.join(command.collect_usage_pieces(context))}`"
    yield inspect.cleandoc(command.help).replace("\b\n", "")
    yield _options(context)
    for name, inner in getattr(command, "commands", {}).items() if context.parent else ():
        yield from _command(click.Context(inner, context, name), "###")


def _options(context: click.Context) -> str:
    own = [one for one in context.command.params if one.name != "json" or not context.parent]
    records = filter(None, (one.get_help_record(context) for one in own if isinstance(one, click.Option)))
    return _table(
        ["Option", "Meaning"], [[f"`{names}`", " ".join(about.split())] for names, about in records]
    )


def _settings() -> Iterator[str]:
    yield "# Settings"
    yield (
        "Settings are kept in the workspace's `failtrail.toml`, and none is needed to start. Each command reads "
        "the file anew. A misspelt setting is an error, so that it cannot quietly leave a gate at its default. "
        "In a heading, `NAME` stands for a name of your own."
    )
    yield from _section(Settings, "")


def _section(section: type[Section], path: str, is_list: bool = False) -> Iterator[str]:
    rows, inner = [], []
    for name, field in section.model_fields.items():
        kinds = (field.annotation, *typing.get_args(field.annotation))
        container = typing.get_origin(field.annotation)
        if nested := next((k for k in kinds if isinstance(k, type) and issubclass(k, Section)), None):
            place = f"{path}.{name}".lstrip(".") + ".NAME" * (container is dict)
            inner += _section(nested, place, container is list)
            continue
        choices = [
            f"`{choice}`"
            for kind in kinds
            if typing.get_origin(kind) is typing.Literal and container is not dict
            for choice in typing.get_args(kind)
        ]
        meaning = _meaning(section, name) + f" The choices are {', '.join(choices)}." * bool(choices)
        default = "" if field.default in (None, [], {}) else field.default
        shown = (
            "required" if field.is_required() else default != "" and f"`{tomlkit.item(default).as_string()}`"
        )
        rows.append([f"`{name}`", shown or "", meaning])
    yield f"## `[[{path}]]`" if is_list else f"## `[{path}]`" if path else "## The workspace"
    yield inspect.cleandoc(section.__doc__ or "")
    yield _table(["Setting", "Default", "Meaning"], rows)
    yield from inner


_source = cache(inspect.getsource)


def _meaning(section: type[Section], name: str) -> str:
    owner = next(one for one in section.__mro__ if name in inspect.get_annotations(one))
    comment = re.search(rf"((?:^    # .*\n)+)    {name}:", _source(owner), re.MULTILINE)
    assert comment, f"Say what {owner.__name__}.{name} does, in a comment above it."
    return " ".join(line.removeprefix("    # ") for line in comment[1].splitlines())


def _views(ws: Driver) -> Iterator[str]:
    views = {view: list(rows) for view, rows in groupby(ws.sql(_COLUMNS), lambda row: row["view_name"])}
    yield "# Views"
    yield (
        "These are the views that you can [query](../sql.md). Times are in UTC. "
        "The [glossary](../glossary.md) says which column answers which question."
    )
    yield ", ".join(f"[`{view}`](#{view})" for view in views)
    for view, columns in views.items():
        yield f"## {view}"
        yield columns[0]["about"]
        yield _table(
            ["Column", "Type", "Meaning"],
            [[f"`{row['column_name']}`", _type(row["data_type"]), row["comment"]] for row in columns],
        )


def _type(name: str) -> str:
    return "list" if name.endswith("[]") else _TYPES.get(name, name.partition("(")[0].lower())
