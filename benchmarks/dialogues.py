"""Any number of unrated conversations of about ten messages, made from public task dialogues."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.harness import SHARED
from benchmarks.texts import FIRST_DAY, public_set

Message = dict[str, Any]
_MESSAGES = 10


@cache
def _dialogues() -> tuple[list[list[Message]], list[list[Message]]]:
    """MultiWOZ's, between people, and tau-bench's, with a language model and its tools."""
    folder = SHARED / "samples" / "signals"
    blocks = (folder / "uss" / "mwoz.txt").read_text(encoding="utf-8").strip().split("\n\n")
    spoken = [
        [
            {"role": "user" if line.startswith("USER") else "assistant", "content": line.split("\t")[1]}
            for line in block.strip().splitlines()
            if "OVERALL" not in line
        ]
        for block in blocks
    ]
    lines = (folder / "openai_messages" / "tau_airline_gpt4o.jsonl").read_text(encoding="utf-8").splitlines()
    return spoken, [json.loads(line)["messages"][1:] for line in lines]


@cache
def _vocabulary() -> list[str]:
    return sorted({word for text, _ in public_set("pool_en") for word in re.findall("[a-z]{4,}", text)})


def _reworded(text: str, chance: random.Random) -> str:
    """A word of each sentence is replaced, so that hardly any sentence comes twice."""
    sentences = [sentence.split(" ") for sentence in re.split(r"(?<=[.!?]) ", text)]
    for words in sentences:
        if len(words) > 4:
            words[chance.randrange(2, len(words) - 1)] = chance.choice(_vocabulary())
    return " ".join(word for words in sentences for word in words)


def conversations(count: int, first_id: int = 0, day: int = 0, days: int = 1) -> Iterator[dict[str, Any]]:
    chance = random.Random(first_id)
    for number in range(first_id, first_id + count):
        dialogue = chance.choice(_dialogues()[number % 4 == 0])
        starts = [at for at, one in enumerate(dialogue[: -_MESSAGES + 1]) if one["role"] == "user"]
        start = chance.choice(starts or [0])
        yield {
            "id": f"chat-{number}",
            "agent": "bot",
            "occurred_at": (FIRST_DAY + timedelta(day + number % days, number % 86_399)).isoformat(),
            "messages": [
                one | {"content": _reworded(one["content"], chance)}
                if one["content"] and one["role"] != "tool"
                else one
                for one in dialogue[start : start + _MESSAGES]
            ],
        }


def write_dialogues(path: Path, chats: Iterable[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(chat) + "\n" for chat in chats)
    return path
