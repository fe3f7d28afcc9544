"""The `failtrail` program: finds the commands, and tells failures plainly."""

import gc
import importlib
import io
import os
import pkgutil
import sys
from typing import Any

import click

from failtrail.cli import commands, kit
from failtrail.model.errors import describe
from failtrail.reports.plain import printable


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        for leaf in command.commands.values() if isinstance(command, click.Group) else [command]:
            if cmd_name != "serve" and not any(option.name == "json" for option in leaf.params):
                kit.json_option(leaf)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            message = describe(error)
            if kit.wants_json() and not ctx.meta.get("printed"):
                kit.print_json({"error": message})
            raise click.ClickException(printable(message)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "-w",
    "--workspace",
    metavar="DIR",
    envvar="FAILTRAIL_WORKSPACE",
    default=".",
    help="The workspace.  [default: FAILTRAIL_WORKSPACE, else this folder]",
)
@kit.json_option
@click.version_option(package_name="failtrail")
@click.pass_context
def failtrail(context: click.Context, workspace: str) -> None:
    """Turn eval exports and production feedback into failure patterns, verdicts and regression cases.

    New here? Try `failtrail demo`.
    """
    context.meta["workspace"] = workspace


def main() -> None:
    # Whatever failtrail writes may hold customers' words.
    os.umask(0o077)
    # Polars and DuckDB need the interpreter briefly and often, and would wait 5 ms each time for a thread that hashes.
    sys.setswitchinterval(0.0002)
    # Imports and loads make millions of objects and next to no cycles, so looking for those so often is wasted.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    failtrail(prog_name="failtrail")
