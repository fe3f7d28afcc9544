import pytest

from tests.support.reads import column, reader


@pytest.fixture
def load(tmp_path):
    return reader(tmp_path)


def test_every_column_of_a_result_lands_in_its_own_place(load):
    texts = ("run", "agent", "agent_version", "eval_set", "case_id", "input", "actual", "assertion", "method")
    row = {name: f"the {name}" for name in (*texts, "explanation")}
    typed = {"trial": "2.0", "critical": "Yes", "outcome": "Passed", "evidence": "Tool call", "score": 0.5}
    (found,) = load([row | typed | {"expected": ["five", 5], "run_at": "2026-03-04"}], "a.json").results
    assert (found.pop("run_at").day, found.pop("run_key")) == (4, row["run"])
    assert found == row | {"line": 1, "expected": "five | 5", "alternatives": ["five", "5"], "trial": 2} | {
        "critical": True,
        "outcome": "pass",
        "evidence": "tool_call",
        "score": 0.5,
    }


def test_an_unclear_critical_flag_is_not_taken_for_false(load):
    (row,) = load([{"input": "q", "outcome": "fail", "critical": "very"}]).results
    assert row["problem"] == "critical is not true or false"


def test_a_row_of_totals_is_ignored_but_a_case_without_an_outcome_is_not(load):
    found = load("input,outcome,score\nWhere is it?,,\nTotal,,3\n")
    assert (column(found.results, "line"), column(found.ignored, "line")) == ([2], [3])


def test_a_conversation_keeps_positions_and_tool_calls(load):
    call = {"id": "c1", "type": "function", "function": {"name": "find_order", "arguments": '{"id": 4}'}}
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Order 4?"}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": {"state": "lost"}},
    ]
    sound, damaged = load(
        [{"id": 1, "messages": messages}, {"id": 2, "messages": "hi"}], "a.jsonl"
    ).conversations
    assert [(m["role"], m["content"], m["tool_name"]) for m in sound["messages"]] == [
        ("system", "Be brief.", None),
        ("user", "Order 4?", None),
        ("assistant", None, None),
        ("tool", '{"state":"lost"}', "find_order"),
    ]
    assert sound["messages"][2]["tool_calls"] == [
        {"id": "c1", "name": "find_order", "arguments": '{"id": 4}'}
    ]
    assert "not a list" in damaged["problem"]


def test_an_escalated_conversation_is_also_a_signal_about_its_subject(ws):
    words = [
        "Why was I billed twice?",
        "I cannot see bills.",
        "I want to talk to a real person!",
        "One moment.",
    ]
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(words)]
    rows = [
        {"id": outcome, "outcome": outcome, "messages": messages} for outcome in ("Handed off", "resolved")
    ]
    counts = ws.json("ingest", ws.write("talks.jsonl", rows))
    assert (counts["read"], counts["new"]) == (2, 2)
    assert ws.sql("SELECT kind, conversation_id, user_message, agent_response FROM store.signals") == [
        {
            "kind": "escalation",
            "conversation_id": "Handed off",
            "user_message": words[0],
            "agent_response": words[1],
        }
    ]


def test_a_conversation_without_messages_is_no_traffic_unless_it_was_escalated(load):
    rows = [
        {"id": "asked", "messages": [{"role": "user", "content": "Where is my lamp?"}]},
        {"id": "opened", "messages": []},
        {"id": "blank", "messages": None},
        {"id": "handed", "messages": [], "outcome": "escalated"},
    ]
    found = load(rows, "a.jsonl")
    assert column(found.ignored, "reason") == ["a conversation without messages"] * 2
    assert column(found.conversations, "source_id") == ["asked", "handed"]
    assert column(found.signals, "conversation_id") == ["handed"]


def test_each_run_keeps_the_hash_of_what_it_tested(ws):
    content = "run,input,outcome,payload_hash\na,Why?,pass,\na,How?,fail,h1\nb,Why?,pass,\n"
    assert ws.json("ingest", ws.write("results.csv", content))["new"] == 3
    assert ws.column("SELECT payload_hash FROM store.runs ORDER BY run") == ["h1", None]
