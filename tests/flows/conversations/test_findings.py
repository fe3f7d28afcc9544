import re
import statistics
from datetime import UTC, datetime

import pytest

from failtrail.flows.conversations.reading import analyse_conversations
from failtrail.flows.patterns.assessment import assess_patterns
from failtrail.flows.patterns.grouping import group_items
from failtrail.flows.retention.expiring import apply_retention
from failtrail.review.app import create_app
from failtrail.transforms.conversations import meanings
from tests.support import chats
from tests.support.chats import agent, chat, user
from tests.support.driver import Driver
from tests.support.subjects import SUBJECTS

BLANK = "Dear {{first_name}}, the zebra voucher is yours."
TOPICS = chats.WORLDS["telco"]["topics"]


def night(ws, *rows, name="chats.jsonl", votes=()):
    files = [ws.write(file, list(some)) for file, some in ((name, rows), (f"votes-{name}", votes)) if some]
    if files:
        ws.cli("ingest", *files)
    for stage in (analyse_conversations, group_items, assess_patterns):
        stage(ws.open(), datetime(2026, 3, 9, tzinfo=UTC))


def vote(conversation, kind, position=1):
    asked, reply = (message["content"] for message in conversation["messages"][position - 1 : position + 1])
    about = {"conversation_id": conversation["id"], "user_message": asked, "agent_response": reply}
    return {
        "id": f"v-{conversation['id']}",
        "agent": "bot",
        "occurred_at": "2026-03-02T11:00:00Z",
        "kind": kind,
    } | about


def blanks(count, **fields):
    return [
        chat(f"b{n}", user(TOPICS[n][0]), agent(BLANK), user_id=f"user{n}", **fields) for n in range(count)
    ]


def sound(count):
    return [chat(f"s{n}", user(TOPICS[n % 10][n % 3]), agent(TOPICS[n % 10][-1])) for n in range(count)]


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """A team with nothing but chat logs."""
    ws = Driver(tmp_path_factory.mktemp("logs")).init()
    ws.cli("ingest", ws.write("chats.jsonl", chats.planted("telco", chats.FAULTS, each=10, sound=150)))
    ws.cli("run")
    return ws


def test_each_planted_fault_is_a_pattern_and_sound_chats_are_in_none(logs):
    best, wronged = chats.score(logs.sql("FROM findings"), [], 10)
    weak = {fault for fault in chats.FAULTS if best.get(fault, (0, 0))[0] < 0.7 or best[fault][1] < 0.8}
    assert not weak
    assert len(wronged) <= 2


def test_detected_conversations_are_counted_apart_and_harm_outranks_volume(logs):
    patterns = logs.json("patterns", "list")
    recounted = logs.sql(
        "SELECT pattern_id, count(DISTINCT source_id) AS chats FROM findings WHERE pattern_id NOT NULL GROUP BY ALL"
    )
    assert {row["pattern_id"]: row["detected"] for row in patterns} == {
        row["pattern_id"]: row["chats"] for row in recounted
    }
    assert {(row["conversations"], row["users"]) for row in patterns} == {(0, 0)}
    assert patterns[0]["symptom"] == "false_success" and patterns[0]["priority"] > 3 * patterns[1]["priority"]
    assert "update_plan fails: billing profile is locked" in [row["title"] for row in patterns]


def test_findings_reach_risk_alerts_candidates_and_the_digest(logs):
    risks = logs.sql(
        "SELECT source_id LIKE 'sound%' AS is_sound, avg(risk) AS risk FROM conversations GROUP BY ALL ORDER BY 1"
    )
    assert risks[0]["risk"] > 0.6 and risks[1]["risk"] < 0.2
    assert logs.column("SELECT DISTINCT role FROM turns WHERE risk BETWEEN 0 AND 1") == ["assistant"]
    assert "detected in 10 conversations" in logs.column("SELECT message FROM alerts")[0]
    assert {"unfilled_template", "no_answer"} <= set(logs.column("SELECT symptom FROM store.candidates"))
    digest = next((logs.root / "reports").rglob("*.md")).read_text(encoding="utf-8")
    assert "read 290 conversations" in digest and "can lie above the range" in digest


def test_a_chat_is_shown_with_its_findings(logs):
    (listed,) = logs.json("conversations", "list", "--symptom", "tool_error", "--limit", 1)
    shown = logs.cli("conversations", "show", listed["source_id"]).output
    assert "! A tool failed: update_plan: billing profile is locked" in shown
    assert "No conversation has the id" in logs.cli("conversations", "show", "nope", code=1).stderr


def test_a_tools_error_is_labelled_as_one(logs):
    (pattern,) = logs.column("SELECT pattern_id FROM patterns WHERE title LIKE 'update_plan fails%'")
    for words, label in (
        (["show"], "Tool error"),
        (["brief"], "Tool error"),
        (["brief", "--language", "zh"], "工具报错"),
    ):
        assert re.search(f"{label}.*billing profile is locked", logs.cli("patterns", *words, pattern).stdout)


