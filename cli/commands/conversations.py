from textwrap import indent
from typing import Any

import click

from failtrail.cli import kit
from failtrail.model.symptoms import Symptom
from failtrail.reports.messages import ENGLISH
from failtrail.reports.plain import excerpt

_ASIDE_CHARACTERS = 200


@click.group("conversations")
def command() -> None:
    """Read chats with the faults found in them, and say when a finding is wrong."""


@command.command("list")
@click.option("--agent", help="Only this agent's.")
@click.option(
    "--went-wrong",
    "--symptom",
    "symptom",
    type=click.Choice([one.value for one in Symptom]),
    help="Only those in which this went wrong.",
)
@click.option("--pattern", "pattern_id", metavar="ID", help="Only with a finding in this pattern.")
@click.option("--limit", type=click.IntRange(1), default=30, show_default=True, help="How many.")
def list_(**filters: Any) -> None:
    """List the conversations, riskiest first."""
    from failtrail.operations.conversations import list_conversations

    workspace, found = kit.workspace(), list_conversations(kit.db(), **filters)
    rows = [
        vars(one)
        | {
            "day": one.occurred_at and workspace.day_of(one.occurred_at),
            "opening": excerpt(one.opening or "", 60),
            "what went wrong": [ENGLISH.term("symptom", name) for name in one.symptoms or ()],
        }
        | {"risk": one.risk and round(one.risk, 2)}
        for one in found
    ]
    columns = ["source_id", "day", "agent", "risk", "what went wrong", "opening"]
    kit.emit(found, lambda: kit.table(rows, columns) if rows else kit.say("No conversation matches."))


@command.command()
@click.argument("conversation_id")
@click.option("--agent", help="Whose, if several agents use the id.")
def show(conversation_id: str, agent: str | None) -> None:
    """Show one chat with its findings.

    CONVERSATION_ID is its id in its source, its item_id, or a finding's id.
    """
    from failtrail.operations.conversations import show_conversation

    chat = show_conversation(kit.db(), conversation_id, agent)

    def human() -> None:
        kit.say("  ".join(filter(None, [chat.source_id, chat.agent, chat.agent_version])))
        if not chat.turns:
            kit.say("Its text is no longer kept.")
        for turn in chat.turns:
            risk = "" if turn["risk"] is None else f"  (risk {turn['risk']:.2f})"
            kit.say(f"\n{turn['position']} {turn['tool_name'] or turn['role']}{risk}")
            text, is_talk = turn["content"] or "", turn["role"] in ("user", "assistant")
            calls = [f"{call['name']}({call['arguments']})" for call in turn["tool_calls"] or ()]
            parts = [
                text if is_talk else excerpt(text, _ASIDE_CHARACTERS),
                *(excerpt(call, _ASIDE_CHARACTERS) for call in calls),
            ]
            kit.say(indent("\n".join(filter(None, parts)), "    "))
            for one in chat.findings:
                if one.position == turn["position"]:
                    place = "dismissed" if one.is_dismissed else one.pattern_id or "in no pattern"
                    kit.say(f"  ! {ENGLISH.term('sign', one.sign)}: {one.evidence or ''}")
                    kit.say(f"    finding {one.finding_id}, confidence {one.confidence:.2f}, {place}")

    kit.emit(chat, human)


@command.command()
@click.argument("finding_ids", nargs=-1, required=True)
@kit.decision_options
def dismiss(finding_ids: tuple[str, ...], actor: str, reason: str | None) -> None:
    """Say that findings are wrong. Each becomes an example of what not to find."""
    _decide("dismissed", finding_ids, actor, reason, "Findings like them go at the next run.")


@command.command()
@click.argument("finding_ids", nargs=-1, required=True)
@kit.decision_options
def restore(finding_ids: tuple[str, ...], actor: str, reason: str | None) -> None:
    """Say that dismissed findings were right."""
    _decide("restored", finding_ids, actor, reason, "They count again.")


def _decide(verb: str, ids: tuple[str, ...], actor: str, reason: str | None, effect: str) -> None:
    from failtrail.flows.patterns.overruling import judge_findings

    changed = kit.decide(judge_findings, ids, verb == "restored", actor=actor, reason=reason)
    kit.emit({verb: changed}, lambda: kit.say(f"{len(changed)} {verb}. {effect}"))
