"""What a failed tool said, without what only tells one call from another."""

import json
import re
from typing import Any

from failtrail.transforms.ingest.redact import MARK

_KEYS = (
    "message",
    "error_message",
    "errormessage",
    "msg",
    "error_description",
    "detail",
    "error",
    "reason",
    "code",
)
_QUOTED_FIELD = re.compile(r"""["'](?:message|error|detail)["']\s*:\s*["']([^"'\n]+)""")
_PREFIX = re.compile(r"(?i)^\W*(?:(?:tool |api )?(?:error|exception|failed|failure)|错误|失败)\s*[:：-]\s*")
_PARTICULAR = re.compile(
    rf"{MARK}|https?://\S+|\S+@\S+|(?<!\w)'[^']{{1,60}}'(?!\w)|\"[^\"]{{1,60}}\"|\([^)]*[0-9=][^)]*\)"
    # An HTTP status is part of the message, and any other figure is not.
    r"|(?<![\w$€£#.:=/-])(?![45][0-9][0-9]:? [A-Z]|(?<=HTTP )[45])[$€£#]?[\w.:=/-]*[0-9][\w:=/-]*(?:\.[0-9]+)?",
    re.ASCII,
)
_LEFT_HANGING = re.compile(r"(?i)(?:\s+(?:on|for|in|at|of|to|with|after|is|by|date|id)|[\s:=.,，。-])+$")
_CLAUSE_WORDS = 3


def error_message(result: str) -> str:
    said = _stated(result).strip()
    lines = said.splitlines() or [""]
    line = _PREFIX.sub("", lines[-1] if said.startswith("Traceback") else lines[0])
    clauses = re.split(r"[,;.] |[，；。]", " ".join(_PARTICULAR.sub(" ", line).split()))
    # What follows the first clause is mostly the particulars.
    message = clauses[0] if len(clauses[0].split()) >= _CLAUSE_WORDS else ", ".join(clauses[:2])
    return _LEFT_HANGING.sub("", message.replace(" ,", ","))[:100] or line[:100] or "error"


def _stated(result: str) -> str:
    try:
        return _message_in(json.loads(result)) or result
    except (ValueError, RecursionError):
        found = _QUOTED_FIELD.search(result)
        return found[1] if found else result


def _message_in(value: Any) -> str | None:
    if isinstance(value, list):
        return _message_in(value[0]) if value else None
    if not isinstance(value, dict):
        return value if isinstance(value, str) else None
    fields = {key.lower(): item for key, item in value.items()}
    keys = (*_KEYS, *(key for key in fields if "error" in key))
    return next(filter(None, (_message_in(fields.get(key)) for key in keys)), None)