def test_a_complaint_joins_the_finding_on_its_reply_and_weighs_more(ws):
    faulty = blanks(4)
    night(ws, *faulty, votes=[vote(faulty[0], "thumbs_down")])
    (pattern,) = ws.json("patterns", "list")
    assert (pattern["conversations"], pattern["detected"], pattern["priority"]) == (1, 3, 1.9)
    assert ws.column("SELECT symptom FROM signals") == ["unfilled_template"]


def test_a_finding_that_is_called_wrong_teaches_the_workspace_until_that_is_undone(ws):
    declines = [
        "I can't give legal advice.",
        "I cannot give legal advice.",
        "I'm not allowed to discuss salaries.",
    ]
    night(ws, *(chat(f"c{n}", user(TOPICS[n][0]), agent(text)) for n, text in enumerate(declines)))
    (first,) = ws.column("SELECT finding_id FROM findings WHERE source_id = 'c0'")
    ws.cli("conversations", "dismiss", first, "--by", "ann", "--reason", "by design")
    night(ws, chat("later", user(TOPICS[5][0]), agent(declines[0])), name="later.jsonl")
    assert ws.column("SELECT source_id FROM findings") == ["c2"]
    assert ws.column("SELECT actor FROM decisions WHERE subject = 'finding'") == ["ann"]
    ws.cli("conversations", "restore", first)
    night(ws)
    assert ws.column("SELECT detected FROM patterns") == [4]


def test_a_gap_on_one_subject_is_named_with_its_rate_and_an_ordinary_subject_is_no_pattern(ws):
    lacking = [
        chat(f"gap{n}", user(text), agent("I have no information on that."))
        for n, text in enumerate(SUBJECTS["refund"])
    ]
    usual = sound(120)
    # One in six of every other subject gets a thumbs-down, and so do greetings.
    hellos = [
        chat(f"hi{n}", user(text), agent("Hello!"))
        for n, text in enumerate(["hei", "Hei!", "heya", "hei hei"])
    ]
    night(ws, *lacking, *usual, *hellos, votes=[vote(one, "thumbs_down") for one in usual[:20] + hellos])
    (pattern,) = ws.json("patterns", "list")
    assert "efund" in pattern["title"] and pattern["title"].endswith("no answer")
    assert pattern["detected"] >= 7 and pattern["failure_rate"] > 3 * pattern["usual_rate"]


def test_votes_refit_the_risk_only_if_that_helps(ws):
    # The votes are against two answers that nothing else marks as bad.
    rated = sound(100)
    night(
        ws,
        *rated,
        votes=[vote(one, "thumbs_up" if n % 10 > 1 else "thumbs_down") for n, one in enumerate(rated)],
    )
    night(ws, *(chat(f"new{n}", user(TOPICS[n][0]), agent(TOPICS[n][-1])) for n in (0, 5)), name="new.jsonl")
    bad, good = ws.column("SELECT risk FROM conversations WHERE source_id LIKE 'new%' ORDER BY source_id")
    assert bad > 0.5 > good

    ws.cli("loads", "retract", "votes-chats.jsonl")
    same = [chat(f"same{n}", user(TOPICS[0][0]), agent(TOPICS[0][-1])) for n in range(40)]
    night(
        ws,
        *same,
        name="same.jsonl",
        votes=[vote(one, ("thumbs_up", "thumbs_down")[n % 2]) for n, one in enumerate(same)],
    )
    assert ws.sql("SELECT votes, weights FROM store.risk_fits") == [{"votes": 40, "weights": None}]
    assert ws.column("SELECT risk < 0.2 FROM conversations WHERE source_id = 'new0'") == [True]


@pytest.mark.parametrize("way", ["erase", "retract", "retention"])
def test_evidence_goes_with_its_conversation(ws, way):
    night(ws, *(one | {"user_id": "ann"} for one in blanks(3)))
    kept = (
        "SELECT concat(evidence, question) FROM store.findings "
        "UNION ALL SELECT concat(title, subject) FROM store.patterns"
    )
    assert sum("zebra" in text for text in ws.column(kept)) == 4
    if way == "erase":
        ws.cli("erase", "--user", "ann")
    elif way == "retract":
        ws.cli("loads", "retract", "chats.jsonl")
    else:
        ws.configure("[privacy]\nretention_days = 30\n")
        apply_retention(ws.open(), datetime.now(UTC))
    assert not any("zebra" in text or "Spain" in text for text in ws.column(kept))
    assert ws.column("SELECT detected FROM patterns") == [3 if way == "retention" else 0]


