"""Stands in for an eval tool and the agent that it tests: python3 pretend_eval.py SUITE OUT VERSION."""

import csv
import json
import sys
from pathlib import Path


def ask_agent(question: str, version: str) -> str:
    days = 3 if version == "2.4" else 14
    return f"Refunds are paid within {days} days of your return arriving at our warehouse."


def run(suite: Path, out: Path, version: str) -> None:
    with (out / "results.csv").open("w", encoding="utf-8", newline="") as file:
        results = csv.writer(file)
        results.writerow(["case_id", "input", "expected", "actual", "outcome"])
        for case in map(json.loads, suite.read_text(encoding="utf-8").splitlines()):
            reply = ask_agent(case["input"], version)
            outcome = "pass" if case["expected"] and case["expected"].rstrip(".") in reply else "fail"
            results.writerow([case["case_id"], case["input"], case["expected"], reply, outcome])


if __name__ == "__main__":
    run(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
