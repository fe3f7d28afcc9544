"""Personal values in every field of every format are stored nowhere."""

import copy
import csv
import io
import json
from itertools import count

import polars as pl

from failtrail.model.errors import UnreadableFile
from failtrail.sources import registry
from tests.sources.test_damage import SEEDS, slots
from tests.support.planted import ALL, PLANTED, leaks

# The operator's own names for things, and the key that orders a transcript's parts, are stored as they are.
LABELS = ("agent", "agent_version", "eval_set", "run", "run_key", "segment")


def opened(seed):
    """The seed as nested values, and the way back to a file's text."""
    if not isinstance(seed, str):
        return copy.deepcopy(seed), json.dumps
    if seed.startswith("<"):
        return seed.split('"'), lambda parts: '"'.join(parts)
    return list(csv.reader(io.StringIO(seed))), as_csv


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def reading(path, settings):
    """The format, and for each frame its size, labels and problems; None for a file that is refused."""
    try:
        format, batches = registry.read(path, settings)
        frames = [one for batch in batches for one in vars(batch).values() if isinstance(one, pl.DataFrame)]
    except UnreadableFile:
        return None
    kept = (*LABELS, "problem", "kind", "outcome")
    return format, [
        (one.height, one.select(name for name in kept if name in one.columns).rows()) for one in frames
    ]


def test_no_reader_lets_a_planted_value_through(ws, tmp_path):
    settings, numbers, formats = ws.open().settings, count(), set()
    for seed in (seed for seed in SEEDS.values() if not isinstance(seed, bytes)):
        value, as_text = opened(seed)
        path = tmp_path / "seed.dat"
        path.write_text(as_text(value), encoding="utf-8")
        if not (sound := reading(path, settings)):
            continue
        # Each text gets the values, unless the file then means something else.
        for holder, key in list(slots(value)):
            if isinstance(text := holder[key], str):
                holder[key] = f"{text} {ALL}"
                path.write_text(as_text(value), encoding="utf-8")
                if reading(path, settings) != sound:
                    holder[key] = text
        ws.write(f"inbox/{next(numbers)}.dat", as_text(value))
        formats.add(sound[0])
    assert formats >= {format.name for format in registry.built_in_formats()}
    ws.cli("run")
    assert leaks([ws.root / name for name in ("db", "reports", "candidates", "backups")], PLANTED) == []