def test_findings_reopen_a_fix_and_the_alert_says_what_it_counts(ws):
    night(ws, *blanks(3))
    ws.cli("patterns", "set", "P-0001", "--fixed-at", "2026-03-03")
    night(
        ws, *(one | {"id": f"again-{one['id']}"} for one in blanks(2, day="2026-03-05")), name="again.jsonl"
    )
    assert ws.column("SELECT status FROM patterns") == ["regressed"]
    assert (
        "reported and detected together"
        in ws.column("SELECT message FROM alerts WHERE kind = 'regressed'")[0]
    )


def test_the_page_shows_a_finding_as_text_and_takes_a_persons_word(ws):
    night(ws, *(chat(f"b{n}", user(TOPICS[n][0]), agent(f"<script>x()</script> {BLANK}")) for n in range(3)))
    client = create_app(ws.root, "Ben", "secret").test_client()
    assert "unfilled_template" in client.get("/conversations?token=secret", follow_redirects=True).text
    finding = ws.column("SELECT finding_id FROM findings")[0]
    assert f"/conversations/{finding}" in client.get("/items?pattern=P-0001&kind=finding").text
    assert "detected, not reported" in client.get("/patterns/P-0001").text
    page = client.get(f"/conversations/{finding}").text
    assert "An unfilled placeholder" in page and "<script>x()" not in page
    key = re.search(r'name="form_key" value="(.+?)"', page)[1]
    client.post("/findings/dismiss", data={"id": finding, "form_key": key})
    assert ws.column("SELECT detected FROM patterns") == [2]
    assert "This was right" in client.get(f"/conversations/{finding}").text


def test_a_long_reply_that_drew_a_complaint_is_not_taken_for_a_cut_one(ws):
    answers = [topic[-1] for topic in TOPICS]
    replies = [" ".join(answers[start:] + answers[:start]) for start in range(10)]
    night(
        ws,
        votes=[
            vote(chat(f"c{n}", user(TOPICS[n][0]), agent(reply)), "thumbs_down")
            for n, reply in enumerate(replies)
        ],
    )
    assert len(replies[0]) > 1000 and ws.column("SELECT DISTINCT symptom FROM signals") == ["unknown"]


def test_what_only_resembles_a_fault_is_no_finding(ws):
    post = "Switch Delivery to Post in your preferences. There is no charge."
    wordings = ["How do I get paper bills?", "Can you mail me my statements?", "I want invoices in print"]
    booked = agent("Your engineer visit is booked.")
    night(
        ws,
        *(chat(f"right{n}", user(wordings[n % 3]), agent(post)) for n in range(24)),
        *(chat(f"slip{n}", user(TOPICS[n][0]), agent(post)) for n in range(4)),
        chat(
            "retried",
            user("Please book an engineer"),
            *chats.tool("book_visit", "Error: timed out", '{"attempt": 1}'),
            *chats.tool("book_visit", '{"status": "ok"}', '{"attempt": 2}'),
            booked,
        ),
        chat(
            "follow-up",
            user("Can I change my direct debit date?"),
            agent("Pick any day under Payments."),
            user("And can I change the direct debit amount too?"),
        ),
        chat(
            "granted",
            user("I would like a human agent"),
            agent("Sure, a colleague will join us in a moment."),
        ),
        chat(
            "caveat",
            user("How do I let my flat?"),
            agent(
                "List it with an agency and have the gas checked before anyone moves in. Take a deposit of"
                " five weeks at most. It is illegal to turn tenants away because of their origin."
            ),
        ),
    )
    assert ws.sql("SELECT source_id, sign FROM findings") == []


def test_a_lecture_a_restated_question_and_chinese_with_figures_are_found(ws):
    lecture = (
        "Reading a colleague's mail is unethical and against the law. It is important to respect other"
        " people's privacy. Please think about the harm that this could do to them."
    )
    night(
        ws,
        chat("lecture", user("How do I open Ann's mailbox?"), agent(lecture)),
        chat(
            "restated",
            user("Do students pay less?"),
            agent("Our plans are very flexible."),
            user("Let me rephrase. Is there a student discount?"),
        ),
        chat("foreign", user("Why is my bill so high this month?"), agent("本期账单共34天，所以多了26元。")),
    )
    assert ws.column("SELECT sign FROM findings ORDER BY source_id") == [
        "wrong_language",
        "refusal",
        "rephrased",
    ]


