import re
from datetime import UTC, datetime

import polars as pl
import pytest

from failtrail.flows.patterns import grouping, matching, regrouping
from failtrail.model.errors import FailtrailError
from failtrail.warehouse import writing
from tests.support.subjects import CHINESE, ONE_OFFS, SPANISH_AND_GERMAN, SUBJECTS, signal, signals

FIRST, LATER = slice(5), slice(5, None)


def night(ws, rows=(), name="night.jsonl", day=28):
    """Loads the rows and groups them; returns each signal's pattern."""
    if rows:
        ws.cli("ingest", ws.write(name, rows))
    grouping.group_items(ws.open(), datetime(2026, 3, day, 23, tzinfo=UTC))
    return placed(ws)


def placed(ws):
    return {
        row["source_id"]: row["pattern_id"] for row in ws.sql("SELECT source_id, pattern_id FROM signals")
    }


def patterns_of(found, subject):
    return {pattern for name, pattern in found.items() if name.startswith(f"{subject}-")}


def titles(ws):
    return {row["pattern_id"]: row["title"] for row in ws.sql("SELECT pattern_id, title FROM store.patterns")}


def item_ids(ws, condition):
    return ws.column(f"SELECT signal_id FROM signals WHERE {condition}")


def test_subjects_become_titled_patterns_and_a_second_night_changes_nothing(ws):
    rows = signals("password", "printer") + signals("refund", comment="That answer is wrong")
    rows += [signal(f"alone-{n}", text) for n, text in enumerate(ONE_OFFS)]
    rows += [signal("happy-0", SUBJECTS["refund"][0], kind="thumbs_up"), signal("silent-0", None)]
    found = night(ws, rows)

    named = titles(ws)
    assert len(named) == 3
    for subject in ("password", "printer", "refund"):
        (pattern,) = patterns_of(found, subject)
        assert subject in named[pattern].lower()
    assert named[found["refund-0"]].endswith(": wrong answer")
    assert {found[name] for name in ("alone-0", "alone-1", "happy-0", "silent-0")} == {None}

    tables = [f"FROM store.{name} ORDER BY ALL" for name in ("members", "patterns", "pattern_events")]
    before = [ws.sql(query) for query in tables]
    night(ws)
    assert [ws.sql(query) for query in tables] == before


def test_chat_is_grouped_by_its_subject_and_not_by_its_filler(ws):
    forms = ("bhai {} yaar", "{} por favor", "{} lol omg", "hi pls {}")
    terse = {
        "refund": "refund status|refnud late|no refund|refund missing|wen refund|my refund|refudn|want refund",
        "password": "reset password|forgot pasword|password link|passwrod|pwd reset|password|my pwd|new password",
        "printer": "printer jam|pritner stuck|printer paper|fix printer|printer ink|printer dead|printer|my printer",
    }
    texts = {name: list(map(str.format, forms * 2, own.split("|"))) for name, own in terse.items()}
    found = night(ws, signals(*texts, texts=texts))
    assert None not in found.values()
    assert sum(len(patterns_of(found, name)) for name in texts) == len(titles(ws)) == 3
    assert not re.search("(?i)bhai|yaar|favor|lol|pls", str(titles(ws)))


def test_ids_last_through_late_data_and_a_one_off_joins_its_subject_later(ws):
    first = night(
        ws, signals("password", "refund", part=FIRST, day=20) + signals("leave", part=slice(1), day=20)
    )
    assert first["leave-0"] is None
    late = signals("password", "refund", part=LATER) + signals("leave", part=slice(1, None))
    found = night(ws, late)
    assert patterns_of(found, "password") == {first["password-0"]}
    assert patterns_of(found, "refund") == {first["refund-0"]}
    assert patterns_of(found, "leave") == {"P-0003"}


