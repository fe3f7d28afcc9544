from pathlib import Path

import click

from failtrail.cli import kit


@click.command("init")
@click.option("--samples", is_flag=True, help="Add samples/, with the made-up files that the guides use.")
def command(samples: bool) -> None:
    """Make a workspace: the folder for your settings, data and reports.

    It is made in the folder that -w names, or else in this one. Nothing that is already there is changed.
    """
    from failtrail.operations.workspaces import create_workspace

    workspace = create_workspace(kit.workspace_folder())
    if samples:
        from failtrail.operations.demo.samples import write_samples

        write_samples(workspace)

    def tell() -> None:
        kit.say(f"Workspace ready in {workspace.root}")
        where = "" if workspace.root == Path.cwd() else " in that folder"
        kit.say(f"Put chat logs or exports in its inbox/, then run `failtrail run`{where}.")

    kit.emit({"workspace": workspace.root}, tell)
