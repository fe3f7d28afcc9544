import json
from typing import Any

import click

from failtrail.cli import kit, loading


@click.group("loads")
def command() -> None:
    """See which files were loaded, and correct or take back a load."""


@command.command("list")
def list_loads() -> None:
    """Every file and pull, with its counts and where its labels came from."""
    from failtrail.model.load import COUNTS

    loads = [_opened(load) for load in kit.db().select("loads").rows(order="load_id")]
    rows = [load | {"labels": load["error"] or _in_words(load["labels"])} for load in loads]
    kit.emit(loads, lambda: kit.table(rows, ["load_id", "name", "status", *COUNTS, "labels"]))


@command.command()
@click.argument("load")
@kit.decision_options
def retract(load: str, actor: str, reason: str | None) -> None:
    """Take back a load, given by id or file name. It stays out while its file lies in the inbox."""
    from failtrail.operations.loads import retract

    found = _opened(kit.decide(retract, load, actor=actor, reason=reason))
    kit.emit(found, lambda: kit.say(f"Retracted load {found['load_id']}, {found['name']}."))


@command.command()
@click.argument("load")
@loading.label_options
@kit.decision_options
def relabel(load: str, actor: str, reason: str | None, **labels: str | None) -> None:
    """Give a load, by id or file name, another agent, version, set, run name or time."""
    if not any(labels.values()):
        raise click.UsageError("Give at least one of --agent, --agent-version, --set, --run and --at.")
    from failtrail.operations.loads import relabel

    workspace = kit.workspace()
    changes = loading.labels_from(workspace, **labels)
    found = _opened(kit.decide(relabel, load, changes, actor=actor, reason=reason))
    kit.emit(found, lambda: kit.say(f"Load {found['load_id']} is now: {_in_words(found['labels'])}"))


@command.command()
@click.argument("load")
@kit.decision_options
def admit(load: str, actor: str, reason: str | None) -> None:
    """Let in a file or pull that a check halted."""
    from failtrail.operations.loads import admit

    loads = admit(kit.workspace(), load, actor=actor, reason=reason)
    kit.emit(loading.totals(loads) | {"files": loads}, lambda: loading.tell(loads))


@command.command()
@click.argument("load")
@kit.decision_options
def accept(load: str, actor: str, reason: str | None) -> None:
    """Take a load that drew a warning as normal for its source from now on."""
    from failtrail.operations.loads import accept

    found = _opened(kit.decide(accept, load, actor=actor, reason=reason))
    kit.emit(found, lambda: kit.say(f"Accepted load {found['load_id']}, {found['name']}, as normal."))


def _opened(load: dict[str, Any]) -> dict[str, Any]:
    return load | {"labels": json.loads(load["labels"])}


def _in_words(labels: dict[str, dict[str, Any]]) -> str:
    return "; ".join(
        f"{name} {label['value']} ({label['from']})" for name, label in labels.items() if label["value"]
    )
