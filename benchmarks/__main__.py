"""Runs one benchmark, or all of them."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import DATA_VARIABLE, SHARED

SOURCES = {
    script.stem: script.read_text(encoding="utf-8")
    for script in sorted(Path(__file__).parent.glob("[a-z]*.py"))
}
NAMES = [name for name, source in SOURCES.items() if "\ndef main(" in source]


def reads_public_data(name: str) -> bool:
    helpers = set(re.findall(r"^from benchmarks(?:\.| import )(\w+)", SOURCES[name], re.MULTILINE))
    return "SHARED" in SOURCES[name] or any(map(reads_public_data, helpers - {"harness"}))


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=__doc__,
        epilog="Other words after NAME go to that benchmark.",
        allow_abbrev=False,
    )
    parser.add_argument("name", metavar="NAME", nargs="?", choices=NAMES, help=", ".join(NAMES))
    parser.add_argument("--data", metavar="DIR", type=Path, default=SHARED, help="the folder of public data")
    parser.add_argument("--peer", metavar="PYTHON", help="an interpreter that has the peers installed")
    options, own_words = parser.parse_known_args()
    if own_words and not options.name:
        parser.error(f"name the benchmark that takes {own_words[0]}")
    names = [options.name] if options.name else NAMES
    if not options.data.is_dir() and (needy := list(filter(reads_public_data, names))):
        parser.error(
            f"public data is needed for {', '.join(needy)}. "
            "Lay it out as docs/benchmarks.md says, and name its folder with --data."
        )
    environment = os.environ | {DATA_VARIABLE: str(options.data)}
    for name in names:
        print(f"\n## {name}\n", flush=True)
        peer = ["--peer", options.peer] if options.peer and '"--peer"' in SOURCES[name] else []
        command = [sys.executable, "-m", f"benchmarks.{name}", *own_words, *peer]
        if code := subprocess.run(command, env=environment).returncode:
            sys.exit(code)


main()
