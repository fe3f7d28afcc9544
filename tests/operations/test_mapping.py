"""`failtrail map`, from a file that nothing recognises to what is stored."""

import json

import pytest

from failtrail.model.errors import UnreadableFile
from failtrail.operations.dropped import Dropped, map_dropped
from failtrail.operations.mapping import preview_mapping, propose_mapping
from failtrail.sources import registry
from tests.support.home_made import GOOD, HOME_MADE, IDS, A, Q, T, exchanges, one_bad, table, text
from tests.support.shapes import SHAPES

SAID = [("Where is my lamp?", "It left on Monday."), ("Can I pay by card?", "I do not know that.")]
CHAT = {"conversations": 1, "messages": 4}
BOTH = {"thumbs_up": 1, "thumbs_down": 1}
GRADED = {"pass": 1, "fail": 1}


def rows(header, *tails, separator=","):
    lines = (separator.join((*said, tail)) for said, tail in zip(SAID, tails, strict=True))
    return "\n".join((header, *lines, ""))


def turns(user, bot, role="from", text="value"):
    return [{role: who, text: words} for said in SAID for who, words in zip((user, bot), said, strict=True)]


def rated(votes):
    return [turn | {"vote": vote} for turn, vote in zip(turns("human", "gpt"), votes, strict=True)]


DISLIKED = {"role": "assistant", "content": "No.", "feedback": "dislike"}
TRANSCRIPT = "\n".join(f"Customer: {question}\nBot: {reply}" for question, reply in SAID)
LOADABLE = {
    "yes-no.csv": (rows("Query,Response,Helpful", "Yes", "No"), BOTH),
    "thumbs.csv": (rows("Frage;Antwort;Daumen", "👍", "👎", separator=";"), BOTH),
    "stars.csv": (rows("问题,回答,评分", "⭐⭐⭐⭐⭐", "⭐"), BOTH),
    "scale.csv": (rows("Pregunta,Respuesta,Valoración", "5", "2"), BOTH),
    "unknown-tongue.csv": (rows("Jautajums,Atbilde,Vertejums", "👍", "👎"), BOTH),
    "total.csv": (rows("question,answer,rating", "5", "2") + "Total,,7\n", BOTH),
    "notes.csv": (rows("question,answer,thread,vote,notes", "t,up,", "t,,checked by me"), CHAT | {"thumbs_up": 1}),
    "negated.csv": (rows("question,answer,not_helpful", "false", "true"), {"thumbs_down": 1}),
    "unrated-zero.csv": (rows("question,answer,stars", "0", "4"), {"conversations": 2, "messages": 4, "thumbs_up": 1}),
    "leading.csv": (rows("question,answer,x", "like | quick", "dislike | no use"), BOTH),
    "lists.json": ([{"question": SAID[0][0], "rating": ["good", "bad"]}], BOTH),
    "exchanges.csv": (rows("prompt,bot_reply,thread,feedback", "t1,", "t1,down"), CHAT | {"thumbs_down": 1}),
    "moods.csv": (rows("prompt,reply,thread,sentiment", "t1,positive", "t1,negative"), CHAT),
    "other-keys.jsonl": ([{"conversations": turns("human", "gpt")}] * 2, {"conversations": 2, "messages": 8}),
    "votes-inside.json": ([{"dialog": rated([None, 1, None, 0])}], CHAT | BOTH),
    "votes-on-both.json": ([{"dialog": rated([1, 1, 0, 0])}], CHAT | BOTH),
    "native-with-votes.json": (
        [{"id": "c", "messages": [*turns("user", "assistant", "role", "content")[:3], DISLIKED]}],
        CHAT | {"thumbs_down": 1},
    ),
    "one-rating.json": ({"csat": 1, "log": turns("Kunde", "Bot")}, CHAT | {"thumbs_down": 1}),
    "by-session.json": ({"s-1": turns("Mira", "bot"), "s-2": turns("Jo", "bot")}, {"conversations": 2, "messages": 8}),
    "line-a-list.jsonl": ([turns("user", "ai")] * 2, {"conversations": 2, "messages": 8}),
    "twice.json": ([{"session": "s", "turns": turns("user", "ai")}] * 2, CHAT),
    "one-line.csv": ([{"n": "a", "log": TRANSCRIPT.replace("\n", " ")}], CHAT),
    "pairs.json": ([{"history": SAID}], CHAT),
    "pandas.csv": ([{"n": "a", "chat": repr(turns("user", "model"))}], CHAT),
    "transcript.csv": ([{"n": "a", "log": TRANSCRIPT}], CHAT),
    "verdicts.csv": (rows("Question,Bot answer,Result", "PASS", "FAIL"), GRADED),
    "checks.csv": (rows("Question,Answer,Tone,Facts", "pass,pass", "pass,fail"), GRADED),
    "deep.json": (
        {"report": {"items": [{"q": q, "prediction": a, "gold": "x", "correct": "lamp" in q} for q, a in SAID]}},
        GRADED,
    ),
    "tickets.csv": (rows("Betreff,Beschreibung,Priorität,Status", "hoch,offen", "tief,offen"), {"ticket": 2}),
}  # fmt: skip


