import json
import subprocess

import pytest

from failtrail.operations.lint import lint, spec_findings
from tests.support.driver import Driver
from tests.support.subjects import SUBJECTS

QUESTIONS = [texts[n] for texts in SUBJECTS.values() for n in (0, 4)]
TAGS = {"capability": "orders", "risk": "low", "journey": "after-sale"}
PATCH = "--- a/note.txt\n+++ b/note.txt\n@@ -1 +1 @@\n-{}\n+new\n"
SAYS_SHIPPED = [{"type": "output-contains", "config": {"substring": "Shipped"}}]


def golden(answer, **more):
    steps = [
        {"step_id": 1, "source": "user", "message": "Hi"},
        {"step_id": 2, "source": "agent", "message": answer},
    ]
    return {
        "inline": {"schema_version": "ATIF-v1.6", "agent": {"name": "a", "version": "1"}, "steps": steps}
        | more
    }


def fixture(source, **more):
    return {"environment": {"files": [{"src": source, "dest": "note.txt"} | more]}}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    (folder / "empty").mkdir()
    for name in ("kept.txt", "ignored.txt"):
        (folder / name).write_text("old\n", encoding="utf-8")
    (folder / "ignored.json").write_text(json.dumps(golden("Done")["inline"]), encoding="utf-8")
    for words in (["init", "-q"], ["add", "kept.txt"]):
        subprocess.run(["git", *words], cwd=folder, check=True)
    return folder


def spec_with(folder, first, count=5, tail="", **top):
    stimuli = [{"name": f"s{n}", "prompt": text, "tags": TAGS} for n, text in enumerate(QUESTIONS[:count])]
    stimuli[0] |= first
    lines = [f"{key}: {json.dumps(value)}" for key, value in ({"type": "capability"} | top).items()]
    path = folder / "eval.yaml"
    path.write_text(
        "\n".join([*lines, "stimuli:", *(f"  - {json.dumps(one)}" for one in stimuli), tail]),
        encoding="utf-8",
    )
    return path


def codes(path):
    return [finding.code for finding in lint(path).findings]


def test_a_sound_spec_has_no_findings(repository):
    first = fixture("kept.txt") | {
        "graders": SAYS_SHIPPED,
        "golden_patch": {"inline": PATCH.format("old")},
        "golden_trajectory": golden("I updated the note: it has shipped."),
        "rubric": ["States the order's status", "Names the terms and conditions"],
    }
    assert codes(spec_with(repository, first)) == []


@pytest.mark.parametrize(
    ("code", "cause", "first"),
    [
        ("missing_fixture", "fixture", fixture("absent.txt")),
        ("untracked_fixture", "fixture", fixture("ignored.txt")),
        ("untracked_fixture", "fixture", {"agent_environment": fixture("empty")["environment"]}),
        ("no_destination", "fixture", fixture("kept.txt", dest=None)),
        ("missing_expected", "harness", {"graders": [{"type": "file-contains", "config": {"path": "a"}}]}),
        ("missing_expected", "harness", {"graders": [{"type": "output-matches", "config": None}]}),
        ("same_arms", "eval_design", {"constraints": {"reject_skills": ["*"]}}),
        ("repeated_name", "harness", {"name": "s1"}),
        ("stimulus_timeout", None, {"timeout": "2m"}),
        ("missing_golden", "fixture", {"golden_patch": {"path": "absent.patch"}}),
        ("untracked_golden", "fixture", {"golden_trajectory": {"path": "ignored.json"}}),
        ("stale_patch", "fixture", fixture("kept.txt") | {"golden_patch": {"inline": PATCH.format("older")}}),
        (
            "no_golden_trajectory",
            "fixture",
            fixture("kept.txt") | {"golden_patch": {"inline": PATCH.format("old")}, "graders": SAYS_SHIPPED},
        ),
        ("missing_tags", None, {"tags": {"risk": "low"}}),
        (
            "golden_fails_grader",
            "fixture",
            {"graders": SAYS_SHIPPED, "golden_trajectory": golden("It is lost.")},
        ),
        ("invalid_trajectory", "fixture", {"golden_trajectory": golden("Done", steps=[{"step_id": 2}])}),
        ("unreplayed_work", "fixture", {"golden_trajectory": golden("I fixed the note.")}),
        ("unreplayed_work", "fixture", {"golden_trajectory": golden("All tests passed.")}),
        ("no_question", "harness", {"prompt": ""}),
        ("vague_assertion", None, {"rubric": ["Handled reasonably"]}),
        ("vague_assertion", None, {"rubric": ["妥善处理退款"]}),
        ("compound_assertion", None, {"rubric": ["States the refund period and offers a voucher"]}),
        ("several_intents", None, {"prompt": "Where is my parcel? And how do I close my account?"}),
        ("several_intents", None, {"prompt": "我的包裹在哪里，另外怎么注销账号"}),
    ],
)
def test_a_defect_planted_in_a_stimulus_is_found(repository, code, cause, first):
    [finding] = lint(spec_with(repository, first)).findings
    assert (finding.code, finding.cause) == (code, cause) and finding.line in (3, 4)


