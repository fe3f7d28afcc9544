"""The `failtrail` program: finds the commands, and tells failures plainly."""

import difflib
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

# A command that is named nowhere here is listed last.
_SECTIONS = {
    "Start here": ("demo", "init", "map", "ingest", "run", "review"),
    "See what goes wrong": ("patterns", "conversations", "signals", "report", "sql"),
    "Test and release": ("gate", "triage", "failures", "compare", "candidates", "reevaluate", "release"),
    "Look after test sets": ("cases", "manifest", "waive", "lint"),
    "Run it every night": ("serve", "deploy", "status", "pull", "login", "backup", "restore"),
}


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        others = [name for name in self.list_commands(ctx) if name not in sum(_SECTIONS.values(), ())]
        for title, names in (*_SECTIONS.items(), ("More", others)):
            found = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:<13}", one.get_short_help_str(200)) for name, one in found.items()]
                )

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        for leaf in command.commands.values() if isinstance(command, click.Group) else [command]:
            if cmd_name != "serve" and not any(option.name == "json" for option in leaf.params):
                kit.json_option(leaf)
            if not any(option.name == "workspace" for option in leaf.params):
                kit.workspace_option(leaf)
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        names = self.list_commands(ctx)
        if args[0] not in names and (close := difflib.get_close_matches(args[0], names, n=1)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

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
    """Learn what your AI agent does wrong, from its chat logs, feedback and test results.

    New here? Try `failtrail demo`. For help on one command, run `failtrail COMMAND --help`.
    """
    context.meta["workspace"] = workspace


def main() -> None:
    # Whatever failtrail writes may hold customers' words.
    os.umask(0o077)
    # Polars and DuckDB need the interpreter briefly and often, and would wait 5 ms each time for a thread that hashes.
    sys.setswitchinterval(0.0002)
    # The large sums share out their own work. On a busy machine, BLAS threads make each small one wait for a core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and loads make millions of objects and next to no cycles, so looking for those so often is wasted.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    failtrail(prog_name="failtrail")
