"""Writes the small files that the guides use. They tell part of the demo's story, dated to the last week."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from importlib import resources

from failtrail.model.files import write_atomically
from failtrail.model.workspace import Workspace
from failtrail.operations.demo.exports import AGENT, Exports, Row

_DAYS = 5
_SOUND_CHATS = 40
_EVAL_TOOL = "pretend_eval.py"


def write_samples(workspace: Workspace) -> None:
    if (folder := workspace.root / "samples").exists():
        return
    exports = Exports(folder, live={})
    yesterday = workspace.day_of(datetime.now(UTC)) - timedelta(days=1)
    exports.write("chats.csv", list(_chat_log(exports, yesterday)))
    exports.write("feedback.csv", list(_feedback(exports, yesterday)))
    transcripts = [
        exports.transcript(exports.new_id(), moment, question, plot, is_trouble="samples" in plot)
        for moment, question, plot in _chats(exports, "transcripts", yesterday)
    ]
    exports.write("copilot-studio/conversationtranscripts.csv", transcripts)
    graded = [exports.graded(case, "2.4") for cases in exports.test_sets.values() for case in cases]
    exports.write(f"copilot-studio/Evaluate Shop Support {yesterday:%y%m%d}_0930.csv", graded)
    results = {version: _results(exports, version) for version in ("2.3", "2.4")}
    # Someone has deleted the failing cases instead of fixing the agent.
    results["2.5"] = [row for row in results["2.4"] if row["outcome"] == "pass"]
    for version, rows in results.items():
        exports.write(f"results-{version}.csv", rows)
    write_atomically(folder / _EVAL_TOOL, resources.files(__package__).joinpath(_EVAL_TOOL).read_bytes())


def _chats(exports: Exports, file: str, last_day: date) -> Iterator[tuple[datetime, str, Row]]:
    """The time, question and plot of each chat in this file: its own troubles, among chats that go well."""
    story = exports.story
    counts = [(plot, plot.get("samples", {}).get(file, 0)) for plot in story["troubles"]]
    counts += [(plot, _SOUND_CHATS // len(story["successes"])) for plot in story["successes"]]
    chats = [
        (plot["questions"][n % len(plot["questions"])], plot) for plot, count in counts for n in range(count)
    ]
    exports.chance.shuffle(chats)
    start = datetime.combine(last_day - timedelta(_DAYS - 1), time(9), UTC)
    for number, (question, plot) in enumerate(chats):
        day, slot = divmod(number * _DAYS, len(chats))
        yield start + timedelta(days=day, minutes=7 * slot), question, plot


def _chat_log(exports: Exports, last_day: date) -> Iterator[Row]:
    for number, (moment, question, plot) in enumerate(_chats(exports, "chats", last_day), 1):
        exchanges = [(question, plot["reply"]), *plot.get("goes_on", [])]
        for position, text in enumerate(text for exchange in exchanges for text in exchange):
            yield {
                "Chat": f"chat-{number}",
                "Sent": f"{moment + timedelta(seconds=20 * position):%Y-%m-%d %H:%M:%S}",
                "Sender": ("Customer", "Bot")[position % 2],
                "Message": text,
            }


def _feedback(exports: Exports, last_day: date) -> Iterator[Row]:
    for number, (moment, question, plot) in enumerate(_chats(exports, "feedback", last_day), 1):
        yield {
            "id": f"vote-{number}",
            "occurred_at": f"{moment:%Y-%m-%d %H:%M}",
            "agent": AGENT,
            "agent_version": "2.4",
            "kind": "thumbs_down" if "samples" in plot else "thumbs_up",
            "user_message": question,
            "agent_response": plot["reply"],
            "comment": exports.chance.choice(plot.get("comments", [""])),
        }


def _results(exports: Exports, version: str) -> list[Row]:
    return [
        {
            "input": case["question"],
            "expected": case["expected"],
            "actual": case.get(version, case["expected"]),
            "outcome": "fail" if version in case else "pass",
        }
        for case in exports.test_sets["answers"]
    ]