def test_files_of_every_shape_give_their_true_counts(ws):
    workspace, found = ws.open(), {}
    for name, (content, _) in (LOADABLE | SHAPES).items():
        proposal = propose_mapping(workspace, path := ws.write(name, content))
        found[name] = proposal.needed or preview_mapping(workspace, path, proposal).counts
    assert found == {name: counts for name, (_, counts) in (LOADABLE | SHAPES).items()}


def test_home_made_files_give_their_true_counts_and_words_or_ask(ws):
    workspace = ws.open()
    for name, content, truth in HOME_MADE:
        proposal = propose_mapping(workspace, path := ws.write(name, content))
        if isinstance(truth, str):
            assert truth in [question.key for question in proposal.needed], content
            continue
        assert not proposal.needed, content
        preview, written = preview_mapping(workspace, path, proposal), path.read_text(encoding="utf-8")
        assert (preview.counts, preview.quarantined) == (truth, 0), content
        first = [row for rows in preview.rows.values() for row in rows]
        asked = {
            row.get("input") or row.get("user_message") or (row.get("role") == "user" and row["content"])
            for row in first
        }
        assert Q[0] in asked or Q[0] not in written, content
        assert A[0] in str(first) or A[0] not in written, content


def test_a_transcript_keeps_its_times_and_its_replies_whole(ws):
    path = ws.write("chat.txt", text("[{t}] You: {q}\r\nBot: {a}\r\n\r\nStep: two\r\n-----\r\n"))
    shown = preview_mapping(ws.open(), path, propose_mapping(ws.open(), path)).rows["messages"]
    assert (shown[1]["content"], f"{shown[2]['sent_at']:%F %T}") == (f"{A[0]}\n\nStep: two", T[1])


def test_a_tree_of_replies_is_refused_and_not_read_in_part(ws):
    reply = {"role": "assistant", "text": A[0], "replies": [{"role": "user", "text": Q[1]}]}
    with pytest.raises(UnreadableFile, match="tree"):
        propose_mapping(
            ws.open(), ws.write("a.jsonl", [{"prompt": {"role": "user", "text": Q[0], "replies": [reply]}}])
        )


def test_a_dropped_file_is_known_by_its_own_name(ws):
    content = json.dumps(exchanges(value=[1, 0, 1, 1])).encode()
    mapped = map_dropped(ws.open(), Dropped("Shop feedback 0514.json", content), {})
    assert (mapped.proposal.name, mapped.preview.counts["thumbs_down"]) == ("shop_feedback", 1)


