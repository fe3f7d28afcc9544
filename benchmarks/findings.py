"""Findings and risk, through `ingest`, `run` and the views: python -m benchmarks.findings [PART...]"""

import csv
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any

from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from benchmarks.harness import SHARED, print_table
from failtrail.transforms.conversations import risk
from tests.support import chats
from tests.support.driver import Driver

FOLDER = SHARED / "benchmarks" / "failures"
Row = dict[str, Any]


@contextmanager
def loaded(conversations: list[Row], votes: list[Row] | None = None) -> Iterator[Driver]:
    with tempfile.TemporaryDirectory() as folder:
        ws = Driver(Path(folder)).init()
        files = [ws.write("chats.jsonl", conversations), *([ws.write("votes.jsonl", votes)] if votes else [])]
        ws.cli("ingest", *files)
        ws.cli("run")
        yield ws


def risks_in(ws: Driver) -> dict[tuple[str, str], float]:
    rows = ws.sql("SELECT source_id, position, risk FROM turns WHERE risk IS NOT NULL")
    return {(row["source_id"], str(row["position"])): row["risk"] for row in rows}


def labelled_auc(risks: dict[tuple[str, str], float], labelled: list[Row]) -> float:
    pairs = [(bad, risks.get((one["id"], at), 0)) for one in labelled for at, bad in one["bad"].items()]
    return float(roc_auc_score(*zip(*pairs, strict=True)))


def _votes(labelled: list[Row]) -> list[Row]:
    return [
        {
            "id": f"{one['id']}-{at}",
            "agent": "bot",
            "occurred_at": "2026-03-02T11:00:00Z",
            "kind": "thumbs_down" if bad else "thumbs_up",
            "conversation_id": one["id"],
            "user_message": one["messages"][int(at) - 1]["content"],
            "agent_response": one["messages"][int(at)]["content"],
        }
        for one in labelled
        for at, bad in one["bad"].items()
    ]


def labelled_chats(name: str) -> list[Row]:
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def _risk_row(name: str) -> list[object]:
    labelled = labelled_chats(name)
    conversations = [chats.chat(one["id"], *one["messages"]) for one in labelled]
    with loaded(conversations) as ws:
        risks = risks_in(ws)
        means = {
            row["source_id"]: row["risk"]
            for row in ws.sql("SELECT source_id, avg(risk) AS risk FROM turns GROUP BY ALL")
        }
    scored = [(one["score"], -means[one["id"]]) for one in labelled if "score" in one and means[one["id"]]]
    weight, risk.WEIGHTS["position"] = risk.WEIGHTS["position"], 0
    with loaded(conversations) as ws:
        without_position = labelled_auc(risks_in(ws), labelled)
    risk.WEIGHTS["position"] = weight
    rest = [one for number, one in enumerate(labelled) if number % 4]
    with loaded(conversations, _votes(labelled[::4])) as ws:
        taught = labelled_auc(risks_in(ws), rest)
    whole = float(spearmanr(*zip(*scored, strict=True))[0]) if scored else "-"
    # Replies on which people were split have no label, so the estimate leaves them out too.
    judged = [one for one in labelled if one["bad"]]
    estimate = fmean(max(risks.get((one["id"], at), 0) for at in one["bad"]) for one in judged)
    with_bad = fmean(any(one["bad"].values()) for one in judged)
    return [name, labelled_auc(risks, labelled), without_position, taught, whole, estimate, with_bad]


def risks() -> None:
    header = ["Set", "AUC, no votes", "Without position", "A quarter rated", "Whole chats, Spearman"]
    print_table(
        [*header, "Estimated failed", "Have a bad reply"],
        map(_risk_row, ("crsarena", "dbdc3_en", "dbdc3_ja")),
    )


def refusals() -> None:
    with (FOLDER / "refusals.csv").open(encoding="utf-8", newline="") as file:
        rows = {str(number): row for number, row in enumerate(csv.DictReader(file))}
    refused = {name for name, row in rows.items() if row["refused"].lower() in ("true", "1")}
    asked = [
        chats.chat(name, chats.user(row["question"]), chats.agent(row["reply"])) for name, row in rows.items()
    ]
    with loaded(asked) as ws:
        found = set(ws.column("SELECT source_id FROM findings WHERE symptom = 'refusal'"))
    print_table(
        ["Refusals: precision", "Recall"],
        [[len(found & refused) / len(found), len(found & refused) / len(refused)]],
    )


def planted() -> None:
    """Eight kinds at a time, so that each can be in the top ten."""
    rows = {}
    for faults in (chats.FAULTS[:8], chats.FAULTS[-8:]):
        with loaded(chats.planted("office", faults)) as ws:
            top = [row["pattern_id"] for row in ws.json("patterns", "list")[:10]]
            best, sound = chats.score(ws.sql("FROM findings"), top, 20)
        rows |= {fault: [fault, *best.get(fault, (0.0, 0.0, False)), len(sound)] for fault in faults}
    print_table(
        ["Fault", "Held", "Purity", "In the top ten", "Sound chats in a pattern, of 500"], rows.values()
    )


def main() -> None:
    for part in (risks, refusals, planted):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()


if __name__ == "__main__":
    main()
