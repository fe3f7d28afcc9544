from typing import Any

import click

from failtrail.cli import kit
from failtrail.model.enums import NEGATIVE_KINDS, STATUSES, Place
from failtrail.model.patterns import Pattern
from failtrail.reports.messages import ENGLISH

_STATUSES = ["open", *STATUSES]


@click.group("patterns")
def command() -> None:
    """List and read recurring problems, and record decisions on them."""


@command.command("list")
@click.option("--agent", help="Only this agent's.")
@click.option(
    "--status",
    type=click.Choice(["all", *_STATUSES]),
    default="all",
    help="Only those with this status; open means neither resolved nor ignored.",
)
@click.option("--owner", help="Only those assigned to this person.")
@click.option("--search", help="Words in the title, the owner, or any turn of its conversations.")
@click.option("--limit", type=click.IntRange(min=1), help="How many.  [default: 30; all with --json]")
def list_(limit: int | None, search: str | None, **filters: Any) -> None:
    """List the patterns, most urgent first."""
    from failtrail.operations.patterns import list_patterns

    rows, _ = list_patterns(db := kit.db(), **filters)
    if search:
        from failtrail.operations.search import holding_words

        rows = holding_words(db, rows, search)
    rows, total = rows[: limit or (None if kit.wants_json() else 30)], len(rows)

    def show() -> None:
        if not rows:
            is_filtered = search or any(value not in (None, "all") for value in filters.values())
            kit.say(
                "No pattern matches."
                if is_filtered
                else "No patterns yet. Load chats or feedback, then `failtrail run`."
            )
            return
        varying = ["agent"] if len({row.agent for row in rows}) > 1 else []
        wanted = ["reported", "detected", "cases", "trend", "whose fault", "owner"]
        shown = [
            vars(row)
            | {"reported": row.conversations, "whose fault": ENGLISH.term("hypothesis", row.hypothesis)}
            for row in rows
        ]
        filled = [name for name in wanted if any(row[name] for row in shown)]
        kit.table(shown, ["pattern_id", *varying, "title", "status", "priority", *filled])
        if total > len(rows):
            kit.say(f"{len(rows)} of {total}; --limit shows more.")

    kit.emit(rows, show)


@command.command()
@click.argument("pattern_id")
@click.option(
    "--examples", type=click.IntRange(min=0), default=5, show_default=True, help="How many members to quote."
)
def show(pattern_id: str, examples: int) -> None:
    """Show a pattern's evidence, examples and history. A merged id shows the pattern that took it over."""
    from failtrail.operations.patterns import show_pattern

    workspace = kit.workspace()
    pattern = show_pattern(kit.db(), pattern_id, examples)

    def human() -> None:
        if pattern.pattern_id.lower() != pattern_id.strip().lower():
            kit.say(f"{pattern_id} was merged into {pattern.pattern_id}.\n")
        _heading(pattern)
        seen = [
            workspace.day_of(getattr(pattern, name))
            for name in ("first_seen", "last_seen")
            if getattr(pattern, name)
        ]
        size = _counted({name: getattr(pattern, name) for name in ("conversations", "users", "cases")})
        weeks = f"{pattern.this_week} this week, {pattern.last_week} the week before"
        # "steady" means only that no change was proven, and would look wrong beside unequal counts.
        if pattern.trend in ("rising", "falling"):
            weeks += f" ({pattern.trend})"
        faults = {
            ENGLISH.term("symptom", row["name"]) or ENGLISH("page.no_symptom"): row["conversations"]
            + row["cases"]
            for row in pattern.symptoms
        }
        whose = ENGLISH.term("hypothesis", pattern.hypothesis)
        _lines(
            Priority=pattern.priority_reason and f"{pattern.priority:g}: {pattern.priority_reason}",
            Size=size and f"{size}; {seen[0]} to {seen[1]}",
            Detected=f"{pattern.detected} in conversations that nobody reported"
            if pattern.detected
            else None,
            Rate=ENGLISH("reading.rate_text", **vars(pattern)) if pattern.failure_rate else None,
            Signals=_counted({kind: getattr(pattern, kind) for kind in NEGATIVE_KINDS}),
            Trend=pattern.trend and weeks,
            What_went_wrong=_counted(faults),
            Versions=_counted({row["name"]: row["conversations"] + row["cases"] for row in pattern.versions}),
            Whose_fault=". ".join(filter(None, [whose, pattern.evidence])),
            Where=ENGLISH.term("place", pattern.suggested_place),
            Next=None if pattern.status in ("resolved", "ignored") else pattern.next_step,
        )
        for example in pattern.examples:
            kit.say(f"\n{example['item_id']}  {example['kind']}, {workspace.day_of(example['occurred_at'])}")
            _lines(Asked=example["question"], Reply=example["reply"])
            if example["remark"]:
                _lines(**{ENGLISH(f"brief.{example['remark_kind']}"): example["remark"]})
        for rows, columns in (
            (pattern.alerts, ["day", "kind", "message"]),
            (
                pattern.events,
                ["occurred_at", "event", "value", "other_pattern_id", "items", "actor", "reason"],
            ),
        ):
            if rows:
                kit.say()
                kit.table(rows, [name for name in columns if any(row[name] for row in rows)])

    kit.emit(pattern, human)