@pytest.mark.parametrize(
    ("content", "key"),
    [
        (rows("question,answer,risk_rating", "1", "5"), "vote.scale"),
        (rows("question,answer,rating", "1", "2"), "vote.scale"),
        (rows("question,answer,has_feedback", "true", "false"), "vote.false"),
        (rows("question,answer,liked", "true", "false"), "vote.false"),
        (rows("question,answer_1,answer_2", "It is on its way.", "Yes, you can."), "reply"),
        (rows("question,answer,date", "03/04/2026", "05/04/2026"), "date_order"),
        (rows("question,answer,score", "3", "4"), "into"),
        (rows("question,answer,feedback", "-1", "-1") + "Open today?,Yes.,-1\n", "vote.-1"),
        (rows("question,answer,grounded", "true", "false"), "into"),
        (rows("question,answer,rated", "true", "false"), "vote.false"),
        (rows("question,answer,feedback", "0", "4"), "vote.scale"),
        (rows("question,answer,thread,score", "t,1", "t,5"), "vote"),
        (rows("Jautajums,Atbilde,Labi", "yes", "no"), "vote"),
        (
            rows("question,answer,tuned_response,result", "It is late now.,pass", "No you cannot.,fail"),
            "reply",
        ),
    ],
)
def test_what_is_ambiguous_is_named_and_nothing_is_saved(ws, content, key):
    assert f"--answer {key}=" in ws.cli("map", ws.write("a.csv", content), "--yes", code=1).output
    assert not ws.open().settings.mappings


def test_a_time_to_respond_is_never_the_reply(ws):
    header = "Ticket,Query,Response Time (hours),Antwortzeit,Rating\n"
    proposal = propose_mapping(ws.open(), ws.write("a.csv", f"{header}7,Where is it now?,2.5,2 days,5\n"))
    assert "agent_response" not in proposal.mapping["columns"]


def test_a_log_with_a_row_a_message_is_mapped_once_and_loaded_in_order(ws):
    lines = [
        "+4915100000001,2026-05-04 10:01,bot,I cannot say.,👎",
        "+4915100000002,2026-05-04 10:01,user,Hello there,",
        "+4915100000001,2026-05-04 10:00,user,Is my order at mira@example.com?,",
    ]
    path = ws.write("log 0504.csv", "\n".join(("chat,sent,sender,body,reaction", *lines, "")))
    assert "failtrail map" in ws.cli("ingest", path, code=1).output
    told = ws.cli("map", path, "--yes").output
    assert "a chat log" in told and "2 conversations, 3 messages, 1 thumbs_down" in told
    assert "mira@" not in told
    assert "needs no new mapping" in ws.cli("map", path, "--yes").output
    assert list(ws.open().settings.mappings) == ["log"]
    ws.cli("ingest", path)
    (vote,) = ws.sql("FROM signals")
    assert (vote["user_message"][:11], vote["agent_response"]) == ("Is my order", "I cannot say.")
    assert "49151" not in json.dumps([vote, ws.sql("FROM store.conversations")])


def test_a_table_without_a_header_keeps_its_first_row_and_fits_only_files_of_its_name(ws):
    content, _ = SHAPES["no-header.csv"]
    ws.cli("map", ws.write("votes-01.csv", content), "--yes")
    ws.cli("ingest", ws.write("votes-02.csv", content))
    stored = ws.sql("SELECT user_message, agent_response FROM signals ORDER BY occurred_at")
    assert [tuple(row.values()) for row in stored] == SAID
    assert "failtrail map" in ws.cli("ingest", ws.write("other.csv", content), code=1).output


def test_the_reply_is_not_a_copy_of_the_expected_answer_nor_a_list(ws):
    path = ws.write("a.jsonl", SHAPES["lm-eval.jsonl"][0])
    shown = preview_mapping(ws.open(), path, propose_mapping(ws.open(), path)).rows["results"]
    assert [(row["input"], row["actual"]) for row in shown] == SAID


def test_messages_with_other_keys_are_pointed_to_map_and_not_quarantined(ws):
    path = ws.write("a.json", SHAPES["other-keys.json"][0])
    assert "failtrail map" in ws.cli("ingest", path, code=1).output


