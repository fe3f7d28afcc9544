"""A pattern's title, in the language of its members."""

from failtrail.model.findings import BY_SUBJECT
from failtrail.model.symptoms import WRONGFUL_WRITES, Cause
from failtrail.reports.messages import Words

_QUOTED_CHARACTERS = 70
# Their titles say all that their members share.
_UNQUOTED = (
    Cause.ERROR,
    Cause.EMPTY_REPLY,
    Cause.FALSE_SUCCESS,
    Cause.LOOP,
    Cause.REFUSAL_FAILED,
    Cause.FALLBACK,
    *WRONGFUL_WRITES,
)


def title_of(subject: str | None, cause: str | None, symptom: str | None, language: str) -> str:
    """With a cause, `subject` is the evidence of a typical member, or its question where that says more."""
    say = Words(language)
    if not cause:
        subject = subject or say("pattern_title.no_text")
        words = say.term("symptom", symptom)
        return say("list.labelled", label=subject, text=words) if words else subject
    name, _, code = cause.partition(":")
    title = say(f"pattern_title.{name}", code=code)
    if not subject or not is_quoted(cause):
        return title
    if name == Cause.TOOL:
        tool, _, message = subject.partition(": ")
        return say("pattern_title.named_tool", tool=tool, message=message)
    if len(subject) > _QUOTED_CHARACTERS:
        subject = subject[:_QUOTED_CHARACTERS].rsplit(" ", 1)[0] + "…"
    return say(f"pattern_title.{'asking' if name in BY_SUBJECT else 'quoting'}", title=title, quote=subject)


def is_quoted(cause: str) -> bool:
    return cause.partition(":")[0] not in _UNQUOTED
