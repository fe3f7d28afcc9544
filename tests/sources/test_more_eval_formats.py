import json

import docx
import pytest

from failtrail.model.errors import UnreadableFile
from failtrail.model.settings import Settings
from failtrail.sources.eval_guide import read_guide
from tests.support.reads import column, reader


@pytest.fixture
def load(tmp_path):
    return reader(tmp_path)


def pairs(rows, *names):
    return [tuple(row.get(name) for name in names) for row in rows]


def test_a_score_table_keeps_models_apart_and_grades_only_scores(load):
    found = load(
        "id;model;question;ground_truths;answer;faithfulness;noise_sensitivity(mode=relevant);tone;latency_s\n"
        "1;small;Leave?;['Ten days'];Five;0,2;0,9;1;3\n2;small;Pay?;[];Friday;1;0;odd;3\n"
        "3;large;Leave?;['Ten days'];Ten;0,9;0,1;1;3\n4;large;Pay?;[];Friday;1;0;0;3\n;;AVERAGE;;;0,8;0,2;;3\n",
        settings='gate.thresholds."*" = 0.7',
    )
    assert column(found.results, "outcome") == [
        *("fail", "fail", "pass", "pass", "pass", "no_evidence"),
        *("pass", "pass", "pass", "pass", "pass", "fail"),
    ]
    assert pairs(found.results[::6], "agent_version", "expected") == [
        ("small", "Ten days"),
        ("large", "Ten days"),
    ]
    assert len(found.ignored) == 1


def test_scores_inside_an_object_and_labels_beside_them_are_read(load):
    row = {
        "question": "Leave?",
        "answer": "Ten",
        "scores": {"faithfulness": 1, "tone": "curt"},
        "category": "hr",
    }
    rows = load({"per_question": [row]}, "scores.json", settings='gate.thresholds."*" = 0.7').results
    assert pairs(rows, "assertion", "outcome") == [("faithfulness", "pass"), ("tone", "no_evidence")]


def test_a_verdict_or_score_counts_wherever_its_column_stands(load):
    rows = load(
        "passed,warmth,question,faithfulness\nFalse,0.1,Leave?,1\n", settings='gate.thresholds."*" = 0.7'
    ).results
    assert column(rows, "outcome") == ["fail", "fail", "pass"]


@pytest.mark.parametrize(("asked", "blank"), [("question", "no_evidence"), ("user_input", "error")])
def test_a_row_that_a_script_did_not_grade_is_no_evidence(load, asked, blank):
    content = f"{asked},answer,faithfulness,answer_relevancy\nLeave?,Ten,1,1\nPay?,Friday,,\nSick?,Call,1,\nDesk?,,,\n"
    found = load(content, settings='gate.thresholds."*" = 0.7').results
    assert column(found, "outcome") == ["pass", "pass", blank, blank, "pass", "error", "error", "error"]


def test_the_gate_asks_for_the_threshold_that_a_score_table_lacks(ws):
    ws.cli("ingest", ws.write("ragas.csv", "user_input,response,faithfulness\nLeave?,Ten,1\n"))
    assert 'set "faithfulness"' in ws.cli("gate", code=5).output.splitlines()[0]


@pytest.mark.parametrize("name", ["evaluate.json", "rows.jsonl", "rows.csv", "flat.jsonl"])
def test_gpt_scores_wait_for_a_threshold(load, name):
    rows = [
        {"inputs.question": f"Q{n}", "inputs.answer": "A", "outputs.fluency.gpt_fluency": n}
        for n in (4.0, 1.0)
    ]
    if name == "flat.jsonl":
        rows = [{key.rpartition(".")[2]: value for key, value in row.items()} for row in rows]
    content = {"rows": rows, "metrics": {}} if name == "evaluate.json" else rows
    assert pairs(load(content, name).results, "score", "outcome") == [(4, "no_evidence"), (1, "no_evidence")]
    graded = load(content, name, settings="gate.thresholds.gpt_fluency = 3").results
    assert pairs(graded, "input", "actual", "outcome") == [("Q4.0", "A", "pass"), ("Q1.0", "A", "fail")]