def test_a_chat_apps_own_times_and_marks_out_of_five_are_read(ws):
    chat = {
        "id": "c",
        "timestamp": "2026-05-14T10:00:00Z",
        "messages": turns("user", "ai", "role", "content"),
    }
    marks = rows("question,answer,faithfulness", "4/5", "2/5")
    ws.cli("ingest", ws.write("a.json", [chat]), ws.write("b.csv", marks))
    assert ws.column("SELECT occurred_at FROM store.conversations")[0].startswith("2026-05-14")
    assert ws.column("SELECT score FROM store.assertions ORDER BY 1") == [2, 4]


def test_a_later_file_brings_the_votes_that_the_first_lacked(ws):
    header = "question,answer,feedback,comment"
    ws.cli("map", ws.write("monday.csv", rows(header, ",", ",")), "--yes")
    later = ws.write("tuesday.csv", rows(header, "good,", "bad,Wrong card"))
    assert ws.json("map", later, "--yes")["preview"]["counts"].items() >= BOTH.items()
    assert list(ws.open().settings.mappings) == ["monday"]


def test_votes_in_native_conversations_are_named_and_then_read_through_a_mapping(ws):
    said = turns("user", "assistant", "role", "content")
    shop = {"role": "tool", "content": "found", "rating": 5}
    quiet = {"id": 1, "session_id": "s", "messages": [*said[:3], shop, DISLIKED | {"feedback": None}]}
    ws.cli("ingest", ws.write("monday.json", [quiet]))
    voted = ws.write("tuesday.json", [quiet | {"messages": [*said[:3], DISLIKED]}])
    assert "feedback may hold votes" in ws.cli("ingest", voted).output
    ws.cli("map", voted, "--yes")
    ws.cli("ingest", voted)
    assert ws.sql("SELECT kind, conversation_id FROM signals") == [
        {"kind": "thumbs_down", "conversation_id": "1"}
    ]
    assert ws.column("SELECT count(*) FROM store.conversations") == [1]


def test_a_mapping_made_before_the_first_vote_does_not_pass_over_it(ws):
    ws.cli("map", ws.write("monday.json", [{"dialog": turns("human", "gpt")}]), "--yes")
    later = ws.write("tuesday.json", [{"dialog": rated([None, 1, None, 0])}])
    with pytest.raises(UnreadableFile, match="would pass over: vote"):
        registry.read(later, ws.open().settings)
    assert ws.json("map", later, "--yes")["preview"]["counts"] == CHAT | BOTH


def previewed(ws, name, content, **answers):
    path = ws.write(name, content)
    return preview_mapping(ws.open(), path, propose_mapping(ws.open(), path, answers))


def test_an_answer_settles_a_doubt(ws):
    routed = exchanges(time=T, intent=one_bad("Billing", "Escalation"))
    assert previewed(ws, "log.csv", routed, escalation="intent").counts["escalation"] == 1
    flagged = exchanges(answer_ok=[True] * 4, swore=GOOD)
    assert previewed(ws, "eval.json", flagged, **{"check.swore": "fail"}).counts == {"pass": 1, "fail": 3}
    summed = {"total": 4, "passed": 3, "results": exchanges(answer_ok=GOOD, cited=GOOD[::-1])}
    assert previewed(ws, "results.json", summed, outcome="answer_ok").counts["pass"] == 3
    assert previewed(ws, "results.json", summed, outcome="as-proposed").counts["pass"] == 2


def test_feedback_among_tickets_is_asked_about_but_a_ticket_about_feedback_is_not(ws):
    log = "message,intent,priority\nMy lamp came broken,delivery,high\nI was billed twice,,low\n{}\n"
    mixed = log.format("That fixed it for me,feedback,")
    assert [one.key for one in propose_mapping(ws.open(), ws.write("tickets.csv", mixed)).needed] == [
        "kind.feedback"
    ]
    assert previewed(ws, "tickets.csv", mixed, **{"kind.feedback": "ignore"}).counts == {"ticket": 2}
    assert previewed(ws, "tickets.csv", mixed, **{"kind.feedback": "thumbs_up"}).counts == {
        "ticket": 2,
        "thumbs_up": 1,
    }
    assert previewed(ws, "tickets.csv", log.format("Your app is too slow,feedback,low")).counts == {
        "ticket": 3
    }


