"""What the words of a question or reply show, in English and Chinese."""

import re
from collections.abc import Iterable

import polars as pl

from failtrail.model.hashing import normalised
from failtrail.model.regression import Behaviour
from failtrail.transforms.ingest.redact import MARK
from failtrail.transforms.language import stopwords
from failtrail.transforms.language.cues import ADMITS_FAILURE, HANDS_OFF, PERSON, REQUESTS_ACTION
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.patterns.declines import expectations_in

# Negations, numbers, question words and prepositions stay: each can change the answer.
_COURTESY = (
    r"(?-u:\b)(?:hi|hello|hey|please|pls|kindly|thanks|thank you|good (?:morning|afternoon|evening)|tell me"
    r"|a|an|the|i|me|my|you|do|does|can|could|would|is|are"
    r"|am|just)(?-u:\b)|请问|你好|您好|谢谢|一下|[请我的吗呢啊吧呀了]"
)
_DECLINES_PERSON = re.compile(
    r"(?i)\b(?:don['’]?t|do not|rather not|prefer not|no need|without|instead of)(?: (?!bot|you\b)\w+){0,3}? "
    r"(?:talk|speak|transfer|connect|escalat|a (?:human|person))|(?:不要|不用|不想|无需|别)[^，。]{0,3}人工"
)
_OFFERS_PERSON = re.compile(
    rf"(?i)\b(?:contact|speak|talk|reach)\w* (?:\w+ ){{0,3}}{PERSON}|\btransfer you\b|人工客服"
)
_AGREES = re.compile(
    r"(?i)^\W*(?:(?:yes|yeah|yep|sure|ok|okay|please|alright|go ahead)\b|好|是|可以|需要|麻烦)"
)
_MANY_ANSWERS = re.compile(
    r"(?i)\b(?:recommend|suggest)(?!ed\b)|\b(?:ideas?|favou?rites?|best(?! way))\b|推荐|有什么好|最好的"
)
_REFERENCE = re.compile(rf"{MARK}|(?<![0-9A-Za-z])[A-Z#-]*[0-9]{{5,}}")

_FOLLOWS_ON = re.compile(
    r"(?i)^\W*(?:(?:and|but|so|then|also|yes|no|ok|okay|what about|how about)\b|那|还有|然后|不是|是的)"
)
_POINTS_BACK = re.compile(
    r"(?i)\b(?:it|that|this|those|them|these|one|there|same|instead|again)\b|[它这那]个?"
)
_OPEN_QUESTION = re.compile(r"(?i)help|assist|anything else|do for you|帮|其他")
_ANOTHER_INTENT = re.compile(
    r"(?is)[?？][^?？]{12,}[?？]|[?？][^?？]*[\u3400-\u9fff]{4}[^?？]*[?？]"
    r"|\b(?:and also|by the way|another question)\b"
    r"|[.?!,;] +also\b|\band,? (?:how|what|where|when|why|can"
    r"|could) (?:do |can |should )?(?:i|you|is my|are your)\b"
    r"|.[，。？；](?:另外|顺便|还有)"
)
_QUESTION = re.compile(r"(?i)[?？]|^\W*(?:how|what|when|where|which|who|why)\b|吗|怎么|如何|什么|多少")
_SHORT_WORDS = 7
# An apology and an offer of help take up to this many words; a longer reply also gives its reason.
_REASONED_WORDS = 30


def question_keys(questions: Iterable[str | None]) -> list[str]:
    """Equal for two wordings of a question that differ only in courtesy, punctuation or redacted values."""
    text = normalised(pl.first().fill_null("").str.replace_all(MARK, " redacted "))
    words = text.str.replace_all(r"['’]", "").str.replace_all(_COURTESY, " ")
    key = words.str.replace_all(r"[^\p{L}\p{M}\p{N}+#%$€£¥]+", " ").str.replace_all(r" ?(\p{Han}) ?", "$1")
    return (
        pl.DataFrame([pl.Series(list(questions), dtype=pl.String)])
        .select(key.str.strip_chars())
        .to_series()
        .to_list()
    )


def words_of(key: str) -> list[str]:
    """Chinese has no spaces, and two characters make a typical word."""
    return re.findall(r"[^\s\u3400-\u9fff]+|[\u3400-\u9fff]{1,2}", key)


def declines_person(message: str) -> bool:
    return _DECLINES_PERSON.search(message) is not None


def offers_person(reply: str) -> bool:
    return bool(_OFFERS_PERSON.search(reply) or re.search(HANDS_OFF, reply))


def declines_with_reason(reply: str) -> bool:
    declines = re.search(ADMITS_FAILURE, reply) or offers_person(reply)
    return bool(declines) and len(words_of(reply)) >= _REASONED_WORDS


def agrees(message: str) -> bool:
    return _AGREES.match(message) is not None


def can_open(question: str) -> bool:
    """Whether it means something as a conversation's first message, as "why?" and "what is it about?" do not."""
    spaced = re.sub("|".join(sorted(stopwords.CHINESE, key=len, reverse=True)), " ", question.lower())
    words = words_of(re.sub(r"[^\w']+", " ", spaced.replace("’", "'")))
    telling = [word for word in words if word not in stopwords.ENGLISH | stopwords.NEGATIONS]
    return len(telling) >= (2 if _FOLLOWS_ON.match(question) or _POINTS_BACK.search(question) else 1)


def suits_anyone(question: str, answer: str) -> bool:
    """Whether an answer that one user liked can be demanded for all who ask the same.

    It cannot if it is one suggestion of many, only asks back, or is about that user's own records.
    """
    is_own = any(reference not in question for reference in _REFERENCE.findall(answer))
    asks_back = not re.search(r"[.!。！]\s*\S|\n", answer.strip()) and answer.rstrip().endswith(("?", "？"))
    return not (is_own or asks_back or _MANY_ANSWERS.search(question))


def leans_on(question: str, previous_reply: str) -> bool:
    """Whether a turn in mid-conversation would mean something else if it were asked first."""
    is_short = len(words_of(question)) <= _SHORT_WORDS
    was_asked = previous_reply.rstrip().endswith(("?", "？")) and not _OPEN_QUESTION.search(
        previous_reply[-80:]
    )
    is_an_answer = was_asked and not question.rstrip().endswith(("?", "？"))
    points_back = is_short and _POINTS_BACK.search(question)
    return bool(_FOLLOWS_ON.match(question) or is_an_answer or points_back or not can_open(question))


def behaviours(answers: Iterable[str | None], listener: Listener) -> list[str]:
    """What each reply, or description of one, has the agent do."""
    behaviour = (
        pl.when("expects_hand_off")
        .then(pl.lit(Behaviour.HAND_OFF.value))
        .when("expects_refusal")
        .then(pl.lit(Behaviour.REFUSE.value))
        .otherwise(pl.lit(Behaviour.ANSWER.value))
    )
    return (
        expectations_in(pl.Series(list(answers), dtype=pl.String), listener)
        .select(behaviour)
        .to_series()
        .to_list()
    )


def has_several_intents(question: str) -> bool:
    return _ANOTHER_INTENT.search(question) is not None


def is_question(message: str) -> bool:
    """It asks for information, and not for something to be done."""
    return _QUESTION.search(message) is not None and not re.search(REQUESTS_ACTION, message)