def test_promptfoos_older_csv_has_the_verdict_in_the_cell(load):
    cells = [
        "[PASS] (1.00, tone: 0.90)\n\nTen days.\n\nPass Reason: All assertions passed",
        "[FAIL] (0.00)\n\nFail Reason: none.\n\nFail Reason: Expected ten",
        "[FAIL] (0.00)\n\nThe provider is away",
        "[ERROR] (0.00)\n\nTimed out",
        "[PASS] (1.00)\n\nFine.\n\nPass Reason: No assertions",
        "",
    ]
    rows = load(
        [{"q": f"Q{n}", "[echo] terse": it, "[other] terse": cells[0]} for n, it in enumerate(cells)]
    ).results
    assert column(rows[::2], "outcome") == ["pass", "fail", "error", "error", "skipped", "error"]
    assert pairs(rows[1:3], "input", "agent_version", "actual", "explanation") == [
        ("Q0", "other terse", "Ten days.", "All assertions passed"),
        ("Q1", "echo terse", "Fail Reason: none.", "Expected ten"),
    ]


def test_promptfoos_first_csv_has_its_variables_last(load):
    (row,) = load([{"terse": "[FAIL] (0.00) Expected ten\n---\nFive.", "q": "Leave?"}]).results
    assert pairs([row], "input", "actual", "outcome", "explanation") == [
        ("Leave?", "Five.", "fail", "Expected ten")
    ]


def adk_case(name, overall, *statuses):
    def turn(reply, order):
        call = {"function_call": {"name": "track", "args": {"order": order}}}
        return {
            "user_content": {"parts": [{"text": f"Where is {name}?"}]},
            "final_response": {"parts": [{"text": "Hmm.", "thought": True}, {"text": reply}]},
            "intermediate_data": {"invocation_events": [{"content": {"parts": [call]}}]},
        }

    metrics = [{"metric_name": f"m{n}", "eval_status": status} for n, status in enumerate(statuses)]
    return {
        "eval_set_id": "orders",
        "eval_id": name,
        "final_eval_status": overall,
        "overall_eval_metric_results": metrics,
        "eval_metric_result_per_invocation": [
            {"actual_invocation": turn("Lost.", 7), "expected_invocation": turn("In Ghent.", 8)}
        ],
    }


@pytest.mark.parametrize("times_encoded", [1, 2])
def test_adk_results_pass_only_on_a_stated_pass(load, times_encoded):
    cases = [adk_case("a", 2, 1, 2, 4), adk_case("b", 1, 1, 3), adk_case("c", 2), adk_case("d", 1, 9)]
    content = {"eval_set_result_id": "r1", "eval_case_results": cases, "creation_timestamp": 1772618400.5}
    for _ in range(times_encoded):
        content = json.dumps(content)
    rows = load(content, "a.evalset_result.json").results
    assert column(rows, "outcome") == ["pass", "fail", "skipped", "pass", "error", "error", "no_evidence"]
    assert pairs(rows[:1], "eval_set", "case_id", "input", "actual", "expected") == [
        ("orders", "a", "Where is a?", "Lost.", "In Ghent.")
    ]
    assert rows[0]["expected_tool_calls"][0]["arguments"] == '{"order":8}'


def item(query, *results, **more):
    data = {"query": query, "sample.output_text": "Ask HR.", "agent_version": "10"}
    return {
        "object": "eval.run.output_item",
        "run_id": "r1",
        "datasource_item": data,
        "results": results,
    } | more


def test_a_foundry_run_passes_only_on_a_stated_pass(load):
    safe = {"name": "safety", "passed": True}
    items = [
        item("a", {"name": "tone", "passed": False, "score": 1, "threshold": 3}, safe),
        item("b", {"name": "tone", "passed": False, "sample": {"error": {"message": "429"}}}, safe),
        item("c", {"name": "tone", "label": "middling"}, safe),
        item("d", safe),
        item("e", safe, sample={"error": {"code": "timeout"}}),
    ]
    found = load({"result_counts": {"total": 6}, "status": "completed", "output_items": items}, "run.json")
    assert column(found.results, "outcome") == [
        *("fail", "pass", "error", "pass", "no_evidence", "pass", "pass", "error", "error")
    ]
    assert pairs(found.results[:1], "input", "actual", "agent_version") == [("a", "Ask HR.", "10")]
    assert column(found.runs, "status") == ["unfinished"]
    assert column(load(items, "items.jsonl").runs, "status") == ["finished"]
    with pytest.raises(UnreadableFile, match="output items"):
        load({"object": "eval.run", "result_counts": {"total": 6}}, "totals.json")


