"""Whole-process times and peak memory, beside the peers if --peer names a Python that has them."""

import argparse
import json
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch

import httpx
import numpy as np
import polars as pl

from benchmarks.dialogues import conversations, write_dialogues
from benchmarks.harness import Measured, failtrail, measure, print_table, scratch_workspace, sql
from benchmarks.support_chats import named_texts, write_chats
from benchmarks.texts import FIRST_DAY, RARE_LABEL, distinct_texts, public_set, rare_subject, write_signals

DAYS = 180


class Line(NamedTuple):
    work: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""


def shown(*parts: Measured) -> str:
    return f"{sum(part.seconds for part in parts):.2f} s, {max(part.peak_mb for part in parts):,.0f} MB"


def against(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else 'missed'}"


def run_peer(options: argparse.Namespace, *words: object) -> Measured:
    return measure([options.peer, "-P", Path(__file__).with_name("peers.py"), *words])


def _run_until(root: Path, day: int) -> Measured:
    return failtrail(root, "run", "--as-of", (FIRST_DAY + timedelta(days=day)).date())


def small(options: argparse.Namespace) -> Iterator[Line]:
    for name, wanted in (("banking77", 2.5), ("pool_en", 6)):
        with scratch_workspace() as root:
            rows = public_set(name)
            path = write_signals(root / "signals.csv", rows, days=30)
            ours = failtrail(root, "ingest", path), failtrail(root, "run")
            line = Line(f"`ingest` and `run`, {len(rows):,} texts", shown(*ours))
            if options.peer:
                peer = run_peer(options, "bertopic", path)
                ratio = peer.seconds / sum(part.seconds for part in ours)
                line = line._replace(
                    peer=f"BERTopic, clustering alone: {shown(peer)}",
                    ratio=f"{ratio:.1f} times faster",
                    target=against(f"{wanted} times", ratio >= wanted),
                )
            yield line