@command.command()
@click.argument("pattern_id")
@click.option(
    "--examples", type=click.IntRange(min=0), default=5, show_default=True, help="How many members to quote."
)
@click.option(
    "--language", type=click.Choice(["en", "zh"]), help="The brief's language.  [default: the workspace's]"
)
def brief(pattern_id: str, examples: int, language: str | None) -> None:
    """Write a pattern up as a Markdown issue, for a tracker or a coding agent."""
    from failtrail.operations.briefs import write_brief

    text = write_brief(kit.db(), pattern_id, examples, language or kit.workspace().settings.language)
    kit.emit({"markdown": text}, lambda: click.echo(text, nl=False))


@command.command("set")
@click.argument("pattern_id")
@click.option("--title", help="A name of your own.")
@click.option("--owner", help="Who will fix it.")
@click.option("--status", type=click.Choice(_STATUSES), help="Its status; open lets each run decide again.")
@click.option("--place", help=f"Where the fix belongs: one of {', '.join(Place)}.")
@click.option(
    "--fixed-in", metavar="VERSION", help="Resolve it; only this version or a newer one can reopen it."
)
@click.option(
    "--fixed-at", "--at", metavar="TIME", help="Resolve it as of this date or time.  [default: now]"
)
@kit.decision_options
def set_(pattern_id: str, actor: str, reason: str | None, **fields: str | None) -> None:
    """Rename, assign, resolve or ignore a pattern. An empty value clears a field."""
    from failtrail.flows.patterns.decisions import decide_pattern
    from failtrail.operations.patterns import awaits_release

    changes = {name: value for name, value in fields.items() if value is not None}
    if not changes:
        raise click.UsageError("Name something to set, such as --owner or --status.")
    pattern = kit.decide(decide_pattern, pattern_id, changes, actor=actor, reason=reason)

    def human() -> None:
        _heading(pattern)
        if changes.get("status") == "resolved" and not pattern.fixed_in and "fixed_at" not in changes:
            kit.say("Only what happens from now on can reopen it. For an earlier fix, give --fixed-at.")
        if "fixed_in" in changes and awaits_release(kit.db(), pattern):
            kit.say(
                "That version is not known to be live. When it is, say so, or a relapse may be missed: "
                f'failtrail release "{pattern.agent}" "{pattern.fixed_in}"'
            )

    kit.emit(pattern, human)


@command.command()
@click.argument("pattern_ids", nargs=-1, required=True, metavar="SOURCE... TARGET")
@click.option("--into", "target", help="The pattern that stays, if it is not named last.")
@kit.decision_options
def merge(pattern_ids: tuple[str, ...], target: str | None, actor: str, reason: str | None) -> None:
    """Merge patterns into the last one named. Their ids keep resolving."""
    from failtrail.flows.patterns.decisions import merge

    *sources, kept = (*pattern_ids, target) if target else pattern_ids
    if not sources:
        raise click.UsageError("Name the pattern to merge, and then the one that stays.")
    pattern = kit.decide(merge, sources, kept, actor=actor, reason=reason)
    kit.emit(pattern, lambda: _heading(pattern, f"Merged {', '.join(sources)} into "))


@command.command()
@click.argument("pattern_id")
@click.argument("item_ids", nargs=-1, metavar="[ITEM]...")
@click.option("--title", help="A name for the new pattern.")
@kit.decision_options
def split(pattern_id: str, item_ids: tuple[str, ...], **decision: Any) -> None:
    """Move members to a new pattern, or with none named, split it in two by subject.

    An ITEM is a signal's or trial's id, a signal's id in its file, or a case id.
    """
    from failtrail.flows.patterns.decisions import split

    pattern = kit.decide(split, pattern_id, item_ids, **decision)
    kit.emit(pattern, lambda: _heading(pattern, "Split off "))


def _heading(pattern: Pattern, lead: str = "") -> None:
    kit.say(f"{lead}{pattern.pattern_id}  {' '.join(pattern.title.split())}")
    fix = f" (fixed in {pattern.fixed_in})" if pattern.fixed_in else ""
    if pattern.fixed_at and not fix:
        fix = f" (fixed on {kit.workspace().day_of(pattern.fixed_at)})"
    _lines(Agent=pattern.agent, Status=pattern.status + fix, Owner=pattern.owner, Place=pattern.place)


def _lines(**labelled: str | None) -> None:
    for label, text in labelled.items():
        if line := " ".join((text or "").split()):
            most = len(line) if label in ("Whose_fault", "Next") else 300
            kit.say(f"  {label.replace('_', ' '):<17}{line[:most]}{'...' * (len(line) > most)}")


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items() if count)
