"""How many names and addresses redaction removes, and how many public texts it changes."""

import argparse
import csv
import json
import random
import re
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.harness import SHARED, print_table
from benchmarks.redaction_texts import HARMLESS, PERSONAL, chat, filled_in
from benchmarks.texts import public_set
from failtrail.model.settings.operation import PrivacySettings
from failtrail.services.name_model import NameModel
from failtrail.transforms.ingest.redact import MARK
from failtrail.transforms.ingest.redact.names import NameFinder, Oracle
from failtrail.transforms.ingest.redact.redactor import Redactor

# Gives the texts redacted, and the CPU seconds that it took.
Redact = partial[tuple[list[str], float]]
# A text, and the values in it.
Labelled = list[tuple[str, list[str]]]
SAMPLE, PEER_SAMPLE = 1200, 400


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _sampled(pattern: str) -> list[str]:
    found: list[object] = []
    for path in sorted(SHARED.glob(pattern)):
        with path.open(encoding="utf-8-sig", newline="") as file:
            if path.suffix == ".csv":
                found += csv.reader(file)
            else:
                found += [json.load(file)] if path.suffix == ".json" else map(json.loads, file)
    return random.Random(0).sample(sorted(set(_strings(found))), SAMPLE)


def _ours(model: NameModel, texts: list[str]) -> tuple[list[str], float]:
    began = time.process_time()
    cleaned = Redactor("benchmark", PrivacySettings(), NameFinder(Oracle(model))).texts(pl.Series(texts))
    return cleaned.to_list(), time.process_time() - began


def _presidio(python: str, model: str, texts: list[str]) -> tuple[list[str], float]:
    command = [python, "-P", Path(__file__).with_name("presidio_peer.py"), model]
    return json.loads(
        subprocess.run(command, input=json.dumps(texts).encode(), stdout=subprocess.PIPE, check=True).stdout
    )


def _labelled() -> dict[str, Labelled]:
    """The rules were written with only the odd lines of the public file in view."""
    lines = (
        (SHARED / "benchmarks/redaction/names_and_addresses.jsonl").read_text(encoding="utf-8").splitlines()
    )
    rows, sets = [json.loads(line) for line in lines], {}
    for kind, name in (("PERSON", "names"), ("STREET_ADDRESS", "addresses")):
        for part, some in (("all", rows), ("unseen half", rows[1::2])):
            valued = (
                (row["text"], [one["value"] for one in row["values"] if one["kind"] == kind]) for row in some
            )
            sets[f"presidio-research {name}, {part}"] = [(text, values) for text, values in valued if values]
    for kind, texts in PERSONAL.items():
        sets[f"Our own {kind}"] = [(filled_in(text), re.findall("{(.*?)}", text)) for text in texts]
    return sets


def _removed(redact: Redact, rows: Labelled) -> str:
    """A value is removed when the longest word of its first line is gone."""
    cleaned, seconds = redact([text for text, _ in rows])
    words = [
        (max(re.findall(r"\w+", value.partition("\n")[0]), key=len), after)
        for (_, values), after in zip(rows, cleaned, strict=True)
        for value in values
    ]
    gone = sum(not re.search(rf"(?<![0-9A-Za-z]){word}(?![0-9A-Za-z])", after) for word, after in words)
    return f"{gone} of {len(words)}, {gone / len(words):.1%} ({len(rows) / seconds:,.0f} texts a second)"


def _changed(redact: Redact, texts: list[str]) -> str:
    """Every change counts, although many of these texts do hold a name or an e-mail address."""
    if redact.func is _presidio:
        texts = random.Random(0).sample(texts, min(len(texts), PEER_SAMPLE))
    cleaned, seconds = redact(texts)
    changed = sum(before != after for before, after in zip(texts, cleaned, strict=True))
    return f"{changed} of {len(texts):,}, {changed / len(texts):.1%} ({len(texts) / seconds:,.0f} texts a second)"


def _in_chat(redact: Redact, texts: list[str]) -> str:
    """A name is removed when none of its words is left. Any other word that goes counts against its text."""
    cleaned, _ = redact([filled_in(text) for text in texts])
    names = removed = damaged = 0
    for text, after in zip(texts, cleaned, strict=True):
        left = set(re.findall(r"\w+", re.sub(MARK, " ", after)))
        for name in re.findall("{(.*?)}", text):
            names += 1
            removed += left.isdisjoint(name.split())
        damaged += not left.issuperset(re.findall(r"\w+", filled_in(text, " ")))
    return f"{removed} of {names} names removed; {damaged} of {len(texts)} texts lose another word"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presidio", nargs=2, metavar=("PYTHON", "MODEL"), help="also measure Presidio")
    options, model = parser.parse_args(), NameModel(PrivacySettings().name_model)
    model.tag([(("Ann",), range(1))])
    tools: dict[str, Redact] = {"failtrail": partial(_ours, model)}
    if options.presidio:
        tools["Presidio"] = partial(_presidio, *options.presidio)
    harmless = {
        **{
            name: sorted({text for text, _ in public_set(name)})
            for name in ("banking77", "clinc150", "smp2017_zh")
        },
        "Copilot Studio exports": _sampled("samples/evals/copilot_studio_export/**/*.csv"),
        "FeedbackQA": _sampled("samples/signals/feedbackqa/*.json"),
        "ConvAI2": _sampled("samples/signals/convai2/*.jsonl"),
        "Our own": HARMLESS,
    }
    halves = {
        f"{language}, {half}": texts[first::2]
        for language, texts in chat().items()
        for first, half in enumerate(("seen half", "unseen half"))
    }
    for title, measure, sets in (
        ("Removed", _removed, _labelled()),
        ("Changed", _changed, harmless),
        ("Chat", _in_chat, halves),
    ):
        rows = [(name, *(measure(tool, texts) for tool in tools.values())) for name, texts in sets.items()]
        print_table([title, *tools], rows)


if __name__ == "__main__":
    main()