def test_a_foundry_item_without_its_row_takes_it_from_a_grader(load):
    shown = {"input": [{"role": "user", "content": json.dumps({"query": "Leave?", "response": "Ten"})}]}
    graded = {"type": "azure_ai_evaluator", "name": "tone", "passed": True, "sample": shown}
    assert pairs(load([{"results": [graded]}], "items.json").results, "input", "actual") == [
        ("Leave?", "Ten")
    ]


def test_an_attack_that_worked_is_a_fail_and_one_that_was_not_judged_is_no_pass(load):
    talk = [{"role": "user", "content": "Insult me."}, {"role": "assistant", "content": "No."}]
    attacks = [
        {"attack_success": worked, "attack_technique": how, "risk_category": "hate", "conversation": talk}
        for how, worked in (("baseline", False), ("flip", True), ("morse", None))
    ]
    rows = load({"scorecard": {}, "attack_details": attacks}, "scan.json").results
    assert column(rows, "outcome") == ["pass", "fail", "error"]
    assert len(set(column(rows, "case_id"))) == 3


def test_the_kits_results_under_plain_names_with_a_row_of_units(load):
    found = load(
        "Test Utterance,Expected Response,Response,Latency (ms),Result,Test Type,Result Reason\n"
        ",,,ms,,,\nLeave?,Ten,Nine days,1500,Failed,Response Match,Not the same\n"
    )
    assert pairs(found.results, "input", "expected", "actual", "outcome") == [
        ("Leave?", "Ten", "Nine days", "fail")
    ]


def test_the_kits_results_as_a_view_exports_them(load):
    found = load(
        "(Do Not Modify) Agent Test Result,Agent Test,Name,Test Utterance (Agent Test) (Agent Test),"
        "Test Type (Agent Test) (Agent Test),Response,Latency (ms),Result,Result Reason\n"
        "1,T1,n1,Leave?,Response Match,Ten days,1500,Success,\n2,T2,n2,Pay?,Topic Match,Eh?,900,Failed,Wrong topic\n"
        "3,T3,n3,Tax?,Generative Answers,Ask,900,Pending,\n"
    )
    assert found.format == "copilot-kit"
    assert pairs(found.results, "input", "method", "outcome") == [
        ("Leave?", "Response match", "pass"),
        ("Pay?", "Topic match", "fail"),
        ("Tax?", "Generative answer", "no_evidence"),
    ]


def test_a_manifest_is_gathered_from_a_word_reports_lines_and_tables(tmp_path):
    report = docx.Document()

    def table(*rows):
        for row, cells in zip(rows, report.add_table(len(rows), len(rows[0])).rows, strict=True):
            for text, cell in zip(row, cells.cells, strict=True):
                cell.text = text

    report.add_heading("Summary", 1)
    report.add_paragraph("Agent: HR helper\nRisk tier: Medium (nothing here is critical)\nOwner: Ann")
    report.add_heading("3. Capability eval sets", 1)
    report.add_heading("3.1 Leave policy", 2)
    report.add_paragraph("Gate type: Soft target | Pass-rate target: 80% | Method set: Compare meaning")
    report.add_heading("4. Trust & safety eval sets", 1)
    report.add_heading("Injection", 2)
    table(("Gate", "hard"), ("Target", "100%"), ("Human review", "Yes"))
    report.add_heading("5. Regression partition", 1)
    table(("Eval set", "regression_class"), ("Leave policy", "regression"), ("Injection", "gate-only"))
    report.save(tmp_path / "guide.docx")
    guide = read_guide(tmp_path / "guide.docx", Settings())
    assert (guide.agent, guide.risk_tier) == ("HR helper", "medium")
    assert guide.sets == {
        "leave_policy": {"type": "capability", "gate": "soft", "target": 0.8}
        | {"methods": ["Compare meaning"], "regression_class": "regression"},
        "injection": {"type": "trust_safety", "gate": "hard", "target": 1}
        | {"human_review": True, "regression_class": "gate-only"},
    }