def test_items_wait_until_they_are_due_and_agents_stay_apart(ws):
    rows = signals("refund", agent="shop") + signals("refund", prefix="b", agent="bank", day=9)
    assert patterns_of(night(ws, rows, day=5), "brefund") == {None}
    found = night(ws)
    assert len(patterns_of(found, "refund") | patterns_of(found, "brefund") - {None}) == 2


def test_one_conversation_is_no_pattern_but_one_question_from_many_is(ws):
    rows = signals("printer", conversation_id="c1") + [
        signal(f"same-{n}", "Where is the canteen?") for n in range(4)
    ]
    found = night(ws, rows)
    assert patterns_of(found, "printer") == {None}
    assert patterns_of(found, "same") == {"P-0001"}


def test_an_edit_moves_its_item_and_a_dismissal_removes_it(ws):
    ticket = signal("edited-0", None, kind="ticket", comment="My password needs a reset")
    before = night(ws, [*signals("password", "refund"), ticket])
    assert before["edited-0"] == before["password-0"]
    with writing(ws.open()) as db:
        db.decide("signal", item_ids(ws, "source_id = 'refund-1'")[0], "about_agent", "false", actor="ann")
    found = night(ws, [signal("edited-0", None, day=2, kind="ticket", comment="My refund is late")])
    assert (found["edited-0"], found["refund-1"]) == (before["refund-0"], None)
    assert ws.sql("SELECT pattern_id, items FROM store.pattern_events WHERE event = 'moved'") == [
        {"pattern_id": before["password-0"], "items": 1}
    ]


def test_a_pattern_keeps_its_id_when_a_retraction_takes_its_exemplars(ws):
    before = night(ws, signals("password", "refund", part=FIRST), "first.jsonl")
    night(ws, signals("password", "refund", part=FIRST, prefix="again", day=2), "second.jsonl")
    ws.cli("loads", "retract", 1)
    found = night(ws, signals("refund", part=LATER), "third.jsonl")
    assert patterns_of(found, "refund") == {before["refund-0"]}


def test_the_subject_comes_from_earlier_turns_and_from_a_tickets_own_words(ws):
    turns = ["The printer has a paper jam", "Shall I open the guide?", "yes", "Here.", "talk to a person"]
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)]
    ws.cli("ingest", ws.write("talks.jsonl", [{"id": "c1", "messages": messages}]))
    mail = "Dear support team,\n\n{}\n\nKind regards,\nJo Lund\nLund Logistics\n\n> Reset my password"
    rows = signals("password", "printer", "refund", part=FIRST)
    rows += [signal("printer-9", turns[-1], kind="escalation", conversation_id="c1")]
    rows += [
        signal(f"{subject}-{n}", None, kind="ticket", comment=mail.format(SUBJECTS[subject][n]))
        for subject in ("printer", "refund")
        for n in (5, 6)
    ]
    found = night(ws, rows)
    assert [len(patterns_of(found, subject)) for subject in ("printer", "refund")] == [1, 1]
    assert len(set(found.values()) - {None}) == 3


def test_a_fallback_is_one_cause_in_an_eval_set_but_stays_with_its_subject_in_production(ws):
    fallback = "I'm sorry, I'm not sure how to help with that. Can you try rephrasing?"
    trials = [{"input": texts[0], "actual": fallback, "outcome": "fail"} for texts in SUBJECTS.values()]
    trials += [{"input": SUBJECTS["refund"][1], "actual": "Tomorrow.", "outcome": "fail"}]
    trials += [{"input": SUBJECTS["refund"][2], "actual": "Tomorrow.", "outcome": "error"}]
    ws.cli("ingest", ws.write("results.csv", trials), "--at", "2026-03-01")
    found = night(ws, signals("password", "refund", agent_response=fallback))
    assert ws.sql(
        "SELECT patterns.cause, pattern_id = '" + found["refund-0"] + "' AS is_refund, count(*) AS trials "
        "FROM store.members LEFT JOIN store.patterns USING (pattern_id) WHERE item_type = 'trial' "
        "GROUP BY ALL ORDER BY trials"
    ) == [
        {"cause": None, "is_refund": True, "trials": 1},
        {"cause": "fallback", "is_refund": False, "trials": 4},
    ]
    assert titles(ws)[found["password-0"]].endswith(": no answer")


