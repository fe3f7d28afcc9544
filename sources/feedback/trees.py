"""A chat as a tree: editing a question or regenerating a reply starts a branch."""

from failtrail.sources.reading.messages import chat_messages
from failtrail.sources.reading.records import Row


def branch(tree: dict[str, Row], last: str | None) -> list[Row]:
    """The messages that lead to this one. The tree has OpenAI-style messages by id, each with its `parent`."""
    found: dict[str, Row] = {}
    while last and last in tree and last not in found:
        found[last] = tree[last] | {"id": last}
        last = tree[last]["parent"]
    return chat_messages(list(found.values())[::-1])
