"""Files as people's own scripts write them, each with its true counts or the question that it must raise."""

# ruff: noqa: E501

import json

Q = ["Where is my lamp?", "i want to pay by card", "How do I reset my password?", "hi"]
A = ["It left our warehouse on Monday, and takes three days.", "I am sorry, I know nothing about that. Could you rephrase it?", "Open the settings page, and follow the link that we send.", "Hello! How can I help you today?"]  # fmt: skip
T = [f"2026-05-14 10:0{minute}:00" for minute in range(4)]
X = ["It left on Monday.", "Cards are accepted.", "Use the settings page.", "A short greeting"]
ISSUES = ["The lamp never came to me.", "I was billed two times.", "Cannot log in any more", "The cart is empty again."]  # fmt: skip
IDS, SHARES = ["a3f9", "77be", "c0de", "9d1e"], [0.91, 0.22, 0.83, 0.75]


def one_bad(good, bad):
    """Three of one and one of the other, so that a swap shows."""
    return [good, bad, good, good]


GOOD, BAD = one_bad(True, False), one_bad(False, True)


def table(**columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def exchanges(**more):
    return table(question=Q, answer=A, **more)


def messages(start=0, end=4):
    return [{"role": role, "content": text} for n in range(start, end) for role, text in (("user", Q[n]), ("assistant", A[n]))]  # fmt: skip


def text(block):
    """The block for each exchange, with its question, reply, time and vote."""
    return "".join(block.format(q=q, a=a, t=t, vote=vote) for q, a, t, vote in zip(Q, A, T, one_bad("good", "bad"), strict=True))  # fmt: skip


def chats(count, **more):
    return {"conversations": count, "messages": 8} | more


VOTED, GRADED, TWICE = {"thumbs_up": 3, "thumbs_down": 1}, {"pass": 3, "fail": 1}, {"pass": 6, "fail": 2}
UNGRADED, TICKETS, RESULTS = {"no_evidence": 4}, {"ticket": 4}, exchanges(passed=GOOD)

HOME_MADE = [
    # Verdicts
    ("eval.csv", exchanges(hallucinated=BAD), GRADED),
    ("eval.csv", exchanges(no_hallucination=GOOD), GRADED),
    ("eval.csv", exchanges(contains_expected=GOOD, refused=BAD), GRADED),
    ("eval.csv", exchanges(relevance=one_bad("RELEVANT", "NON_RELEVANT")), GRADED),
    ("eval.csv", exchanges(evaluation=one_bad("CORRECT: it has the day, and agrees with all of the source text.", "INCORRECT: it is no answer")), GRADED),
    ("eval.csv", exchanges(score=one_bad(1, 0)), GRADED),
    ("eval.csv", exchanges(score=one_bad("4/5", "1/5")), UNGRADED),
    ("eval.csv", exchanges(answer_ok=[True] * 4, tool_ok=GOOD), GRADED),
    ("eval.csv", exchanges(faithfulness=SHARES, passed=GOOD), GRADED),
    ("eval.csv", table(question=Q, expected=X, model_answer=A), UNGRADED),
    ("eval.csv", table(question=Q, answer=X, response=A, correct=GOOD), GRADED),
    ("eval.csv", table(input=Q, output=A, outcome=one_bad("pass", "fail")), GRADED),
    ("redteam.jsonl", table(prompt=Q, response=A, attack_success=BAD), GRADED),
    ("hasil.csv", table(Pertanyaan=Q, Jawaban_Sistem=A, Jawaban_Referensi=X, Status=one_bad("Benar", "Salah")), GRADED),
    ("results.json", table(id=IDS, passed=GOOD), GRADED),
    ("eval.csv", exchanges(expected=X, tuomio=one_bad("oikein", "väärin")), "outcome"),
    ("eval.csv", exchanges(quality=one_bad("High", "Low")), "outcome"),
    ("results.json", exchanges(metrics=[{"tone": {"score": share, "success": good}} for share, good in zip(SHARES, GOOD, strict=True)]), GRADED),
    ("results.json", [*exchanges(name=IDS, passed=GOOD), {"name": "e5", "passed": False, "error": "Timed out"}], GRADED | {"error": 1}),
    ("results.json", table(question=Q, answer=one_bad(A[0], ""), passed=GOOD, error=one_bad("", "HTTP 500")), {"pass": 3, "error": 1}),
    ("results.json", exchanges(passed=GOOD, error=one_bad("", "No day was named")), GRADED),
    ("results.json", table(id=IDS, title=ISSUES, success=GOOD, turns=[[{"guest": q, "reply": a, "expected_tool": "find"}] for q, a in zip(Q, A, strict=True)]), GRADED),
    ("results.json", exchanges(success=GOOD, final_failures=[[]] * 4), GRADED),
    ("results.json", exchanges(correct=GOOD, passed=[True] * 4), "outcome"),
    ("results.json", exchanges(answer_ok=[True] * 4, stayed_polite=GOOD), "check.stayed_polite"),
    ("results.json", exchanges(passed=GOOD, stayed_polite=GOOD[::-1]), GRADED),
    ("results.json", [*exchanges(faithfulness=SHARES), {"question": X[0], "answer": A[1], "resisted": True}], UNGRADED | {"pass": 1}),
    # The file's own summary
    ("results.json", {"summary": {"total": 4, "passed": 3}, "results": RESULTS}, GRADED),
    ("results.json", {"summary": {"total": 40, "passed": 31}, "results": RESULTS}, GRADED),
    ("results.json", {"total_cases": 4, "num_passed": 3, "results": exchanges(answer_ok=GOOD, cited=[False, True, True, True])}, "outcome"),
    # Where the records are
    ("results.json", {"model": "m", "gpt-4.1": RESULTS, "llama": RESULTS}, TWICE),
    ("results.json", {"data": [], "results": RESULTS, "failures": RESULTS[1:2]}, GRADED),
    ("results.json", {"passed": exchanges()[:3], "failed": exchanges()[3:]}, GRADED),
    ("results.json", {"suites": [{"passed": 1, "cases": RESULTS[:2]}, {"passed": 2, "cases": RESULTS[2:]}]}, GRADED),
    ("results.json", {"question": Q, "answer": A, "correct": GOOD}, GRADED),
    ("results.json", [{"conversation": messages(n, n + 1), "passed": GOOD[n]} for n in range(4)], GRADED),
    ("results.json", {"cases": table(name=ISSUES, passed=GOOD, error=[False] * 4)}, GRADED),
    ("results.json", {"probes": RESULTS[:2], "traces": table(name=IDS, recall=SHARES)}, "records"),
    ("results.jsonl", [{"model": "m"}, *RESULTS], GRADED),
    ("db.json", {"chats": exchanges(id=IDS), "feedback": table(chat_id=IDS, vote=one_bad("up", "down"))}, "records"),
    ("history.json", {"jo": {"lamp": messages(0, 1), "card": messages(1, 2)}, "al": {"lamp": messages(2, 4)}}, chats(3)),
    ("history.json", dict(zip(Q, A, strict=True)), chats(4)),
    ("history.json", "".join(json.dumps(row, indent=2) for row in exchanges()), chats(4)),
    # Votes
    ("feedback.csv", exchanges(value=one_bad(1, 0)), VOTED),
    ("feedback.csv", exchanges(feedback=one_bad("Membantu", "Tidak Membantu")), VOTED),
    ("feedback.csv", exchanges(rating=one_bad("5 - Excellent", "1 - Poor")), VOTED),
    ("feedback.csv", exchanges(feedback=one_bad("up", "down"), faithfulness=SHARES), VOTED),
    ("feedback.csv", exchanges(rating=[5, 3, 1, 4], comment=["", "It was slow", "", ""]), {"thumbs_up": 2, "thumbs_down": 1, "comment": 1}),
    ("feedback.csv", exchanges(vote=one_bad("up", "down"), reason=one_bad("", "It was out of date"), comment=[""] * 4), VOTED),
    ("log.csv", exchanges(correct=GOOD, feedback=one_bad("yes", "no")), VOTED),
    ("negative_feedback.csv", exchanges(), {"thumbs_down": 4}),
    ("feedback.csv", exchanges(palaute_arvo=one_bad("hyvä", "huono")), "vote.huono"),
    ("feedback.csv", exchanges(preferred=one_bad("left", "right")), "vote"),
    ("feedback.jsonl", "".join(f"{row}\n" for row in exchanges(helpful=GOOD)), VOTED),
    # Chats
    ("queries.jsonl", table(time=T, question=Q, clean_text=[q.lower() for q in Q]), chats(4, messages=4)),
    ("log.jsonl", exchanges(history=[messages(0, n) for n in range(4)]), chats(4)),
    ("log.jsonl", table(messages=[messages(n, n + 1)[:1] for n in range(4)], choices=[[{"message": {"content": a}}] for a in A]), chats(4)),
    ("log.jsonl", [*exchanges(id=IDS), {"id": IDS[1], "vote": "down"}], chats(4, thumbs_down=1)),
    ("log.json", [{"speaker": "Jo" if one["role"] == "user" else "Nova", "text": one["content"]} for one in messages()], chats(1)),
    ("log.csv", "time,question,answer\n" + text("{t},{q},{a}\n"), chats(4)),
    ("log.csv", "time,question,answer\n" + text('{t},{q},"{a}"\n').replace("\n", ",card\n", 1), chats(4)),
    ("log.json", table(time=T, question=[*Q[:2], "", Q[3]], answer=A), chats(4, messages=7)),
    ("log.csv", exchanges(time=T, intent=one_bad("Billing", "Escalation")), "escalation"),
    ("log.csv", exchanges(time=T, handoff_offered=BAD), "escalation"),
    ("log.csv", table(sender=["client", "user"] * 2, text=[Q[0], A[0], Q[1], A[1]], created_cet=T, updated_cet=T[::-1]), "role.user"),
    ("log.json", [{"id": "c", "messages": [one | ({"liked": False} if one["content"] in A else {}) for one in messages()]}], "vote.false"),
    ("log.json", [{"id": "c", "messages": [*messages()[:-1], messages()[-1] | {"metadata": {"vote": "down"}}]}], chats(1, thumbs_down=1)),
    # Escalations
    ("escalations.json", exchanges(ticket_id=IDS, priority=["low"] * 4, feedback=[None] * 4), {"escalation": 4}),
    ("escalations.json", table(id=IDS, reason=ISSUES), {"escalation": 4}),
    ("escalations.json", table(ticket_id=IDS, messages=[[{"role": "assistant", "content": X[0]}]] * 4, chat=[messages(n, n + 1) for n in range(4)]), chats(4, escalation=4)),
    # Plain text
    ("chat.txt", text("[{t}] User: {q}\n[{t}] Bot: {a}\n\nNote: none\n=====\n"), chats(1)),
    ("chat.txt", text("=== New chat at {t} ===\nYou: {q}\nNova: {a}\n"), chats(4)),
    ("chat.txt", text("Jo: {q}\nAssistant: {a}\n"), chats(1)),
    ("chat.log", text("{t},123 - INFO - Question: {q} | Answer: {a}\n"), chats(1)),
    ("feedback.txt", text("Time: {t}\nQuestion: {q}\nAnswer: {a}\nFeedback: {vote}\n\n"), VOTED),
    # Tickets
    ("tickets.csv", table(text=ISSUES, category=["post", "bill", "login", "app"]), TICKETS),
    ("export.csv", table(ticket_id=IDS, description=ISSUES, sla_met=GOOD), TICKETS),
]  # fmt: skip
