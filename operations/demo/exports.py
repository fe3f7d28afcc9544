"""Writes the demo's story as the files that Copilot Studio and a support team would export."""

import csv
import json
import random
import tomllib
import uuid
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from importlib import resources
from pathlib import Path
from typing import Any

from failtrail.model.files import write_atomically

Row = dict[str, Any]

AGENT = "shop-support"
_BOT_ID = "5f0c7a52-91d3-4be6-8a17-3c2e6d90b4f1"
_SUCCESSES_A_DAY = 52
_TRACES: dict[str, Row] = {
    "GPTAnswer": {"gptAnswerState": "Answer not Found in Search Results"},
    "ToolCallTrace:Failed": {"toolName": "UpdateDeliveryAddress"},
    "ErrorTraceData": {"errorCode": "ConnectorRequestFailure", "isUserError": False},
}


class Exports:
    def __init__(self, folder: Path, live: dict[str, date]) -> None:
        self.folder = folder
        self.live = live
        self.story = tomllib.loads(
            resources.files(__package__).joinpath("story.toml").read_text(encoding="utf-8")
        )
        self.test_sets: dict[str, list[Row]] = self.story["cases"]
        self.test_sets["answers"] += [
            {"question": question, "expected": answer}
            for question, answer in self.story["plain_cases"].items()
        ]
        self.chance = random.Random(7)

    def production(self, first: date, last: date) -> None:
        transcripts, overrides, tickets = [], [], []
        for day in (first + timedelta(offset) for offset in range((last - first).days + 1)):
            for plot, is_trouble in self._plots(day):
                moment = datetime.combine(day, time(8), UTC) + timedelta(
                    seconds=self.chance.randrange(43_200)
                )
                conversation, question = self.new_id(), self.question(plot)
                transcripts.append(self.transcript(conversation, moment, question, plot, is_trouble))
                if "ticket" in plot and self.chance.random() < 0.15:
                    tickets.append(self._ticket(moment, question, plot))
                if "correction" in plot and self.chance.random() < 0.3:
                    overrides.append(
                        {
                            "id": f"fix-{conversation[:8]}",
                            "occurred_at": (moment + timedelta(hours=1)).isoformat(),
                            "kind": "override",
                            "agent": AGENT,
                            "conversation_id": conversation,
                            "user_message": question,
                            "agent_response": plot["reply"],
                            "correction": plot["correction"],
                        }
                    )
        self.write(f"transcripts/conversationtranscripts {last}.csv", transcripts)
        self.write(f"staff corrections {last}.csv", overrides)
        write_atomically(self.folder / f"zendesk tickets {last}.json", json.dumps({"tickets": tickets}))

    def evaluation(self, version: str, day: date, **more_sets: list[Row]) -> None:
        for name, cases in (self.test_sets | more_sets).items():
            rows = [self.graded(case, version) for case in cases]
            self.write(f"evals/{version}/{name}/Evaluate Shop Support {day:%y%m%d}_0930.csv", rows)

    def _plots(self, day: date) -> Iterator[tuple[Row, bool]]:
        version = max(name for name, start in self.live.items() if start <= day)
        for trouble in self.story["troubles"]:
            count = trouble["per_day"][version] * self.chance.uniform(0.7, 1.3) + self.chance.random()
            yield from [(trouble, True)] * int(count)
        if (self.live["2.4"] - day).days % 6 == 1 and (one_offs := self.story["one_offs"])["questions"]:
            yield one_offs | {"questions": [one_offs["questions"].pop()]}, True
        if day == self.live["2.4"]:
            yield self.story["test_pane"], True
        for _ in range(_SUCCESSES_A_DAY + self.chance.randint(-5, 5)):
            yield self.chance.choice(self.story["successes"]), False

    def question(self, plot: Row) -> str:
        parts = (self.story["openings"], plot["questions"], self.story["endings"])
        return "".join(self.chance.choice(part) for part in parts)

    def transcript(
        self, conversation: str, moment: datetime, question: str, plot: Row, is_trouble: bool
    ) -> Row:
        user, bot = {"id": self.new_id(), "role": 1}, {"id": _BOT_ID, "role": 0}
        activities: list[Row] = []

        def add(kind: str, sender: Row, **fields: Any) -> str:
            stamp = {"timestamp": int(moment.timestamp()) + 5 * len(activities), "channelId": "webchat"}
            activities.append({"type": kind, "id": (name := self.new_id()), "from": sender} | stamp | fields)
            return name

        add("trace", bot, valueType="ConversationInfo", value={"isDesignMode": "is_test" in plot})
        asked = add("message", user, text=question)
        if trace := plot.get("trace"):
            add("trace", bot, valueType=trace, value=_TRACES[trace], replyToId=asked)
        answered = add("message", bot, text=plot["reply"], replyToId=asked)
        for said, reply in plot.get("goes_on", []):
            add("message", bot, text=reply, replyToId=add("message", user, text=said))

        ending = {"outcome": "Abandoned" if is_trouble else "Resolved"}
        if plot.get("is_designed"):
            ending = {"outcome": "HandOff", "outcomeReason": "AgentTransferConfiguredByAuthor"}
        elif self.chance.random() < plot.get("escalates", 0):
            add("message", user, text="Talk to a person")
            ending = {"outcome": "HandOff", "outcomeReason": "AgentTransferRequestedByUser"}
        elif not plot.get("is_unrated") and (is_trouble or self.chance.random() < 0.2):
            comment = {"feedbackText": self.chance.choice(plot.get("comments", [""]))}
            vote = {"reaction": "dislike" if is_trouble else "like", "feedback": comment}
            value = {"actionName": "feedback", "actionValue": vote}
            add("invoke", user, name="message/submitAction", value=value, replyToId=answered)
        add("trace", bot, valueType="SessionInfo", value=ending)
        return {
            "conversationtranscriptid": self.new_id(),
            "name": f"{conversation}_{_BOT_ID}",
            "conversationstarttime": f"{moment:%Y-%m-%dT%H:%M:%SZ}",
            "content": json.dumps({"activities": activities}),
            "metadata": json.dumps({"BotId": _BOT_ID, "BotName": "cr7b2_shopSupport", "BatchId": 0}),
        }

    def _ticket(self, moment: datetime, question: str, plot: Row) -> Row:
        opened = f"{moment + timedelta(hours=2):%Y-%m-%dT%H:%M:%SZ}"
        return {
            "id": int(moment.timestamp()) % 10**7,
            "subject": plot["ticket"],
            "description": f"{question}\n\nKind regards,\nA customer",
            "status": "open",
            "tags": ["from_chatbot"],
            "via": {"channel": "email"},
            "requester_id": self.chance.randrange(10**6),
            "created_at": opened,
            "updated_at": opened,
        }

    def graded(self, case: Row, version: str) -> Row:
        reply, method = str(case.get(version, case["expected"])), case.get("method", "CompareMeaning")
        is_right, is_answered = reply == case["expected"], not (case.get("refusal") or reply.startswith("I"))
        meaning = (
            "100/100 - Same meaning; both say the same."
            if is_right
            else "0/100 - Different meaning; they disagree."
        )
        return {
            "conversationId": self.new_id(),
            "question": case["question"],
            "expectedResponse": case["expected"],
            "actualResponse": reply,
            "testMethodType_1": "GeneralQuality",
            "result_1": "Pass" if is_answered else "Fail",
            "passingScore_1": "",
            "explanation_1": "Seems relevant; Seems complete" if is_answered else "Question not answered",
            "testMethodType_2": method,
            "result_2": "Pass" if is_right else "Fail",
            "passingScore_2": "50" if method == "CompareMeaning" else "",
            "explanation_2": meaning if method == "CompareMeaning" else "",
        }

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.chance.getrandbits(128), version=4))

    def write(self, name: str, rows: list[Row]) -> None:
        if not rows:
            return
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