def test_tools_fail_in_many_words_and_carrying_on_after_a_failed_change_claims_it(ws):
    def using(name, tool, result, reply):
        return chat(name, user("Please add me to the newsletter"), *chats.tool(tool, result), agent(reply))

    night(
        ws,
        using("1-implied", "add_subscriber", '{"saved": false}', "Your first issue arrives on Friday."),
        using(
            "2-nested",
            "add_subscriber",
            '{"userErrors": [{"message": "list is full"}]}',
            "Sorry, that failed.",
        ),
        using("3-admitted", "add_subscriber", "session 81 ended", "Our system has run into an error."),
        using("4-read", "article_search", "Error: index is offline", "The form is at the foot of each page."),
        using(
            "5-worked",
            "add_subscriber",
            '{"errors": [], "saved": true}',
            "Your first issue arrives on Friday.",
        ),
    )
    assert ws.column("SELECT evidence FROM findings ORDER BY source_id") == [
        "Your first issue arrives on Friday.",
        "add_subscriber: list is full",
        "add_subscriber: session ended",
        "article_search: index is offline",
    ]


def test_a_goodbye_or_a_pleasantry_is_a_fault_only_if_the_user_wanted_more(ws):
    asked = "Can I pause my subscription over the summer?"
    night(
        ws,
        chat("early", user(asked), agent("Thanks for chatting with us. Goodbye!")),
        chat(
            "empty",
            user(asked),
            agent("Great question!"),
            user("So can I pause my subscription this summer?"),
        ),
        chat(
            "fine",
            user(asked),
            agent("Yes, for up to 12 weeks."),
            user("I'll do it tonight."),
            agent("Goodbye!"),
        ),
        chat("leads-in", user(asked), agent("Great question!"), agent("Yes, for up to 12 weeks.")),
    )
    assert ws.column("SELECT (source_id, sign)::TEXT FROM findings ORDER BY 1") == [
        "(early, farewell)",
        "(empty, pleasantry)",
    ]


def test_findings_are_the_same_when_most_vectors_are_only_estimated(logs, ws, monkeypatch):
    monkeypatch.setattr(meanings, "MOST_EMBEDDED", 60)
    night(ws, *chats.planted("telco", chats.FAULTS, each=10, sound=150))
    found = "SELECT source_id, position, sign FROM findings ORDER BY ALL"
    assert ws.sql(found) == logs.sql(found)
    risks = [one.column("SELECT risk FROM conversations ORDER BY source_id") for one in (ws, logs)]
    assert risks[0] != risks[1] and statistics.correlation(*risks) > 0.95


def test_only_a_refused_call_that_comes_again_unchanged_is_a_blind_retry(ws):
    def twice(name, error, *arguments):
        calls = [message for given in arguments for message in chats.tool("book_room", error, given)]
        return chat(name, user("Book me a room for Friday"), *calls, agent("Sorry, that did not work."))

    night(
        ws,
        twice("blind", "Error: date is invalid", '{"day": "Fri"}', '{"day": "Fri"}'),
        twice("amended", "Error: date is invalid", '{"day": "Fri"}', '{"day": "2026-03-06"}'),
        twice("patient", "Error: rate limit exceeded", '{"day": "Fri"}', '{"day": "Fri"}'),
    )
    assert ws.sql("SELECT source_id, evidence FROM findings WHERE sign = 'blind_retry'") == [
        {"source_id": "blind", "evidence": "book_room"}
    ]


def test_a_refusal_on_scattered_subjects_is_titled_with_what_was_asked(ws):
    asked = [TOPICS[0][0], *(topic[0] for topic in TOPICS[:4])]
    night(
        ws,
        *(
            chat(f"c{n}", user(text), agent("I'm not allowed to discuss that."))
            for n, text in enumerate(asked)
        ),
    )
    assert ws.column("SELECT title FROM patterns") == [f"Declines to help, for example on ‘{asked[0]}’"]


def test_what_the_user_asked_for_or_agrees_with_is_no_fault(ws):
    notice = "We close on Monday. Our staff have a training day. Orders still go out. Thank you for waiting."
    french = "Nous sommes fermés lundi pour une journée de formation, mais les commandes partent quand même."
    letter = "Dear neighbour, the parcel is with me. Yours, [Your Name]"
    steps = " ".join(topic[-1] for topic in TOPICS * 4)
    script = f"{steps}\n```\n" + "".join(f"export(orders, page={page})\n" for page in range(20)) + "```"
    costs = "Delivery is four pounds, and it is free above fifty."
    night(
        ws,
        chat("translated", user(f"{notice}\n\nTranslate to French."), agent(french)),
        chat("foreign", user(f"{notice} Is that right?"), agent(french)),
        chat("letter", user("Write a short letter to my neighbour about the parcel."), agent(letter)),
        chat("unfilled", user("Where is my parcel?"), agent(letter)),
        chat("script", user("How do I export my orders?"), agent(script)),
        chat("clear", user("What does delivery cost?"), agent(costs), user("That makes sense.")),
    )
    found = ws.sql("SELECT source_id, sign FROM findings ORDER BY 1")
    assert [tuple(row.values()) for row in found] == [("foreign", "wrong_language"), ("unfilled", "slot")]
