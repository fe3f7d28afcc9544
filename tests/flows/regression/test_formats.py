import csv
import io
import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML

from failtrail.flows.regression.exporting import render
from failtrail.model.regression import Assertion, Case, Turn
from failtrail.operations.lint import lint
from failtrail.reports.cases import write_cases
from failtrail.transforms.regression.made_up import runnable

HOSTILE = (
    "=HYPERLINK(A1)",
    "@SUM(1)",
    "{{7*7}} {{{env.HOME}}} {% if x %} {# y #}",
    "file://secret.txt",
    "package:left:pad",
    'a "quote",\nand\u2028a line',
    "no",
)


def case(number, text=None, **more):
    text = text or f"Question {number}?"
    checks = (
        Assertion("The reply agrees with the expected answer.", "reply", "compare_meaning"),
        Assertion(f'The reply contains "{text}".', "reply", "keyword_match", text),
    )
    plain = Case(
        f"case-{number}",
        "shop",
        "P-1",
        "approved",
        "regression",
        "regression",
        "answer",
        "compare_meaning",
        text,
        text,
        assertions=checks,
    )
    return replace(plain, **more)


def rows(suite):
    return list(csv.reader(io.StringIO(suite.content.decode("utf-8-sig"), newline="")))


def test_copilot_studio_files_keep_to_the_tightest_limits():
    cases = [case(n) for n in range(205)]
    cases += [
        case(300, behaviour="refuse"),
        case(301, "x" * 500),
        case(302, "x" * 499 + "😀"),
        case(303, "=" + "x" * 499),
    ]
    export = write_cases(cases, "copilot-studio", "shop", {"regression": {"gate": "hard"}})
    assert [len(rows(suite)) - 1 for suite in export.suites] == [100, 100, 6, 1]
    assert all(
        suite.content.startswith('\ufeff"question","expectedResponse"\r\n'.encode())
        for suite in export.suites
    )
    assert set(export.left_out) == {"case-302", "case-303"}
    side = json.loads(export.side_files["shop.methods.json"])
    assert side["left_out"] == export.left_out
    refusals = side["files"]["shop-regression-refusals.csv"]
    assert (refusals["gate"], refusals["methods"]) == ("hard", ["Compare meaning"])


def test_conversations_keep_to_the_tightest_limits():
    pair = (Turn("user", "Before"), Turn("assistant", "Unjudged"))
    cases = [case(n, earlier_turns=pair * 5) for n in range(21)] + [case(99, earlier_turns=pair * 6)]
    export = write_cases(cases, "copilot-studio-conversations", "shop", {})
    first, second = map(rows, export.suites)
    assert first[0] == ["conversationNumber", "question", "response"]
    assert (len(first), first[-1][0]) == (121, "20")
    assert second[-2:] == [["1", "Before", ""], ["1", "Question 20?", "Question 20?"]]
    assert list(export.left_out) == ["case-99"]


def test_without_a_format_each_case_goes_in_the_template_that_holds_it():
    pair = (Turn("user", "Before"), Turn("assistant", "Unjudged"))
    follow_up = case(2, earlier_turns=pair, needs_earlier_turns=True)
    export = write_cases([case(1), follow_up, case(3, cautions=("expected_redacted",))], None, "shop", {})
    assert {suite.name: rows(suite)[1:] for suite in export.suites} == {
        "shop-regression.csv": [["Question 1?", "Question 1?"]],
        "shop-regression.multi-turn.csv": [["1", "Before", ""], ["1", "Question 2?", "Question 2?"]],
    }
    side = json.loads(export.side_files["shop.methods.json"])
    # The portal cannot compare a conversation with an expected answer.
    assert [(file["import_as"], file["methods"]) for file in side["files"].values()] == [
        ("Single response", ["Compare meaning"]),
        ("Conversation", ["Custom"]),
    ]
    assert list(side["left_out"]) == ["case-3"]


def test_headers_are_the_portal_templates(shared):
    templates = {
        "copilot-studio": "EvaluationTemplate_classic",
        "copilot-studio-conversations": "EvalConversationTemplate",
    }
    for format, name in templates.items():
        lines = (
            (shared / f"samples/evals/copilot_studio_import/{name}.csv").read_text("utf-8-sig").splitlines()
        )
        written = write_cases([case(1)], format, "shop", {}).suites[0].content.decode("utf-8-sig")
        assert written.splitlines()[0] == next(line for line in lines if not line.startswith('"#'))


def strings(value):
    if isinstance(value, str):
        return [value]
    return [text for item in (value.values() if isinstance(value, dict) else value) for text in strings(item)]


@pytest.mark.parametrize(
    "format", ["copilot-studio", "copilot-studio-conversations", "promptfoo", "vally", "inspect", "jsonl"]
)
def test_text_stays_text_and_the_export_passes_lint(format, tmp_path):
    export = write_cases([case(n, text) for n, text in enumerate(HOSTILE)], format, "shop", {})
    [suite] = export.suites
    if format.startswith("copilot"):
        assert not any(cell.startswith(("=", "@", "+", "-")) for cell in strings(rows(suite)))
    elif format in ("promptfoo", "vally"):
        texts = strings(YAML(typ="safe").load(suite.content))
        assert "no" in texts and any("7*7" in text for text in texts)
        assert not any(sign in text for text in texts for sign in ("{{", "{%", "{#", "file://"))
        assert not any(text.startswith("package:") for text in texts)
    else:
        assert [json.loads(line)["input"] for line in suite.content.decode().splitlines()] == list(HOSTILE)
    for name, content in export.files.items():
        (tmp_path / name).write_bytes(content)
    linted = lint(tmp_path / suite.name)
    assert (linted.cases, [one for one in linted.findings if one.severity == "error"]) == (len(HOSTILE), [])


def test_equal_marks_get_equal_values_and_different_marks_different_ones():
    candidate = vars(case(1)) | {
        "candidate_id": "case-1",
        "input": "Move [PHONE_aaaaaa] to [PHONE_bbbbbb], badge [BADGE_cccccc]",
        "expected": "[PHONE_bbbbbb] is now yours.",
        "assertions": [],
        "context": None,
    }
    made = runnable(SimpleNamespace(**candidate))
    assert made.input == "Move +1 406 555 0161 to +1 406 555 0162, badge EXAMPLE-BADGE-0001"
    assert made.expected == "+1 406 555 0162 is now yours."


def test_the_side_file_names_a_sets_table_as_toml_spells_it(ws):
    export = render(ws.open(), [case(1, agent="Shop Support")], None, "shop")
    (described,) = json.loads(export.side_files["shop.methods.json"])["files"].values()
    assert '[agents."Shop Support".sets.regression]' in described["gate_advice"]
