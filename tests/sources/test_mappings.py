from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from failtrail.model.errors import UnreadableFile
from tests.support.reads import column, reader, without_lines


@pytest.fixture
def load(tmp_path):
    return reader(tmp_path)


DESK = r"""
[mappings.desk]
date_format = "%d%b%Y %H.%M"
timezone = "Asia/Shanghai"
filter = { Queue = ["chat", "web"] }
exclude = { Tags = "spam" }
constants = { kind = "ticket" }
columns.id = "Ref"
columns.occurred_at = "Opened"
columns.comment = ["Subject", "Body"]
columns.agent = "Tags"
columns.conversation_id = "Body"
values.agent = { hr-bot = "hr", "*" = "" }
extract.conversation_id = 'chat (\w+)'
"""


def ticket(ref, queue, tags, body="No link"):
    return {
        "Ref": ref,
        "Opened": "04Mar2026 08.30",
        "Queue": queue,
        "Tags": tags,
        "Subject": "Pay",
        "Body": body,
    }


def test_a_mapping_filters_joins_dates_and_links_tickets(load):
    rows = [
        ticket(1, "Chat", "urgent, HR-bot", "See chat c9"),
        ticket(2, "web", "printer"),
        ticket(3, "phone", "hr-bot"),
        ticket(4, "chat", "hr-bot;spam"),
    ]
    found = load(rows, settings=DESK)
    common = {"kind": "ticket", "occurred_at": datetime(2026, 3, 4, 0, 30, tzinfo=UTC)}
    assert without_lines(found.signals) == [
        common
        | {"source_id": "1", "comment": "Pay\nSee chat c9", "agent": "hr", "conversation_id": "c9"}
        | {"is_unlinked": False},
        common | {"source_id": "2", "comment": "Pay\nNo link", "is_unlinked": True},
    ]
    assert column(found.ignored, "reason") == [
        f"left out by mappings.desk.{rule}" for rule in ("filter", "exclude")
    ]
    assert found.format == "desk" and "mappings.desk" in found.notes[0]


def test_value_maps_and_paths_into_json(load):
    settings = """
    [mappings.app]
    columns = { occurred_at = "at", kind = "vote.stars", user_message = "turns.0.text" }
    values.kind = { "-1" = "thumbs_down", "1" = "thumbs_up", "0" = "ignore" }
    """
    rows = [{"at": 1772539200, "vote": {"stars": n}, "turns": [{"text": "Hi"}]} for n in (-1, 1.0, 0, 7)]
    found = load(rows, "votes.json", settings=settings)
    assert column(found.signals, "kind") == ["thumbs_down", "thumbs_up", "7"]
    assert (found.signals[0]["user_message"], column(found.ignored, "line")) == ("Hi", [3])


def test_a_mapping_can_be_kept_to_files_of_one_name(load):
    settings = '[mappings.m]\ninto = "results"\nfiles = "grades*"\ncolumns = { input = "q", outcome = "ok" }'
    assert column(load("q,ok\nWhy?,no\n", "Grades 1.csv", settings=settings).results, "outcome") == ["fail"]
    with pytest.raises(UnreadableFile, match="not recognised"):
        load("q,ok\nWhy?,no\n", "other.csv", settings=settings)


def test_an_unknown_file_is_told_its_columns_and_the_way_on(load):
    content = "Survey\n\nSent time;Session;Rating;Your question;Notes\n2026-03-04;s1;bad;Secret words;Slow\n"
    with pytest.raises(
        UnreadableFile, match=r"(?s)columns are: Sent time, Session, Rating.*failtrail map"
    ) as error:
        load(content)
    assert "Secret" not in str(error.value)


def test_a_missing_vote_is_not_every_other_value(load):
    settings = '[mappings.m]\ncolumns = { kind = "Stars", comment = "Why" }\n'
    settings += 'values.kind = { 5 = "thumbs_up", "*" = "thumbs_down" }'
    found = load("Stars,Why,User\n1,,a\n,,b\nn/a,Too slow,c\n", settings=settings)
    assert (column(found.signals, "kind"), column(found.ignored, "line")) == (["thumbs_down", "comment"], [3])


def test_a_file_without_a_header_is_not_quoted(load):
    with pytest.raises(UnreadableFile, match="No row of column names") as error:
        load("2026-03-04,bad,Mira Okafor\n2026-03-05,good,Jo Lind\n")
    assert "Mira" not in str(error.value)


def test_a_file_that_nearly_fits_a_mapping_is_told_what_it_lacks(load):
    with pytest.raises(UnreadableFile, match=r"mappings\.desk, but lacks: Opened"):
        load("Ref,Queue,Tags,Subject,Body\n1,a,b,c,d\n", settings=DESK)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('columns.when = "a"', "they are id, occurred_at"),
        ('columns.kind = "a"\nvalues.kind = { x = "bad" }', "use thumbs_down"),
        ('columns.id = "a"\nextract.id = "x"', "exactly one"),
    ],
)
def test_a_mistaken_mapping_is_explained(load, lines, message):
    with pytest.raises(ValidationError, match=message):
        load("a\n1\n", settings=f"[mappings.m]\n{lines}")


def test_results_that_share_a_line_keep_their_own_checks_and_errors(load):
    mapping = """
    [mappings.suites]
    into = "results"
    records = "cases.*"
    columns = { input = "asked", actual = "said" }
    verdicts = ["tone", "facts"]
    """
    cases = [
        {"asked": "Hours?", "said": "9 to 5.", "tone": "pass", "facts": "pass"},
        {"asked": "Fees?", "said": "Go away.", "tone": "fail", "facts": "pass"},
        {"asked": "Returns?", "error": "Timed out", "tone": "fail", "facts": "fail"},
        {"asked": "Parking?", "tone": "pass", "facts": "fail"},
    ]
    rows = load([{"cases": cases}, {"cases": cases[:1]}], "runs.jsonl", settings=mapping).results
    assert [(row["line"], row["input"], row["outcome"]) for row in rows] == [
        *((1, "Hours?", "pass"), (1, "Hours?", "pass"), (1, "Fees?", "fail"), (1, "Fees?", "pass")),
        *(
            (1, "Returns?", "error"),
            (1, "Returns?", "error"),
            (1, "Parking?", "pass"),
            (1, "Parking?", "fail"),
        ),
        *((2, "Hours?", "pass"), (2, "Hours?", "pass")),
    ]


@pytest.mark.parametrize("key", ["messages", "talk"])
def test_a_tools_result_in_anthropics_blocks_is_not_what_the_user_said(load, key):
    mapping = """
    [mappings.talks]
    into = "conversations"
    columns.messages = "talk"
    turns = { role = "role", text = "content" }
    """
    call = {"type": "tool_use", "id": "t1", "name": "cancel", "input": {"order": 7}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": "Locked", "is_error": True}
    messages = [
        {"role": "user", "content": "Cancel it."},
        {"role": "assistant", "content": [{"type": "text", "text": "One moment."}, call]},
        {"role": "user", "content": [result]},
    ]
    (chat,) = load([{"id": "c1", key: messages}], "chats.jsonl", settings=mapping).conversations
    _, calling, answer = chat["messages"]
    assert calling["tool_calls"] == [{"id": "t1", "name": "cancel", "arguments": '{"order":7}'}]
    assert [answer[name] for name in ("role", "tool_name", "content", "trace")] == [
        "tool",
        "cancel",
        "Locked",
        "tool_error",
    ]