def _feedback(count: int) -> pl.DataFrame:
    """About 250 bytes a row; a tenth hold an e-mail address or a phone number, and a fifth an order number."""
    pool, chance = pl.Series([text for text, _ in public_set("pool_en")]), np.random.default_rng(0)
    texts = {
        name: pool.gather(chance.integers(len(pool), size=count)) for name in ("asked", "replied", "said")
    }
    row = pl.int_range(count)
    return pl.DataFrame(texts | {"user": chance.integers(count // 5, size=count)}).select(
        id=pl.format("s{}", row),
        occurred_at=(pl.lit(FIRST_DAY) + pl.duration(seconds=row * 15)).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        kind=pl.lit("thumbs_down"),
        user_message=pl.when(row % 20 == 0)
        .then(pl.format("{} mail me at person{}@mail.example", "asked", "user"))
        .when(row % 20 == 1)
        .then(pl.format("{} call +44 20 7946 {}", "asked", row % 9000 + 1000))
        .when(row % 5 == 2)
        .then(pl.format("{} order {}", "asked", row + 10_000_000))
        .otherwise("asked"),
        agent_response=pl.format("Sorry, I did not quite get that. Did you mean this: {}", "replied"),
        comment=pl.when(row % 2 == 0).then("said"),
        conversation_id=pl.format("conv-{}", row),
        user_id=pl.format("user-{}", "user"),
        agent=pl.lit("support"),
    )


def _loaded(options: argparse.Namespace, root: Path, count: int, wanted: float | None = None) -> Line:
    path = root / "signals.csv"
    _feedback(count).write_csv(path)
    ours = failtrail(root, "ingest", path)
    line = Line(
        f"`ingest`, {count:,} signals ({path.stat().st_size / 1e6:.0f} MB), names removed", shown(ours)
    )
    if not options.peer:
        return line
    peer = run_peer(options, "dlt_arrow", path, root)
    ratio = ours.seconds / peer.seconds
    return line._replace(
        peer=f"dlt's Arrow path, merging alone: {shown(peer)}",
        ratio=f"{ratio:.1f} times its time",
        target=against(f"at most {wanted} times", ratio <= wanted) if wanted else "",
    )


def ingest(options: argparse.Namespace) -> Iterator[Line]:
    """Loads of the sizes and kinds that teams meet first."""
    with scratch_workspace() as root:
        yield _loaded(options, root, options.texts // 10)
    with scratch_workspace() as root:
        count = 3000
        taken = failtrail(
            root, "ingest", write_signals(root / "named.csv", ((text, "") for text in named_texts(count)))
        )
        [row] = sql(root, "SELECT avg(contains(user_message, '[NAME_')::INT) AS share FROM signals")
        work = f"`ingest`, {count:,} texts that each hold a new name ({row['share']:.0%} removed)"
        yield Line(work, f"{shown(taken)}; {count / taken.seconds:,.0f} texts a second")
    with scratch_workspace() as root:
        taken = failtrail(root, "ingest", write_chats(root / "chats.jsonl", 20_000))
        yield Line("`ingest`, 20,000 conversations of about ten messages", shown(taken))
    with scratch_workspace() as root:
        rows = public_set("banking77")
        for day, work in enumerate(("the first load", "checked against the first")):
            path = write_signals(root / f"day{day}.csv", rows[day::30][:100], 100 * day, day)
            yield Line(f"`ingest`, 100 signals, {work}", shown(failtrail(root, "ingest", path)))


def million(options: argparse.Namespace) -> Iterator[Line]:
    """A large load, and the commands and pages on top of it."""
    with scratch_workspace() as root:
        yield _loaded(options, root, options.texts, wanted=2)
        yield Line(f"First `run` on those {options.texts:,}", shown(_run_until(root, DAYS)))
        results = [{"input": f"case {at}", "outcome": "pass" if at % 9 else "fail"} for at in range(200)]
        (root / "results.json").write_text(json.dumps(results), encoding="utf-8")
        failtrail(root, "ingest", root / "results.json", "--agent", "support", "--agent-version", "v1")
        largest = sql(root, "SELECT pattern_id FROM patterns ORDER BY conversations DESC LIMIT 2")
        top, second = (row["pattern_id"] for row in largest)
        for work, seconds in (*_commands(root, top), *_pages(root, top)):
            yield Line(
                f"{work}, on {options.texts:,}", f"{seconds:.2f} s", target=against("under 1 s", seconds < 1)
            )
        for work, words in {
            "`patterns set`": ["patterns", "set", top, "--owner", "support"],
            "`patterns merge`, of the two largest": ["patterns", "merge", second, top],
            "`report`": ["report"],
        }.items():
            yield Line(f"{work}, on {options.texts:,}", shown(failtrail(root, *words)))


def chats(options: argparse.Namespace) -> Iterator[Line]:
    """A first run on unrated conversations, among which are some that people have judged."""
    from benchmarks.findings import labelled_auc, labelled_chats, loaded, risks_in
    from failtrail.transforms.conversations import meanings
    from tests.support.driver import Driver

    sets = [labelled_chats(name) for name in ("crsarena", "dbdc3_en")]
    made, judged = list(conversations(options.chats // 10, days=30)), [one for own in sets for one in own]
    places = random.Random(0).sample(range(len(made)), len(judged))
    for place, one in zip(places, judged, strict=True):
        made[place] |= {"id": one["id"], "messages": one["messages"]}
    with scratch_workspace() as root:
        failtrail(root, "ingest", write_dialogues(root / "chats.jsonl", made))
        ours = _run_until(root, 30)
        line = Line(f"First `run`, {len(made):,} unrated conversations of about ten messages", shown(ours))
        if options.peer:
            said = [one["content"] for chat in made for one in chat["messages"] if one["role"] != "tool"]
            said = list(filter(None, said))
            sample = write_signals(
                root / "sample.csv", ((text, "") for text in random.Random(0).sample(said, 5000))
            )
            seconds = float(run_peer(options, "encoder", sample).stdout) * len(said) / 5000
            line = line._replace(
                peer=f"BERTopic's encoder alone: {seconds:,.0f} s for {len(said):,} messages, from its rate on 5,000",
                ratio=f"{seconds / ours.seconds:.1f} times faster",
                target=against("4 times, under 2 GB", seconds >= 4 * ours.seconds and ours.peak_mb < 2000),
            )
        yield line
        estimated = risks_in(Driver(root))
    with (
        patch.object(meanings, "MOST_EMBEDDED", sys.maxsize),
        loaded([made[place] for place in places]) as ws,
    ):
        exact = risks_in(ws)
    here, there = (fmean(labelled_auc(risks, own) for own in sets) for risks in (estimated, exact))
    yield Line(
        f"AUC of the risk in that run, on its {len(judged)} judged chats",
        f"{here:.3f}",
        f"With each of their messages embedded: {there:.3f}",
        target=against("within 0.02", here >= there - 0.02),
    )


def nights(options: argparse.Namespace) -> Iterator[Line]:
    """The same night on a short history of conversations and on a long one."""
    taken = []
    for count in (2000, options.chats):
        with scratch_workspace() as root:
            history = write_dialogues(root / "history.jsonl", conversations(count, days=DAYS))
            loaded = failtrail(root, "ingest", history)
            first = _run_until(root, DAYS - 1)
            write_dialogues(root / "inbox" / "night.jsonl", conversations(2000, options.chats, DAYS))
            taken.append(_run_until(root, DAYS))
    yield Line(f"`ingest`, {options.chats:,} conversations", shown(loaded))
    yield Line("First `run` on those", shown(first))
    ratio = taken[1].seconds / taken[0].seconds
    yield Line(
        f"A night of 2,000 conversations on {options.chats:,}",
        shown(taken[1]),
        f"The same night on 2,000: {shown(taken[0])}",
        f"{ratio:.2f} times its time",
        against("at most 1.3 times", ratio <= 1.3),
    )


def history(options: argparse.Namespace) -> Iterator[Line]:
    """A first run on texts that all differ, and two nights on top of it."""
    for count in (10_000, options.texts):
        with scratch_workspace() as root:
            texts = distinct_texts(count + 4000)
            rows = [*islice(texts, count - 30), *rare_subject()]
            failtrail(root, "ingest", write_signals(root / "history.csv", rows, days=DAYS))
            first = _run_until(root, DAYS - 1)
            line = Line(f"First `run`, {count:,} distinct texts ({_quality(root, rows)})", shown(first))
            if options.peer and count > 10_000:
                sample = write_signals(root / "sample.csv", rows[:10_000])
                seconds = float(run_peer(options, "encoder", sample).stdout) * count / 10_000
                line = line._replace(
                    peer=f"BERTopic's encoder alone: {seconds:,.0f} s, from its rate on 10,000",
                    ratio=f"{seconds / first.seconds:.1f} times faster",
                )
            yield line
            for night in range(2):
                path = root / "inbox" / f"night{night}.csv"
                write_signals(path, islice(texts, 2000), count + 2000 * night, DAYS + night)
                yield Line(
                    f"Night {night + 1} of 2,000 signals on {count:,}", shown(_run_until(root, DAYS + night))
                )


def _quality(root: Path, rows: list[tuple[str, str]]) -> str:
    from sklearn.metrics import adjusted_mutual_info_score

    judged = [*random.Random(0).sample(range(len(rows) - 30), min(len(rows) - 30, 9000))]
    wanted = ", ".join(map(str, [*judged, *range(len(rows) - 30, len(rows))]))
    found = sql(
        root, f"SELECT source_id::INT AS at, pattern_id FROM signals WHERE source_id::INT IN ({wanted})"
    )
    pattern = {row["at"]: row["pattern_id"] for row in found}
    truth, given = (
        [name(at) or f"alone {at}" for at in judged] for name in (lambda at: rows[at][1], pattern.get)
    )
    rare = [pattern[at] for at in pattern if rows[at][1] == RARE_LABEL and pattern[at]]
    together = max(map(rare.count, rare), default=0)
    return f"AMI {adjusted_mutual_info_score(truth, given):.3f}; {together} of a rare subject's 30 found together"


def _commands(root: Path, pattern_id: str) -> Iterator[tuple[str, float]]:
    counting = "SELECT pattern_id, count(*) FROM signals GROUP BY ALL ORDER BY 2 DESC LIMIT 9"
    for work, words in {
        "`sql`, counting signals by pattern": ["sql", counting],
        "`gate`, storing a new verdict": ["gate"],
        "`gate` again": ["gate"],
        "`status`": ["status"],
        "`patterns show`": ["patterns", "show", pattern_id],
    }.items():
        yield work, failtrail(root, *words, codes=(0, 3, 4, 5)).seconds


def _pages(root: Path, pattern_id: str) -> Iterator[tuple[str, float]]:
    command = [sys.executable, "-m", "failtrail.cli", "-w", root, "review", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = httpx.URL(server.stdout.readline().split()[-1])
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
                for work, page in {
                    "Review, the first page": url,
                    "Review, the largest pattern": url.join(f"/patterns/{pattern_id}"),
                    "The first search, straight after those two": url.join("/search?q=parcel"),
                    "A search for two words": url.join("/search?q=card declined"),
                    "A search for a word that most rows hold": url.join("/search?q=the"),
                }.items():
                    start = time.perf_counter()
                    browser.get(page).raise_for_status()
                    yield work, time.perf_counter() - start
        finally:
            server.terminate()


PARTS = {"small": small, "chats": chats, "nights": nights, "million": million, "ingest": ingest}
# These take long, and run only when they are named.
FURTHER_PARTS = {"history": history}


def main() -> None:
    parts = PARTS | FURTHER_PARTS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), help=f"default: {', '.join(PARTS)}")
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--texts", type=int, default=1_000_000)
    parser.add_argument(
        "--chats", type=int, default=200_000, help="the long history; a first run gets a tenth"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"there is no part {min(unknown)}")
    lines = (line for part in options.parts or PARTS for line in parts[part](options))
    print_table(["Work", "failtrail", "Peer", "Ratio", "Target"], lines)


if __name__ == "__main__":
    main()