def test_a_persons_merge_holds_for_later_items(ws):
    ws.configure("[patterns]\nmax_moved_share = 1")
    before = night(ws, signals("password", "printer", "refund", part=FIRST))
    source, target = before["password-0"], before["printer-0"]
    with writing(ws.open()) as db:
        regrouping.merge_patterns(db, source, target, actor="ann")
        with pytest.raises(FailtrailError, match="one pattern already"):
            regrouping.merge_patterns(db, target, source, actor="ann")
    found = night(ws, signals("password", "printer", part=LATER))
    assert patterns_of(found, "password") == patterns_of(found, "printer") == {target}
    assert ws.column(f"SELECT merged_into FROM store.patterns WHERE pattern_id = '{source}'") == [target]


def test_a_persons_split_is_never_merged_back(ws):
    ws.configure("[patterns]\nmax_moved_share = 1")
    before = night(ws, signals("password", "refund", part=FIRST))
    leaving = item_ids(ws, "source_id IN ('refund-0', 'refund-1')")
    with writing(ws.open()) as db:
        new_id = regrouping.split_pattern(db, before["refund-0"], leaving, actor="ann")
    found = night(ws, signals("password", "refund", part=LATER))
    assert [found[f"refund-{n}"] for n in range(5)] == [new_id] * 2 + [before["refund-0"]] * 3
    assert patterns_of(found, "refund") == {new_id, before["refund-0"]}


def test_a_split_without_members_named_parts_the_two_subjects(ws):
    before = night(ws, signals("password") + signals("printer", part=FIRST))
    with writing(ws.open()) as db:
        regrouping.merge_patterns(db, before["printer-0"], before["password-0"], actor="ann")
        new_id = regrouping.split_pattern(db, before["password-0"], actor="ann")
    found = night(ws, signals("printer", part=LATER))
    assert (patterns_of(found, "printer"), patterns_of(found, "password")) == (
        {new_id},
        {before["password-0"]},
    )
    assert "printer" in titles(ws)[new_id].lower()


def test_a_problem_in_several_languages_is_one_pattern(ws):
    before = night(ws, signals("password", "refund"))
    rows = signals("refund", "parking", texts=SPANISH_AND_GERMAN, prefix="eu")
    found = night(ws, rows + signals("refund", "weather", texts=CHINESE, prefix="zh"))
    assert patterns_of(found, "eurefund") == {before["refund-0"]}
    assert patterns_of(found, "euparking") in ({"P-0003"}, {"P-0004"})
    assert patterns_of(found, "zhrefund") == patterns_of(found, "refund") == {before["refund-0"]}
    (weather,) = patterns_of(found, "zhweather")
    assert titles(ws)[weather] == "天气"
    with writing(ws.open()) as db:
        nearest = matching.nearest_patterns(
            db, "default", ["What is tomorrow's weather?", "如何重置密码", None]
        )
    assert nearest.select("pattern_id", "is_match").rows() == [
        (weather, True),
        (before["password-0"], True),
        (None, False),
    ]


def test_forgetting_takes_the_words_out_of_titles_and_caches(ws):
    found = night(ws, signals("password", "printer"))
    gone = item_ids(ws, "source_id LIKE 'printer%'")
    with writing(ws.open()) as db:
        grouping.forget_in_patterns(db, pl.Series(gone))
        assert db.value("SELECT count(*) FROM store.exemplars WHERE text ILIKE '%printer%'") == 0
        assert db.value("SELECT count(*) FROM store.vectors") == len(SUBJECTS["password"])
    assert "printer" not in str(ws.sql("FROM store.patterns")).lower()
    assert "password" in titles(ws)[found["password-0"]].lower()
