import click

from failtrail.cli import kit


@click.command("erase")
@click.option(
    "--user", required=True, metavar="ID", help="The person's id as the source has it, or their pseudonym."
)
@kit.decision_options
def command(user: str, actor: str, reason: str | None) -> None:
    """Erase all that is stored about one person.

    This cannot be undone. Loading an old export does not bring them back.
    """
    from failtrail.operations.erasure import erase

    erasure = erase(kit.workspace(), user, actor=actor, reason=reason)

    def tell() -> None:
        counts = {name: count for name, count in vars(erasure).items() if isinstance(count, int)}
        if not any(counts.values()):
            kit.say(
                "Nothing is stored under that id; check its spelling. Its past records will not be loaded."
            )
            return
        kit.say("Erased: " + ", ".join(f"{count} {name}" for name, count in counts.items() if count) + ".")
        for kind, paths in erasure.still_held_by.items():
            if paths:
                kit.say(f"May still hold them, and are yours to delete ({kind}):")
                kit.say("\n".join(f"  {path}" for path in paths))

    kit.emit(erasure, tell)
