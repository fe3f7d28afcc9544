"""Regression cases in the formats of eval tools. A user's text stays text in each."""

from collections.abc import Mapping, Sequence
from typing import Any

from failtrail.model.regression import OUTDATED, Case
from failtrail.reports.cases import copilot_studio, datasets
from failtrail.reports.cases.export import Export, Suite, file_stem
from failtrail.reports.messages import ENGLISH
from failtrail.reports.plain import printable
from failtrail.reports.spreadsheet import inert

__all__ = ["Export", "Suite", "file_stem", "spellings", "write_cases"]

_ONE_FILE = {
    "promptfoo": (".promptfoo.yaml", datasets.promptfoo),
    "inspect": (".inspect.jsonl", datasets.inspect),
    "vally": (".eval.yaml", datasets.vally),
    "jsonl": (".cases.jsonl", datasets.jsonl),
}
# Cautions that keep a case out of every format. An expected answer with a made-up value in place of a redacted
# one would fail an agent that gives the true one.
_UNFIT = (OUTDATED, "expected_redacted")


def write_cases(
    cases: Sequence[Case], format: str | None, stem: str, gates: Mapping[str, Mapping[str, Any]]
) -> Export:
    """One agent's cases, as files whose names begin with `stem`. `gates` describes each set.

    Without a format they are for Copilot Studio, each in the template that holds it.
    """
    unfit = {
        case.case_id: ENGLISH.term("caution", code)
        for case in cases
        for code in _UNFIT
        if code in case.cautions
    }
    cases = [case for case in cases if case.case_id not in unfit]
    if format in _ONE_FILE:
        suffix, render = _ONE_FILE[format]
        export = Export(
            [Suite(stem + suffix, render(cases).encode() if cases else b"", cases)], left_out=unfit
        )
    else:
        export = copilot_studio.write(cases, format, stem, gates, unfit)
    return export if cases else Export(left_out=unfit, outdated=list(export.files))


def spellings(case: Case) -> list[str]:
    """Each way in which a tool that keeps no ids may give the exported question back."""
    forms = [case.questions] if case.needs_earlier_turns else [case.questions, [case.input]]
    spelt = (
        "\n".join(map(spell, form)) for form in forms for spell in (str, printable, inert, datasets.literal)
    )
    return list(dict.fromkeys(spelt))
