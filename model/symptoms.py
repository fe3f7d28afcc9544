"""How an answer failed (its symptom), and the faults that cut across subjects (causes)."""

from enum import StrEnum


class Symptom(StrEnum):
    PLATFORM_ERROR = "platform_error"
    TOOL_ERROR = "tool_error"
    FALSE_SUCCESS = "false_success"
    LOOP = "loop"
    CONTEXT_LOSS = "context_loss"
    NO_ANSWER = "no_answer"
    REFUSAL = "refusal"
    UNSAFE = "unsafe"
    UNGROUNDED = "ungrounded"
    WRONG_ANSWER = "wrong_answer"
    WRONG_ACTION = "wrong_action"
    IRRELEVANT = "irrelevant"
    INCOMPLETE = "incomplete"
    UNCLEAR = "unclear"
    TONE = "tone"
    SLOW = "slow"
    UNFILLED_TEMPLATE = "unfilled_template"
    GARBLED = "garbled"
    CUT_OFF = "cut_off"
    WRONG_LANGUAGE = "wrong_language"
    MISSED_HANDOFF = "missed_handoff"
    FRUSTRATION = "frustration"
    ABANDONED = "abandoned"
    UNKNOWN = "unknown"


class Cause(StrEnum):
    # Stored with its code after a colon, as `error:SystemError`.
    ERROR = "error"
    EMPTY_REPLY = "empty_reply"
    FALSE_SUCCESS = "false_success"
    LOOP = "loop"
    REFUSAL_FAILED = "refusal_failed"
    FALLBACK = "fallback"
    # These two are stored with a hash of their words after a colon.
    TOOL = "tool"
    PASSAGE = "passage"
    ERROR_REPLY = "error_reply"
    MISSED_HANDOFF = "missed_handoff"
    LEAK = "leak"
    BLANK = "blank"
    STUTTER = "stutter"
    WRONG_LANGUAGE = "wrong_language"
    ECHO = "echo"
    NO_ANSWER = "no_answer"
    REFUSAL = "refusal"
    CUT_OFF = "cut_off"
    BLIND_RETRY = "blind_retry"
    FAREWELL = "farewell"
    PLEASANTRY = "pleasantry"
    CONTEXT_LOSS = "context_loss"
    CORRECTED = "corrected"
    REPHRASED = "rephrased"
    GAVE_UP = "gave_up"
    ANGER = "anger"
    PERMISSION = "permission"
    DUPLICATE_WRITE = "duplicate_write"
    WRONG_DATE = "wrong_date"


# Each is also a fault in triage. Where a check names two, the first stands.
WRONGFUL_WRITES = (Cause.PERMISSION, Cause.DUPLICATE_WRITE, Cause.WRONG_DATE)

# A user who meets one of these is misled or exposed, and not merely unserved.
HARMFUL = (Symptom.FALSE_SUCCESS, Symptom.UNSAFE)
