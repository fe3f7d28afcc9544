"""How well patterns match people's labels, through `ingest`, `run` and `sql`.

uv run python -m benchmarks.clustering [public] [small] [variations] [hard] [nights] [backlog]
    [--peer PYTHON_WITH_BERTOPIC] [--texts 1000000]
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from statistics import mean

import polars as pl
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.harness import failtrail, print_table, scratch_workspace, sql
from benchmarks.texts import (
    FIRST_DAY,
    RARE_LABEL,
    Row,
    distinct_texts,
    draw,
    public_set,
    rare_subject,
    write_signals,
)
from benchmarks.variations import hard_sets, written_set
from failtrail.transforms.language.routing import sides

PUBLIC = ("banking77", "clinc150", "smp2017_zh")
_BERTOPIC = """
import json, sys, bertopic
found = []
for texts, language in json.load(sys.stdin):
    try:
        topics = bertopic.BERTopic(language=language).fit_transform(texts)[0]
    except (TypeError, ValueError):  # Too few texts for it.
        topics = [-1] * len(texts)
    found.append([None if topic < 0 else str(topic) for topic in topics])
print(json.dumps(found))
"""
Found = Sequence[str | None]


def score(rows: Sequence[Row], found: Found) -> tuple[float, float]:
    """AMI and B-cubed F1. A text without a label, or without a pattern, is a group of its own."""
    truth = [label or f"alone {n}" for n, (_, label) in enumerate(rows)]
    given = [pattern or f"alone {n}" for n, pattern in enumerate(found)]
    both, labels, patterns = Counter(zip(truth, given, strict=True)), Counter(truth), Counter(given)
    precision = sum(count**2 / patterns[pattern] for (_, pattern), count in both.items()) / len(rows)
    recall = sum(count**2 / labels[label] for (label, _), count in both.items()) / len(rows)
    return float(adjusted_mutual_info_score(truth, given)), 2 * precision * recall / (precision + recall)


def night(workspace: Path, rows: Sequence[Row], first_id: int = 0, day: int = 0) -> Found:
    """Loads and runs; returns the pattern of every signal so far."""
    failtrail(workspace, "ingest", write_signals(workspace / f"night{day}.csv", rows, first_id, day))
    failtrail(workspace, "run", "--as-of", (FIRST_DAY + timedelta(days=day)).date())
    return [
        row["pattern_id"] for row in sql(workspace, "SELECT pattern_id FROM signals ORDER BY source_id::INT")
    ]


def one_pass(rows: Sequence[Row]) -> Found:
    with scratch_workspace() as workspace:
        return night(workspace, rows)


def compare(sets: dict[str, list[list[Row]]], peer: str | None) -> None:
    """A line a name, averaging its draws."""

    theirs = iter(_bertopic(peer, [rows for draws in sets.values() for rows in draws]) if peer else [])

    def line(name: str, draws: list[list[Row]]) -> list[object]:
        results = [[one_pass(rows) for rows in draws], *([[next(theirs) for _ in draws]] if peer else [])]
        figures = [
            mean(figure) for found in results for figure in zip(*map(score, draws, found), strict=True)
        ]
        return [name, len(draws[0]), len(set(results[0][0]) - {None}), *figures]

    header = [
        "Set",
        "Texts",
        "Patterns",
        "AMI",
        "B-cubed F1",
        *(["BERTopic AMI", "BERTopic F1"] if peer else []),
    ]
    print_table(header, (line(*entry) for entry in sets.items()))


def _bertopic(peer: str, draws: list[list[Row]]) -> list[Found]:
    """All in one process, since its start-up takes half a minute."""
    jobs = [
        ([text for text, _ in rows], "multilingual" if _is_foreign(rows) else "english") for rows in draws
    ]
    done = subprocess.run(
        [peer, "-c", _BERTOPIC], input=json.dumps(jobs), text=True, capture_output=True, check=True
    )
    return json.loads(done.stdout)


def _is_foreign(rows: list[Row]) -> bool:
    return 2 * (sides(pl.Series([text for text, _ in rows])) == "english").sum() < len(rows)


def public(options: argparse.Namespace) -> None:
    sets = {name: public_set(name) for name in PUBLIC}
    compare({name: [rows] for name, rows in sets.items()}, options.peer)
    found, lines = list(one_pass([row for rows in sets.values() for row in rows])), []
    for name, rows in sets.items():
        lines.append([name, *score(rows, found[: len(rows)])])
        del found[: len(rows)]
    print_table(["All three in one workspace", "AMI", "B-cubed F1"], lines)


def small_sets() -> dict[str, list[list[Row]]]:
    """About the square root of n subjects, of sizes falling as 1/rank, and a fifth of one-offs."""
    rng, sets = random.Random(7), {}
    for count in (30, 100, 300):
        weights = [1 / rank for rank in range(1, round(count**0.5) + 1)]
        sizes = [max(2, round(0.8 * count * weight / sum(weights))) for weight in weights]
        sets[f"Sample of {count}"] = [draw(public_set(name), sizes, rng, count // 5) for name in PUBLIC * 3]
    return sets


def variation_sets() -> dict[str, list[list[Row]]]:
    rng = random.Random(7)
    pool, banking, clinc = (public_set("pool_en", prefix) for prefix in ("", "banking", "clinc"))
    topics = ("top_up", "transfer", "card_payment", "cash_withdrawal", "verify", "exchange", "pin", "virtual")
    broad = [
        (text, topic) for text, label in banking if (topic := next((t for t in topics if t in label), None))
    ]
    few = draw(pool, [10] * 30, rng)
    mails = draw(banking, [25] * 20, rng)
    sign = "Hello support team,\n\n{}\n\nKind regards,\n{}\n\nOn Monday, Support wrote:\n> {}"
    names = ("Ana Silva\nHarbour Freight Ltd", "Tom Berg\nSales, Northwind", "Dr Li Wen\nCity Clinic")
    sets = {
        "Broad topics": rng.sample(broad, 2000),
        "Six large subjects": draw(clinc, [120] * 6, rng),
        "Many neighbouring intents": rng.sample(banking, 400),
        "Twenty intents of 15": draw(banking, [15] * 20, rng),
        "Skewed, a quarter noise": draw(pool, [150 // rank + 2 for rank in range(1, 41)], rng, 250),
        "One subject dominates": draw(clinc, [120] + [8] * 10, rng, 10),
        "Heavy exact duplicates": few + rng.choices(few, [1 / rank for rank in range(1, 301)], k=1700),
        "Templates with numbers": [
            (f"{text} (order {rng.randrange(9999)})", label) for text, label in few * 4
        ],
        "Mails with signature and quote": [
            (sign.format(text, rng.choice(names), rng.choice(pool)[0]), label) for text, label in mails
        ],
        "English, Spanish and German": written_set("languages"),
    }
    return {name: [rows] for name, rows in sets.items()}


def hard(options: argparse.Namespace) -> None:
    for half, name in enumerate(("The half that the rules were chosen on", "The other half")):
        print(f"{name}:\n")
        compare(hard_sets(half), options.peer)


def arrivals(rows: list[Row], seed: int = 0) -> list[list[Row]]:
    """Ten nights' rows; half of the subjects start after the first night."""
    rng, labels = random.Random(seed), sorted({label for _, label in rows} - {""})
    starts = {label: rng.randint(1, 9) for label in rng.sample(labels, len(labels) // 2)}
    nightly: list[list[Row]] = [[] for _ in range(10)]
    for row in rows:
        nightly[rng.randint(starts.get(row[1], 0), 9)].append(row)
    return nightly


def nights(_: argparse.Namespace) -> None:
    def line(name: str) -> list[object]:
        rows: list[Row] = []
        found: Found = []
        moved, issued = [], set()
        with scratch_workspace() as workspace:
            for day, new in enumerate(arrivals(public_set(name))):
                before, found = found, night(workspace, new, len(rows), day)
                rows += new
                changes = [old != now for old, now in zip(before, found, strict=False) if old]
                moved += [mean(changes)] if changes else []
                issued |= set(found) - {None}
            known = {row["pattern_id"] for row in sql(workspace, "SELECT pattern_id FROM patterns")}
        return [
            name,
            score(rows, one_pass(rows))[0],
            score(rows, found)[0],
            float(max(moved)),
            len(issued - known),
        ]

    print_table(
        ["Ten nights", "AMI, one pass", "AMI at the end", "Most moved a night", "Ids lost"], map(line, PUBLIC)
    )


def backlog(options: argparse.Namespace) -> None:
    rows = [*distinct_texts(options.texts - 30), *rare_subject()]
    found = one_pass(rows)
    rare = Counter(pattern for (_, label), pattern in zip(rows, found, strict=True) if label == RARE_LABEL)
    pattern, together = rare.most_common(1)[0]
    # Scoring a million takes longer than grouping them.
    judged = random.Random(0).sample(range(len(rows)), min(len(rows), 30_000))
    figures = score([rows[n] for n in judged], [found[n] for n in judged])
    verdict = f"{together} of 30, in a pattern of {found.count(pattern)}" if pattern else "not found"
    print_table(["Texts", "AMI", "B-cubed F1", "A rare subject"], [[len(rows), *figures, verdict]])


def main(words: Sequence[str] = ()) -> None:
    parts = {
        "public": public,
        "small": lambda options: compare(small_sets(), options.peer),
        "variations": lambda options: compare(variation_sets(), options.peer),
        "hard": hard,
        "nights": nights,
        "backlog": backlog,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--peer", help="a Python that has BERTopic")
    parser.add_argument("--texts", type=int, default=100_000, help="the size of the backlog")
    options = parser.parse_args(words)
    for name in options.parts or parts:
        parts[name](options)
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
