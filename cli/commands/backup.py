from pathlib import Path

import click

from failtrail.cli import kit


@click.command("backup")
@click.argument("target", metavar="[FOLDER|FILE.zip]", required=False, type=click.Path(path_type=Path))
def command(target: Path | None) -> None:
    """Save the workspace as one zip file, without its inbox.

    By default it goes to backups/. It holds the workspace's secret, so keep it private.
    """
    from failtrail.operations.backups import backup

    path = backup(kit.workspace(), target)
    kit.emit(
        {"backup": path},
        lambda: kit.say(f'Saved {path}\nTo restore: failtrail -w NEW_FOLDER restore "{path}"'),
    )
