"""One pattern as an issue: the fault, the evidence, examples, the fix, and how to verify it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from failtrail.model.advice import ModelReading
from failtrail.model.candidates import Candidate
from failtrail.model.message import Message
from failtrail.model.patterns import Pattern
from failtrail.reports import document as doc
from failtrail.reports.messages import Words
from failtrail.reports.plain import excerpt

_QUOTED = 500


@dataclass(frozen=True)
class Brief:
    pattern: Pattern
    # Its evidence and then its next step; none once it has no members.
    notes: list[Message]
    examples: Sequence[Mapping[str, Any]]
    candidates: Sequence[Candidate]
    verifying_set: str | None
    reading: ModelReading | None


def brief_report(brief: Brief, say: Words) -> doc.Report:
    pattern = brief.pattern
    parts = {"fault": _fault, "evidence": _evidence, "examples": _examples, "fix": _fix, "verify": _verify}
    blocks: list[doc.Block] = []
    for name, part in parts.items():
        if own := list(part(brief, say)):
            blocks += [doc.Heading(say(f"brief.{name}")), *own]
    return doc.Report(
        pattern.pattern_id, excerpt(pattern.title, 140), say("brief.caution"), say.language, blocks
    )


def _fault(brief: Brief, say: Words) -> Iterator[doc.Block]:
    pattern = brief.pattern
    sizes = (
        say(f"brief.{name}", count=count)
        for name in ("conversations", "detected", "cases")
        if (count := getattr(pattern, name))
    )
    yield from _facts(
        say,
        agent=pattern.agent,
        status=say.term("status", pattern.status),
        size=say.join(sizes),
        seen=say("brief.days", first=pattern.first_seen, last=pattern.last_seen)
        if pattern.first_seen
        else None,
        hypothesis=say.term("hypothesis", pattern.hypothesis),
        owner=pattern.owner,
    )


def _evidence(brief: Brief, say: Words) -> Iterator[doc.Block]:
    pattern = brief.pattern
    said = [say.message(note) for note in brief.notes[:-1] if note.code != "model_fix"]
    if pattern.failure_rate:
        said.append(say("reading.rate_text", **vars(pattern)))
    if said:
        yield doc.Bullets(said)


def _examples(brief: Brief, say: Words) -> Iterator[doc.Block]:
    for example in brief.examples:
        texts = {name: example[name] for name in ("question", "reply", "expected")}
        texts[example["remark_kind"]] = example["remark"]
        quoted = {name: excerpt(text, _QUOTED) for name, text in texts.items() if text}
        if any(quoted.values()):
            yield doc.Paragraph((doc.code(example["item_id"]), " ", say.day(example["occurred_at"])))
            yield from _facts(
                say, **{name: text and say("list.quoted", text=text) for name, text in quoted.items()}
            )


def _fix(brief: Brief, say: Words) -> Iterator[doc.Block]:
    steps = [*brief.notes[-1:], *(note for note in brief.notes if note.code == "model_fix")]
    yield from (doc.Paragraph(say.message(note)) for note in steps)
    yield from _facts(say, place=say.term("place", brief.pattern.place or brief.pattern.suggested_place))


def _verify(brief: Brief, say: Words) -> Iterator[doc.Block]:
    pattern, steps = brief.pattern, []
    if pattern.cases and brief.verifying_set:
        steps.append(say.rich("brief.rerun", eval_set=brief.verifying_set, count=pattern.cases))
    if any(one.status == "draft" for one in brief.candidates):
        command = doc.code(f"failtrail candidates approve {pattern.pattern_id}")
        steps.append(say.rich("brief.approve", command=command))
    if brief.candidates:
        command = doc.code(f"failtrail reevaluate --agent {shlex.quote(pattern.agent)} --agent-version NEW")
        steps.append(say.rich("brief.reevaluate", command=command))
    if not steps:
        steps.append(say.rich("brief.by_hand"))
    steps.append(
        say.rich(
            "brief.resolve", command=doc.code(f"failtrail patterns set {pattern.pattern_id} --fixed-in NEW")
        )
    )
    yield doc.Bullets(steps, "number")
    for case in brief.candidates:
        turns = sum(turn["role"] == "user" for turn in case.earlier_turns) * case.needs_earlier_turns
        yield doc.Paragraph(
            (doc.code(case.candidate_id), " ", say("brief.turns", count=turns) if turns else "")
        )
        yield from _facts(
            say,
            question=say("list.quoted", text=excerpt(case.input, _QUOTED)),
            expected=case.expected and say("list.quoted", text=excerpt(case.expected, _QUOTED)),
            checks=" ".join(one["assertion"] for one in case.assertions),
        )
    if brief.reading and brief.reading.question:
        yield doc.Paragraph(say("brief.model_question", **vars(brief.reading)))


def _facts(say: Words, **values: str | None) -> Iterator[doc.Block]:
    if facts := [doc.Fact(say(f"brief.{name}"), value) for name, value in values.items() if value]:
        yield doc.Facts(facts)