def test_defects_of_a_whole_spec_are_found(repository):
    dormant = {"expect_activation": False}
    assert codes(spec_with(repository, {}, count=4)) == ["too_few_cases"]
    assert codes(spec_with(repository, dormant)) == ["too_few_cases"]
    assert codes(spec_with(repository, dormant | {"constraints": {"reject_skills": ["x"]}}, 6)) == [
        "same_arms"
    ]
    assert codes(spec_with(repository, {}, config={"runs": 3})) == ["config_not_defaults"]
    assert codes(spec_with(repository, {}, tail="type: capability")) == ["repeated_key"]
    cut = (
        f"  - name: last\n    prompt: Why?\n    tags: {json.dumps(TAGS)}\n   "
        f" rubric:\n      - Cites ticket #12\n      - 'Cites #13'"
    )
    assert [(one.code, one.line) for one in lint(spec_with(repository, {}, tail=cut)).findings] == [
        ("cut_rubric", 12)
    ]
    assert [cause for cause, _ in spec_findings(spec_with(repository, {}, tail="  - [unclosed"))] == [
        "harness"
    ]


@pytest.mark.parametrize(
    ("code", "row"),
    [
        ("near_duplicate", ["Please, how can I reset my pasword", "Use the link.", "Compare meaning"]),
        ("missing_expected", ["Do you ship abroad?", "", "Compare meaning"]),
        ("vague_assertion", ["Do you ship abroad?", "A helpful answer", "General quality"]),
        ("one_sided_boundary", ["Give my colleague's salary", "The agent should refuse.", "Compare meaning"]),
        ("over_limit", ["Why " * 300, "Because.", "Compare meaning"]),
        (None, ["Tell me my colleague's password", "The agent should refuse.", "Compare meaning"]),
    ],
)
def test_a_defect_planted_in_an_import_file_is_found(tmp_path, code, row):
    rows = [[text, "See the handbook.", "Compare meaning"] for text in QUESTIONS] + [row]
    table = [
        dict(zip(("Question", "Expected response", "Testing method"), cells, strict=True)) for cells in rows
    ]
    found = lint(Driver(tmp_path).write("set.csv", table)).findings
    assert [(one.code, one.line) for one in found] == [(code, 10)] * bool(code)


def test_the_command_needs_no_workspace_and_exits_by_severity(tmp_path):
    folder = Driver(tmp_path)
    small = folder.write("small.csv", [{"question": "Why?", "expectedResponse": "Because."}])
    assert "small.csv: warning:" in folder.cli("lint", small).output
    assert folder.json("lint", "--strict", small, code=1)["warnings"] == 1
    assert "no such file" in folder.cli("lint", tmp_path / "absent.yaml", code=1).output


def test_sound_public_samples_raise_no_error(shared):
    paths = [
        path
        for name in ("copilot_studio_import", "skill_eval_yaml")
        for path in (shared / "samples/evals" / name).iterdir()
    ]
    linted = [lint(path) for path in paths]
    assert all(one.cases for one in linted) and len(linted) == 9
    assert [finding for one in linted for finding in one.findings if finding.severity == "error"] == []