def test_an_escalation_flag_on_a_message_is_named_and_then_read(ws):
    def chats(flag):
        said = turns("user", "assistant", "role", "content")
        return [{"id": f"c{n}", "messages": [*said[:3], said[3] | {flag: n == 1}]} for n in range(3)]

    _, (batch,) = registry.read(ws.write("chats.json", chats("handoffTriggered")), ws.open().settings)
    assert "handoffTriggered may hold votes or escalations" in batch.notes[0]
    counts = {"conversations": 3, "messages": 12, "escalation": 1}
    assert previewed(ws, "chats.json", chats("handoffTriggered")).counts == counts
    unsure = propose_mapping(ws.open(), ws.write("chats.json", chats("handoffOffered")))
    assert [one.key for one in unsure.needed] == ["escalation"]
    assert previewed(ws, "chats.json", chats("handoffOffered"), escalation="handoffOffered").counts == counts


@pytest.mark.parametrize("marks", [("8/10", "3/10"), ("3/4", "2/10")])
def test_marks_that_state_their_scale_are_votes_or_scores(ws, marks):
    assert previewed(ws, "feedback.csv", rows("question,answer,rating", *marks)).counts == BOTH
    threshold = "7" if marks[0] == "8/10" else "0.7"
    assert (
        previewed(ws, "eval.csv", rows("question,answer,score", *marks), threshold=threshold).counts == GRADED
    )


def test_each_text_is_stored_as_what_it_is(ws):
    ticket = previewed(ws, "tickets.csv", table(description=Q, bot_answer=A)).rows["signals"][0]
    assert (ticket["comment"], ticket["agent_response"]) == (Q[0], A[0])
    bare = "".join(f"{time},{vote}\n" for time, vote in zip(T, one_bad("👍,", "👎,It was slow"), strict=True))
    assert previewed(ws, "votes.csv", bare).rows["signals"][1]["comment"] == "It was slow"
    details = [{"actual": "refund"}, {"actual": "track"}, {"saved_message": A[0]}, {}]
    checked = previewed(ws, "results.json", table(id=IDS, passed=GOOD, details=details))
    assert "input" not in checked.rows["results"][0]


def test_an_id_that_holds_a_phone_number_is_not_stored(ws):
    path = ws.write("escalations.json", [{"id": "e_5550100123_1", "phone": "5550100123", "reason": A[1]}])
    assert propose_mapping(ws.open(), path).mapping["columns"]["id"] == []


def test_a_mapping_of_chats_does_not_swallow_results_with_the_same_columns(ws):
    ws.cli("map", ws.write("log.csv", rows("question,answer,topic", "a", "b")), "--yes")
    graded = ws.write("graded.csv", rows("question,answer,verdict", "pass", "fail"))
    assert "would pass over: verdict" in ws.cli("ingest", graded, code=1).output
    ws.cli("map", graded, "--yes")
    assert ws.json("ingest", graded)["files"][0]["format"] == "graded"


def test_scores_are_graded_by_the_threshold_that_is_answered(ws):
    path = ws.write(
        "a.csv", rows("Question,Answer,Tone score,Latency", "0.9,2", "0.2,3") + "Open today?,Yes.,,1\n"
    )
    assert ws.json("map", path)["preview"]["counts"].keys() <= {"no_evidence", "error"}
    ws.cli("map", path, input="0,7\ny\n")
    assert ws.open().settings.gate.thresholds == {"Tone score": 0.7}
    ws.cli("ingest", path)
    outcomes = ws.column("SELECT outcome FROM store.trials ORDER BY input")
    assert (outcomes[0], outcomes[2]) == ("fail", "pass") and outcomes[1] not in GRADED


def test_the_public_chat_sample_loads_with_its_votes(ws, shared):
    path = shared / "samples/signals/convai2/volunteers_rated.jsonl"
    counts = ws.json("map", path, "--yes")["preview"]["counts"]
    assert counts == {"conversations": 260, "messages": 3497, "thumbs_up": 403, "thumbs_down": 179}
